import { unlessAborted } from "../../base/abort.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { BUILD_TIMEOUT_MS, cleansBuildFolder, STAGES, type Stage, stageWantedBy } from "./compiled.ts";

/** A pipe hides cargo's exit code. */
const CARGO_ERROR = /^error|: error/m;

/** Puts the compiled dependencies in place just before a command needs them. Many attempts never compile. */
export function seeding(
  sandbox: Sandbox,
  seedFor: (stage: Stage) => Promise<string | undefined>,
  onCargoFailure: () => void,
): Required<Pick<Sandbox, "prepareFor" | "run">> {
  let reached = -1;
  const prepareFor: Sandbox["prepareFor"] = async (command, { signal }) => {
    const stage = stageWantedBy(command);
    if (stage === undefined || STAGES.indexOf(stage) <= reached) return;
    const seed = await unlessAborted(seedFor(stage), signal);
    if (seed !== undefined) await sandbox.run(seed, { signal, timeoutMs: BUILD_TIMEOUT_MS });
    reached = STAGES.indexOf(stage);
  };
  const run: Sandbox["run"] = async (command, options) => {
    await prepareFor(command, options);
    const result = await sandbox.run(command, options);
    if (cleansBuildFolder(command)) reached = -1;
    if (stageWantedBy(command) && (result.exitCode !== 0 || CARGO_ERROR.test(result.output))) onCargoFailure();
    return result;
  };
  return { prepareFor, run };
}
