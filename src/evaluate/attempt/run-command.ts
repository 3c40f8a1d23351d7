import { messageOf } from "../../base/errors.ts";
import type { CommandResult, Sandbox } from "../../sandbox/sandbox.ts";
import type { Model } from "../models/model.ts";
import type { Session } from "./session.ts";

/** What one attempt works with. An agent reaches these only through its context. */
export interface AttemptParts {
  readonly session: Session;
  readonly sandbox: Sandbox;
  readonly model: Model | undefined;
}

/** A failing command is news for the agent; a failing sandbox ends the attempt as errored. */
export async function runCommand(command: string, { session, sandbox }: AttemptParts): Promise<CommandResult> {
  const { signal, clock, settings, journal } = session;
  try {
    await clock.pauseFor(async () => sandbox.prepareFor?.(command, { signal }));
    const run = () => sandbox.run(command, { timeoutMs: settings.commandTimeLimit * 1000, signal });
    const earlier = journal.commands.replay(command);
    if (earlier !== undefined) {
      await clock.pauseFor(run);
      clock.add(earlier.usedMs);
      return earlier.result;
    }
    const before = clock.elapsedMs;
    const result = await run();
    journal.commands.add({ key: command, result, usedMs: clock.elapsedMs - before });
    return result;
  } catch (error) {
    throw session.end({ kind: "machine-fault", problem: `The sandbox failed: ${messageOf(error)}` });
  }
}
