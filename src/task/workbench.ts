import { unlessAborted } from "../base/abort.ts";
import { digestOf } from "../base/hash.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../base/reporter.ts";
import { chooseBackend } from "../sandbox/choose-backend.ts";
import { openSandbox } from "../sandbox/open-sandbox.ts";
import type { Sandbox, SandboxChoice } from "../sandbox/sandbox.ts";
import { openScratch } from "../sandbox/scratch.ts";
import { BUILD_TIMEOUT_MS, planFor, STAGES, type Stage, stageWantedBy } from "./compiled.ts";
import type { NeutralTask } from "./neutral-task.ts";
import { Preparations } from "./preparations.ts";

export interface WorkbenchOptions extends WorkOptions {
  readonly sandbox: SandboxChoice;
}

/** Turns samples into sandboxes. */
export interface Workbench {
  /** The versions of the sandbox program, and of rustc inside it. */
  readonly environment: Record<string, string>;
  /**
   * A fresh sandbox that holds the task. The first call for a sample may take minutes.
   * One that does not build is still opened, with a warning that calls it `name`. A fault of the machine throws.
   */
  open(task: NeutralTask, options?: Readonly<{ signal?: AbortSignal; name?: string }>): Promise<Sandbox>;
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
  const key = digestOf(backend.kind, backend.version, rustc).slice(0, 12);
  const preparations = new Preparations({ backend, key, scratch, signal: closing.signal }, reporter);
  const warnOnce = warnings(reporter);
  const live = new Set<Sandbox>();

  async function prepare(task: NeutralTask, name: string) {
    const dependencies = await preparations.dependencies(task);
    const fault = await preparations.buildFault(task, dependencies);
    if (task.needsDownloads && !task.files.some(({ path }) => path === "Cargo.lock")) warnOnce(UNLOCKED);
    // What is missing explains more than cargo's complaint about the neutral path.
    const cause = task.faults.join("\n") || fault;
    const verdict = fault === undefined ? "is packed with a fault" : "does not build as packed";
    if (cause !== undefined) warnOnce(`${name} ${verdict}. The agent still gets it.\n${cause}`);
    return dependencies;
  }

  return {
    environment: { rustc, sandbox: backend.version },
    async open(task, { signal = options.signal, name = "A sample" } = {}) {
      closing.signal.throwIfAborted();
      const dependencies = await unlessAborted(prepare(task, name), signal);
      const sandbox = await openSandbox(backend, planFor(scratch.newPath(), task.files, dependencies));
      live.add(sandbox);
      return {
        ...seeding(sandbox, (stage) => preparations.seed(stage, dependencies)),
        readFile: restoringNames(sandbox, new Map(task.namesInHeaders)),
        close: () => sandbox.close().finally(() => live.delete(sandbox)),
      };
    },
    async close() {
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

/** Puts the compiled dependencies in place just before a command needs them. Many attempts never compile. */
function seeding(sandbox: Sandbox, seedFor: (stage: Stage) => Promise<string | undefined>) {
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
    return sandbox.run(command, options);
  };
  return { prepareFor, run };
}

/** An agent that copies `fn f(s: dep1::Status)` from the code has named the function that a label calls `uefi::`. */
function restoringNames(sandbox: Sandbox, namesInHeaders: ReadonlyMap<string, string>): Sandbox["readFile"] {
  return async (name) => {
    const file = await sandbox.readFile(name);
    if (file.kind !== "text" || namesInHeaders.size === 0) return file;
    return { kind: "text", text: file.text.replace(/\b\w+(?=::)/g, (head) => namesInHeaders.get(head) ?? head) };
  };
}
