import { mkdirSync } from "node:fs";
import { unlessAborted } from "../../base/abort.ts";
import { causeOf, messageOf, WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { checkBackend, chooseBackend } from "../../sandbox/backends/choose-backend.ts";
import { isListed } from "../../sandbox/cached-folder.ts";
import { lackOfRoom } from "../../sandbox/health/disk-health.ts";
import { MachineFault } from "../../sandbox/health/machine-fault.ts";
import { openSandbox } from "../../sandbox/open-sandbox.ts";
import type { Sandbox, SandboxChoice } from "../../sandbox/sandbox.ts";
import { openScratch, removeTree } from "../../sandbox/scratch.ts";
import type { AnonymisedTask } from "./anonymise/anonymised-task.ts";
import { planFor, type Stage } from "./compiled.ts";
import { guarded } from "./guarded.ts";
import { Preparations } from "./preparations.ts";
import { seeding } from "./seeding.ts";

export interface SandboxFactoryOptions extends WorkOptions {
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
   * Called with the compiler's complaint, if the sample is found not to build. That is before `open` resolves, or
   * after cargo has failed for the agent: at the latest, before the sandbox's `checkHealth` resolves.
   */
  onUnbuildable?(cause: string): void;
}

/** Turns samples into sandboxes. */
export interface SandboxFactory {
  /** The versions of the sandbox program, and of rustc inside it. */
  readonly environment: Record<string, string>;
  /**
   * A fresh sandbox that holds the task. The first call for a sample may take minutes.
   * One that is found not to build is still opened, with a warning that calls it `name`. A fault of the machine throws.
   */
  open(task: AnonymisedTask, options?: OpenOptions): Promise<Sandbox>;
  /** Mends what was lost from the cache, and throws if this machine cannot make attempts now. */
  checkReady(): Promise<void>;
  /** Also closes the sandboxes that are still open. */
  close(): Promise<void>;
}

export async function openSandboxFactory(options: SandboxFactoryOptions): Promise<SandboxFactory> {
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
  let mending: Promise<void> | undefined;
  let isReady = true;

  async function mend(): Promise<void> {
    isReady = false;
    await scratch.mend();
    const folder = scratch.newPath();
    mkdirSync(folder);
    const lack = lackOfRoom(folder);
    await removeTree(folder);
    if (lack !== undefined) throw new MachineFault(`Cannot write to ${cachePath()}: ${lack}.`);
    preparations.forgetLost();
    await backend.mend();
    await checkBackend({ backend, rustc }, scratch);
    isReady = true;
  }

  async function checkReady(): Promise<void> {
    closing.signal.throwIfAborted();
    mending ??= mend()
      .catch((error) => Promise.reject(inPlainWords(error)))
      .finally(() => (mending = undefined));
    await mending;
  }

  async function start(
    task: AnonymisedTask,
    { signal, name = "A sample", checksFirst, onUnbuildable }: OpenOptions,
  ): Promise<Sandbox> {
    const dependencies = await unlessAborted(preparations.dependencies(task), signal);
    if (dependencies !== undefined && !isListed(dependencies.folder)) preparations.watch(dependencies)();
    if (task.needsDownloads && !task.files.some(({ path }) => path === "Cargo.lock")) warnOnce(UNLOCKED);
    const checkBuild = async (): Promise<void> => {
      const fault = await preparations.buildFault(task, dependencies);
      // What is missing explains more than cargo's complaint about the anonymised path.
      const cause = task.faults.join("\n") || fault;
      if (cause === undefined) return;
      const verdict = fault === undefined ? "is packed with a fault" : "does not build as packed";
      warnOnce(`${name} ${verdict}. The agent still gets it.\n${cause}`);
      if (fault !== undefined) onUnbuildable?.(cause);
    };
    const isSuspect = task.faults.length > 0 || dependencies?.fault !== undefined;
    let check = checksFirst || isSuspect ? checkBuild() : undefined;
    if (check !== undefined) await unlessAborted(check, signal);
    const onCargoFailure = (): void => {
      // The agent goes on meanwhile, and its attempt does not fail with the check.
      check ??= checkBuild().catch((error) => reporter.debug(messageOf(error)));
      lateChecks = lateChecks.then(() => check);
    };

    const opened = await openSandbox(backend, planFor(scratch.newPath(), task.files, dependencies));
    live.add(opened);
    let checkWhole: (() => void) | undefined;
    const sandbox = guarded(opened, () => (checkWhole ?? preparations.watch(dependencies))());
    const seedFor = async (stage: Stage): Promise<string | undefined> => {
      await sandbox.checkHealth();
      const seed = await sandbox.guard(() => preparations.seed(stage, dependencies).catch(publishable));
      // What was mended before the first build has not harmed this attempt.
      checkWhole ??= preparations.watch(dependencies);
      return seed;
    };
    return {
      ...seeding(sandbox, seedFor, onCargoFailure),
      readFile: (file) => sandbox.readFile(file),
      async checkHealth() {
        await sandbox.checkHealth();
        if (check !== undefined && onUnbuildable !== undefined) await unlessAborted(check, signal);
      },
      close: () => opened.close().finally(() => live.delete(opened)),
    };
  }

  /** What goes wrong in an attempt is recorded with it. */
  function publishable(error: unknown): never {
    const cause = inPlainWords(error);
    if (!(cause instanceof WorkError)) throw cause;
    throw new MachineFault(backend.redact?.(cause.message) ?? cause.message, { cause });
  }

  return {
    environment: { rustc, sandbox: backend.version },
    checkReady,
    async open(task, { signal = options.signal, ...rest } = {}) {
      closing.signal.throwIfAborted();
      const afterMending = () => unlessAborted(checkReady(), signal).then(() => start(task, { ...rest, signal }));
      if (!isReady) return afterMending().catch(publishable);
      return start(task, { ...rest, signal })
        .catch(() => {
          signal?.throwIfAborted();
          return afterMending();
        })
        .catch(publishable);
    },
    async close() {
      await unlessAborted(lateChecks, options.signal).catch(() => {});
      closing.abort();
      await Promise.all([
        preparations.settled(),
        mending?.catch(() => {}),
        ...[...live].map((sandbox) => sandbox.close()),
      ]);
      await scratch.close();
    },
  };
}

const UNLOCKED =
  'Some samples come without a lock file, so their dependencies are the newest that fit. "mizan evaluate prepare-dataset" packs the locked ones.';

function inPlainWords(cause: unknown): unknown {
  if (!(cause instanceof Error && "syscall" in cause)) return cause;
  return new MachineFault(`Cannot write to ${cachePath()}: ${causeOf(cause)}.`, { cause });
}

function warnings(reporter: Reporter): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (!given.has(message)) reporter.warn(message);
    given.add(message);
  };
}
