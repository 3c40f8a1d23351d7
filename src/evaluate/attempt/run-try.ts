import { messageOf } from "../../base/errors.ts";
import { costOf, NO_USAGE } from "../../results/store/usage.ts";
import type { Outcome } from "../../results/store/write-run.ts";
import type { FileResult, Sandbox } from "../../sandbox/sandbox.ts";
import type { Agent } from "../agents/agent.ts";
import type { ProgramTry } from "../agents/program.ts";
import type { Model } from "../models/model.ts";
import type { Settings } from "../settings.ts";
import { ANSWER_FILE, PROOF_FILE } from "../task/prompt.ts";
import { createContext } from "./context.ts";
import { CostLimitReached, type Steps } from "./journal.ts";
import { type AttemptLog, type Blocker, Session } from "./session.ts";

interface TryOptions {
  readonly agent: Agent | ProgramTry;
  readonly model: Model | undefined;
  readonly prompt: string;
  readonly settings: Settings;
  openSandbox(): Promise<Sandbox>;
  readonly log: AttemptLog;
  readonly signal: AbortSignal;
}

export interface TryResult {
  readonly outcome: Outcome;
  /** The run must stop, for the outcome's `problem`. The attempt stays unfinished. */
  readonly blocker?: Blocker;
  /** The cost limit stopped it. It stays unfinished, and goes on from these steps. */
  readonly paused?: Steps;
  /** It errored because the sandbox failed. */
  readonly isMachineFault?: boolean;
  /** The sample was found not to build. */
  readonly isUnbuildable?: boolean;
}

/** One agent in one new sandbox. Rejects only if the signal stops it or its log fails; other faults are "errored". */
export async function runTry(options: TryOptions): Promise<TryResult> {
  let sandbox: Sandbox;
  try {
    sandbox = await options.openSandbox();
  } catch (error) {
    options.signal.throwIfAborted();
    return { outcome: erroredOutcome(`The sandbox could not be prepared: ${messageOf(error)}`), isMachineFault: true };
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

function runInSandbox(sandbox: Sandbox, options: TryOptions): Promise<TryResult> {
  const { agent, model, prompt } = options;
  const act = async (session: Session) => {
    const parts = { session, sandbox, model };
    return typeof agent === "function" ? agent(createContext(prompt, parts)) : session.step(() => agent.run(parts));
  };
  return runSession(options, act, () => readFiles(sandbox, options.settings));
}

/** Lets `act` work under an attempt's limits, and then takes its answer. */
export async function runSession(
  { model, settings, log, signal }: Pick<TryOptions, "model" | "settings" | "log" | "signal">,
  act: (session: Session) => ReturnType<Agent>,
  takeAnswer: () => Promise<HandedInFiles>,
): Promise<TryResult> {
  signal.throwIfAborted();
  const startedAt = new Date().toISOString();
  const session = new Session(settings, log);
  const abandon = () => session.end({ kind: "abandoned", error: signal.reason });
  signal.addEventListener("abort", abandon);
  // Not awaited: a limit must end the attempt even if the agent never returns.
  void act(session).then(
    (ending) => session.stop(ending === "no-tool-call" ? ending : "submitted"),
    (error: unknown) => session.stop("errored", `The agent threw an error: ${messageOf(error)}`),
  );
  const ending = await session.ended();
  const durationMs = session.clock.stop();
  signal.removeEventListener("abort", abandon);
  if (ending.kind === "abandoned") {
    if (!(ending.error instanceof CostLimitReached)) throw ending.error;
    return { outcome: erroredOutcome("The cost limit was reached."), paused: session.journal.steps };
  }

  const { file, proof } = await takeAnswer();
  const problem = ("reason" in file && (file.kind === "failed" || !ending.problem) && file.reason) || ending.problem;
  const { usage, usageUnknown, cutReplies, deniedRequests, messageCount } = session;
  const outcome: Outcome = {
    stopReason: file.kind === "failed" || ending.kind !== "stopped" ? "errored" : ending.stopReason,
    answer: file.kind === "text" ? file.text : null,
    proof: proof?.kind === "text" ? proof.text : undefined,
    proofProblem: proof?.kind === "refused" ? proof.reason : undefined,
    problem: problem && (model?.redact(problem) ?? problem),
    usage,
    usageUnknown: usageUnknown || undefined,
    costUsd: settings.prices && !usageUnknown ? costOf(usage, settings.prices) : undefined,
    cutReplies: cutReplies || undefined,
    deniedRequests: deniedRequests || undefined,
    messageCount,
    startedAt,
    durationMs,
  };
  if (ending.kind === "blocked") return { outcome: { ...outcome, problem: ending.problem }, blocker: ending.blocker };
  return { outcome, isMachineFault: ending.kind === "machine-fault" || file.kind === "failed" };
}

type HandedInFiles = Readonly<{ file: FileResult | Readonly<{ kind: "failed"; reason: string }>; proof?: FileResult }>;

/** A missing or broken answer is the agent's doing only if its sandbox was healthy. */
async function readFiles(sandbox: Sandbox, { askProof }: Settings): Promise<HandedInFiles> {
  try {
    const file = await sandbox.readFile(ANSWER_FILE);
    const proof = askProof ? await sandbox.readFile(PROOF_FILE) : undefined;
    await sandbox.checkHealth();
    return { file, proof };
  } catch (error) {
    return { file: { kind: "failed", reason: `The sandbox failed: ${messageOf(error)}` } };
  }
}
