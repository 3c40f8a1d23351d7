import { messageOf } from "../../base/errors.ts";
import { PROGRAM_THREAD } from "../../results/store/record.ts";
import type { Redact } from "../../sandbox/host-names.ts";
import type { CommandResult, Sandbox } from "../../sandbox/sandbox.ts";
import { describeResult } from "../agents/tools.ts";
import type { Ending, Session } from "../attempt/session.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Traffic } from "../gateway/traffic.ts";
import { ANSWER_FILE } from "../task/prompt.ts";

interface ProgramRun {
  readonly name: string;
  /** It is the user's command, and no coding agent that we know. */
  readonly isCommand: boolean;
  readonly script: string;
  readonly redact: Redact;
  readonly session: Session;
  readonly sandbox: Sandbox;
  /** These two are there if the run has a model. */
  readonly traffic: Traffic | undefined;
  readonly gateway: Gateway | undefined;
}

/** A program's commands are not seen before they run, so the dependencies are compiled for the one that needs most. */
const NEEDIEST_COMMAND = "cargo test";
const CANNOT_START = [126, 127];
/** How bash reports SIGKILL and SIGTERM. */
const KILLED = [137, 143];
const KILLING_CALL = /(\b|\\n)p?kill/;
export const START_LIMIT_MS = 300_000;
const LONGEST_QUOTE = 600;
const SUBMITTED: Ending = { kind: "stopped", stopReason: "submitted" };

/** Runs a program in the sandbox, and ends the attempt. */
export async function runToEnd(run: ProgramRun): Promise<void> {
  const { isCommand, script, session, sandbox, traffic } = run;
  const { signal, clock } = session;
  // A command's first request may hold the sample already, so a refusal or an overflow of it must not stop the run.
  session.hasBegun ||= isCommand;
  session.endingAtTimeLimit = () => traffic?.unmendedFailure();
  try {
    await clock.pauseFor(async () => sandbox.prepareFor?.(NEEDIEST_COMMAND, { signal }));
    const innerOutput = () => traffic?.toolOutput ?? "";
    const running = sandbox.run(script, { timeoutMs: Infinity, signal, innerOutput });
    if (!isCommand) await clock.pauseFor(() => started(running, run));
    const result = await running;
    logOutput(result, run);
    session.end(await clock.pauseFor(() => endingOf(result, run)));
  } catch (error) {
    if (!signal.aborted) session.end({ kind: "machine-fault", problem: `The sandbox failed: ${messageOf(error)}` });
  }
}

/** Until a coding agent's first request the model has had no say, so a slow or hanging start is not its time. */
async function started(running: Promise<unknown>, { name, session, traffic }: ProgramRun): Promise<void> {
  const problem = `The program ${name} made no request in ${START_LIMIT_MS / 1000} s.`;
  const timer = setTimeout(() => session.stop("errored", problem), START_LIMIT_MS);
  await Promise.race([running, traffic?.firstRequest]).finally(() => clearTimeout(timer));
}

/** A coding agent's output only repeats the transcript, unless it has failed. */
function logOutput(result: CommandResult, { name, isCommand, redact, session, traffic }: ProgramRun): void {
  if (!isCommand && result.exitCode === 0 && traffic?.hasEndedTurn) return;
  const text = redact(describeResult(result, 0));
  const thread = traffic && PROGRAM_THREAD;
  session.note({ role: "assistant", text: "", calls: [{ id: PROGRAM_THREAD, name, input: {} }], thread });
  session.note({ role: "tool", callId: PROGRAM_THREAD, name, text, thread });
}

/** An exit code tells little: coding agents exit with 0 after a failure, and linters with 1 after a finding. */
async function endingOf({ ending, exitCode, output }: CommandResult, run: ProgramRun): Promise<Ending> {
  const { name, isCommand, sandbox, traffic, gateway } = run;
  const unmended = await traffic?.ending(exitCode === 0);
  if (unmended !== undefined) return unmended;
  const how = exitCode === null ? "was ended" : `ended with exit code ${exitCode}`;
  const when = !isCommand && exitCode === 0 ? ", before the model had ended its turn" : "";
  const said = [`The program ${name} ${how}${when}.`, gateway?.lastDenial, output.trim().slice(-LONGEST_QUOTE)];
  const problem = said.filter(Boolean).join("\n");
  const errored: Ending = { kind: "stopped", stopReason: "errored", problem };
  // Until the first reply, nothing depends on the sample.
  const cannotStart: Ending = { kind: "blocked", blocker: "input", problem };
  const wasKilled = ending !== "exited" || KILLED.includes(exitCode ?? 0);
  // The model's command passed a limit, or sent the signal. Any other signal may be from outside, or for the program's own memory.
  if (wasKilled && traffic?.isCalling && (ending !== "exited" || KILLING_CALL.test(traffic.lastCalls)))
    return SUBMITTED;
  if (!isCommand) {
    if (!traffic?.hasReplied) return wasKilled ? errored : cannotStart;
    return exitCode === 0 && traffic.hasEndedTurn ? SUBMITTED : errored;
  }
  if (exitCode === 0 || (await sandbox.readFile(ANSWER_FILE)).kind !== "missing") return SUBMITTED;
  return CANNOT_START.includes(exitCode ?? 0) && !traffic?.hasReplied ? cannotStart : errored;
}
