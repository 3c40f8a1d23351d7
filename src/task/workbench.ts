import { unlessAborted } from "../base/abort.ts";
import { messageOf } from "../base/errors.ts";
import { digestOf } from "../base/hash.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../base/reporter.ts";
import { restoreNames } from "../dataset/original-names.ts";
import { chooseBackend } from "../sandbox/choose-backend.ts";
import { openSandbox } from "../sandbox/open-sandbox.ts";
import type { Sandbox, SandboxChoice } from "../sandbox/sandbox.ts";
import { openScratch } from "../sandbox/scratch.ts";
import { planFor } from "./compiled.ts";
import type { NeutralTask } from "./neutral-task.ts";
import { Preparations } from "./preparations.ts";
import { seeding } from "./seeding.ts";
import type { Dependencies } from "./vendor.ts";

export interface WorkbenchOptions extends WorkOptions {
  readonly sandbox: SandboxChoice;
}

export interface OpenOptions {
  readonly signal?: AbortSignal;
  readonly name?: string;
  /**
   * Checks that the sample builds before it is opened, and not only once cargo has failed for the agent. It is meant
   * for runs without a model, which are the way to try a dataset before paying for one.
   */
  readonly checksFirst?: boolean;
  /**
   * Called once, with the compiler's complaint, if the sample is found not to build. That is before `open` resolves, or
   * after cargo has failed for the agent: at the latest, before the sandbox's `checkHealth` resolves.
   */
  onUnbuildable?(cause: string): void;
}

/** Turns samples into sandboxes. */
export interface Workbench {
  /** The versions of the sandbox program, and of rustc inside it. */
  readonly environment: Record<string, string>;
  /**
   * A fresh sandbox that holds the task. The first call for a sample may take minutes.
   * One that is found not to build is still opened, with a warning that calls it `name`. A fault of the machine throws.
   */
  open(task: NeutralTask, options?: OpenOptions): Promise<Sandbox>;
  /** Mends what was lost from the cache, and throws if this machine cannot make attempts now. */
  checkReady(): Promise<void>;
  /** Also closes the sandboxes that are still open. */
  close(): Promise<void>;
}

export async function openWorkbench(options: WorkbenchOptions): Promise<Workbench> {
  const { reporter = silentReporter } = options;
  const scratch = await openScratch();
  const { backend, rustc } = await chooseBackend(options.sandbox, scratch, options).catch(async (error) => {
    await scratch.close();
    throw error;
  });
  const closing = new AbortController();
  const key = digestOf(backend.kind, backend.version, backend.system ?? "", rustc).slice(0, 12);
  const preparations = new Preparations({ backend, key, scratch, signal: closing.signal }, reporter);
  const warnOnce = warnings(reporter);
  const live = new Set<Sandbox>();
  let lateChecks = Promise.resolve();

  async function warnIfFaulty(
    task: NeutralTask,
    dependencies: Dependencies | undefined,
    name: string,
    onUnbuildable?: OpenOptions["onUnbuildable"],
  ): Promise<void> {
    const fault = await preparations.buildFault(task, dependencies);
    if (fault !== undefined) onUnbuildable?.(fault);
    // What is missing explains more than cargo's complaint about the neutral path.
    const cause = task.faults.join("\n") || fault;
    const verdict = fault === undefined ? "is packed with a fault" : "does not build as packed";
    if (cause !== undefined) warnOnce(`${name} ${verdict}. The agent still gets it.\n${cause}`);
  }

  async function prepare(
    task: NeutralTask,
    name: string,
    checksFirst: boolean,
    onUnbuildable?: OpenOptions["onUnbuildable"],
  ): Promise<Dependencies | undefined> {
    const dependencies = await preparations.dependencies(task);
    if (task.needsDownloads && !task.files.some(({ path }) => path === "Cargo.lock")) warnOnce(UNLOCKED);
    const isSuspect = task.faults.length > 0 || dependencies?.fault !== undefined;
    if (checksFirst || isSuspect) await warnIfFaulty(task, dependencies, name, onUnbuildable);
    return dependencies;
  }

  return {
    environment: { rustc, sandbox: backend.version },
    async open(task, { signal = options.signal, name = "A sample", checksFirst = false, onUnbuildable } = {}) {
      closing.signal.throwIfAborted();
      const dependencies = await unlessAborted(prepare(task, name, checksFirst, onUnbuildable), signal);
      const sandbox = await openSandbox(backend, planFor(scratch.newPath(), task.files, dependencies));
      live.add(sandbox);
      let isChecked = false;
      const onCargoFailure = (): void => {
        if (isChecked) return;
        isChecked = true;
        // It only feeds a warning, so the attempt neither waits for it nor fails with it.
        const check = warnIfFaulty(task, dependencies, name, onUnbuildable).catch((error) =>
          reporter.debug(messageOf(error)),
        );
        lateChecks = lateChecks.then(() => check);
      };
      return {
        ...seeding(sandbox, (stage) => preparations.seed(stage, dependencies), onCargoFailure),
        readFile: restoringNames(sandbox, new Map(task.namesInHeaders)),
        checkHealth: () => sandbox.checkHealth(),
        close: () => sandbox.close().finally(() => live.delete(sandbox)),
      };
    },
    async checkReady() {
      await (await openSandbox(backend, { folder: scratch.newPath(), workspace: [] })).close();
    },
    async close() {
      await unlessAborted(lateChecks, options.signal).catch(() => {});
      closing.abort();
      await Promise.all([preparations.settled(), ...[...live].map((sandbox) => sandbox.close())]);
      await scratch.close();
    },
  };
}

const UNLOCKED =
  'Some samples come without a lock file, so their dependencies are the newest that fit. "mizan evaluate prepare-dataset" packs the locked ones.';

function warnings(reporter: Reporter): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (!given.has(message)) reporter.warn(message);
    given.add(message);
  };
}

/** An agent that copies `fn f(s: dep1::Status)` from the code has named the function that a label calls `uefi::`. */
function restoringNames(sandbox: Sandbox, namesInHeaders: ReadonlyMap<string, string>): Sandbox["readFile"] {
  return async (name) => {
    const file = await sandbox.readFile(name);
    if (file.kind !== "text" || namesInHeaders.size === 0) return file;
    return { kind: "text", text: restoreNames(file.text, [...namesInHeaders]) };
  };
}
