import { messageOf } from "../base/errors.ts";
import type { Message, Usage } from "../records/record.ts";
import { NO_USAGE } from "../records/usage.ts";
import type { Outcome } from "../records/write-run.ts";
import type { FileResult, Sandbox } from "../sandbox/sandbox.ts";
import type { Agent } from "./agent.ts";
import { createContext } from "./context.ts";
import type { Model } from "./models/model.ts";
import { ANSWER_FILE } from "./prompt.ts";
import { type Blocker, Session } from "./session.ts";
import type { Prices, Settings } from "./settings.ts";

export interface AttemptOptions {
  readonly agent: Agent;
  readonly model: Model | undefined;
  readonly prompt: string;
  readonly settings: Settings;
  openSandbox(): Promise<Sandbox>;
  log(message: Message): void;
  readonly signal: AbortSignal;
}

export type AttemptResult = Readonly<{ outcome: Outcome; blocker?: Blocker }>;

/** One agent in one new sandbox. Rejects only if the signal stops it or `log` throws; other faults are "errored". */
export async function runAttempt(options: AttemptOptions): Promise<AttemptResult> {
  let sandbox: Sandbox;
  try {
    sandbox = await options.openSandbox();
  } catch (error) {
    options.signal.throwIfAborted();
    return { outcome: erroredOutcome(`The sandbox could not be prepared: ${messageOf(error)}`) };
  }
  try {
    return await runInSandbox(sandbox, options);
  } finally {
    // A workspace that cannot be removed must not cost a finished attempt.
    await sandbox.close().catch(() => {});
  }
}

/** The outcome of an attempt that never began. */
export function erroredOutcome(problem: string): Outcome {
  const startedAt = new Date().toISOString();
  return { stopReason: "errored", answer: null, problem, usage: NO_USAGE, messageCount: 0, startedAt, durationMs: 0 };
}

async function runInSandbox(sandbox: Sandbox, options: AttemptOptions): Promise<AttemptResult> {
  const { agent, model, prompt, settings, log, signal } = options;
  signal.throwIfAborted();
  const startedAt = new Date().toISOString();
  const session = new Session(settings, log);
  const abandon = () => session.end({ kind: "abandoned", error: signal.reason });
  signal.addEventListener("abort", abandon);
  // Not awaited: a limit must end the attempt even if the agent never returns.
  void (async () => agent(createContext(prompt, { session, sandbox, model })))().then(
    (ending) => session.stop(ending === "no-tool-call" ? ending : "submitted"),
    (error: unknown) => session.stop("errored", `The agent threw an error: ${messageOf(error)}`),
  );
  const ending = await session.ended();
  const durationMs = session.clock.stop();
  signal.removeEventListener("abort", abandon);
  if (ending.kind === "abandoned") throw ending.error;

  const file = await readAnswer(sandbox);
  const stopReason = file.kind === "failed" ? "errored" : ending.stopReason;
  const problem = ending.problem ?? ("reason" in file ? file.reason : undefined);
  const { usage, messageCount } = session;
  const outcome: Outcome = {
    stopReason,
    answer: file.kind === "text" ? file.text : null,
    problem: problem && (model?.redact(problem) ?? problem),
    usage,
    costUsd: settings.prices && costOf(usage, settings.prices),
    messageCount,
    startedAt,
    durationMs,
  };
  return { outcome, blocker: ending.blocker };
}

async function readAnswer(sandbox: Sandbox): Promise<FileResult | Readonly<{ kind: "failed"; reason: string }>> {
  try {
    return await sandbox.readFile(ANSWER_FILE);
  } catch (error) {
    return { kind: "failed", reason: `The sandbox failed: ${messageOf(error)}` };
  }
}

function costOf(usage: Usage, { input, output, cacheRead = input, cacheWrite = input }: Prices): number {
  const uncached = Math.max(0, usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens);
  const cached = usage.cacheReadTokens * cacheRead + usage.cacheWriteTokens * cacheWrite;
  return (uncached * input + cached + usage.outputTokens * output) / 1e6;
}
