import type { Socket } from "node:net";
import { messageOf } from "../../base/errors.ts";
import { type Reporter, warnOnce } from "../../base/reporter.ts";
import { unlessAborted } from "../../base/waiting.ts";
import { isListed } from "../../sandbox/cached-folder.ts";
import { openSandbox } from "../../sandbox/open-sandbox.ts";
import type { CommandResult, Sandbox } from "../../sandbox/sandbox.ts";
import type { ShownPath } from "../../sandbox/shown-folders.ts";
import type { FileEntry } from "../../sandbox/write-tree.ts";
import type { AnonymisedTask } from "./anonymise/anonymised-task.ts";
import {
  BUILD_TIMEOUT_MS,
  type Builder,
  cleansBuildFolder,
  planFor,
  STAGES,
  type Stage,
  stageWantedBy,
} from "./compiled.ts";
import type { Preparations } from "./preparations.ts";

/** What a program needs in its sandbox, beside the task. */
export interface SandboxAdditions {
  readonly home?: readonly FileEntry[];
  readonly shown?: readonly ShownPath[];
  /** Gives the sandbox a bridge. */
  onConnection?(connection: Socket): void;
}

export interface OpenOptions extends SandboxAdditions {
  readonly signal?: AbortSignal;
  readonly name?: string;
  /**
   * Checks that the sample builds before it is opened, and not only once cargo has failed for the agent. It is meant
   * for runs without a model, which are the way to try a dataset before paying for one.
   */
  readonly checksFirst?: boolean;
  /**
   * Called with the compiler's complaint, if the sample is found not to build. That is before `open` resolves, or
   * after cargo has failed for the agent: at the latest, before the sandbox's `checkHealth` resolves.
   */
  onUnbuildable?(cause: string): void;
}

/** What the sandboxes of one `SandboxFactory` share. */
export interface Shared extends Builder {
  readonly preparations: Preparations;
  readonly reporter: Reporter;
  /** The sandboxes that are open. */
  readonly live: Set<Sandbox>;
  /** The build checks that are still running in the background. */
  lateChecks: Promise<void>;
  /** Throws `error` again, without the host's names: it is recorded with the attempt. */
  publishable(error: unknown): never;
}

export const UNLOCKED =
  'Some samples come without a lock file, so their dependencies are the newest that fit. "mizan evaluate prepare-dataset" packs the locked ones.';

/** One attempt's sandbox, with the task and its dependencies in it. */
export async function openTaskSandbox(task: AnonymisedTask, shared: Shared, options: OpenOptions): Promise<Sandbox> {
  const { backend, scratch, preparations, reporter, live, publishable } = shared;
  const { signal, name = "A sample", checksFirst, onUnbuildable, home = [], shown, onConnection } = options;
  const warn = (message: string): void => warnOnce(reporter, message, shared);
  const dependencies = await unlessAborted(preparations.dependencies(task), signal);
  if (dependencies !== undefined && !isListed(dependencies.folder)) preparations.watch(dependencies)();
  if (task.needsDownloads && !task.files.some(({ path }) => path === "Cargo.lock")) warn(UNLOCKED);
  const checkBuild = async (): Promise<void> => {
    const fault = await preparations.buildFault(task, dependencies);
    // Our list of missing files says more than cargo's complaint, which has only anonymised paths.
    const cause = task.faults.join("\n") || fault;
    if (cause === undefined) return;
    const verdict = fault === undefined ? "is packed with a fault" : "does not build as packed";
    warn(`${name} ${verdict}. The agent still gets it.\n${cause}`);
    if (fault !== undefined) onUnbuildable?.(cause);
  };
  const isSuspect = task.faults.length > 0 || dependencies?.fault !== undefined;
  let check = checksFirst || isSuspect ? checkBuild() : undefined;
  if (check !== undefined) await unlessAborted(check, signal);
  const onCargoFailure = (): void => {
    // The agent goes on meanwhile, and its attempt does not fail with the check.
    check ??= checkBuild().catch((error) => reporter.debug(messageOf(error)));
    shared.lateChecks = shared.lateChecks.then(() => check);
  };

  const bridge = onConnection && { onConnection, forwarder: await unlessAborted(preparations.forwarder(), signal) };
  const plan = planFor(scratch.newPath(), task.files, dependencies);
  const opened = await openSandbox(backend, { ...plan, home: [...(plan.home ?? []), ...home], shown, bridge });
  live.add(opened);
  let checkWhole: (() => void) | undefined;
  const guard = failForGood();
  let hasRunProgram = false;
  const checkHealth = () =>
    guard(async () => {
      await opened.checkHealth();
      if (hasRunProgram) checkWhole?.();
    });
  const run: Sandbox["run"] = async (command, commandOptions) => {
    await guard(async () => {});
    hasRunProgram ||= commandOptions.innerOutput !== undefined;
    const result = await opened.run(command, commandOptions);
    // Looking at every file of the dependencies is slow, so it waits for a command that may have missed one.
    if (mayMissDependency(command, result)) await guard(async () => (checkWhole ?? preparations.watch(dependencies))());
    return result;
  };
  const seedFor = async (stage: Stage): Promise<string | undefined> => {
    await checkHealth();
    const seed = await guard(() => preparations.seed(stage, dependencies).catch(publishable));
    // What was mended before the first build has not harmed this attempt.
    checkWhole ??= preparations.watch(dependencies);
    return seed;
  };
  return {
    ...seeding({ run }, seedFor, onCargoFailure),
    readFile: (file) => opened.readFile(file),
    redact: (text, command) => opened.redact(text, command),
    async checkHealth() {
      await checkHealth();
      if (check !== undefined && onUnbuildable !== undefined) await unlessAborted(check, signal);
    },
    close: () => opened.close().finally(() => live.delete(opened)),
  };
}

/** Gives a runner of work that a sandbox depends on. Once some has failed, all later work fails with that error. */
function failForGood(): <T>(work: () => Promise<T>) => Promise<T> {
  let fault: unknown;
  return async (work) => {
    if (fault !== undefined) throw fault;
    return work().catch((error) => {
      fault = error;
      throw error;
    });
  };
}

function mayMissDependency(command: string, { exitCode, output }: CommandResult): boolean {
  const hasFailed = exitCode !== 0 || /^error|: error|No such file/m.test(output);
  return hasFailed && /\bcargo\b|\/deps\b|could not compile/.test(`${command}\n${output}`);
}

/** Shows a failure of cargo where a pipe has hidden its exit code. */
const CARGO_ERROR = /^error|: error/m;

/** Puts the compiled dependencies in place just before a command needs them. Many attempts never compile. */
function seeding(
  sandbox: Pick<Sandbox, "run">,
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
