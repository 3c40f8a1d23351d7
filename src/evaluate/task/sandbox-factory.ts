import { mkdirSync } from "node:fs";
import { causeOf, WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { removeTree } from "../../base/temporary-folder.ts";
import { unlessAborted } from "../../base/waiting.ts";
import { checkBackend, chooseBackend, requireLinker } from "../../sandbox/backends/choose-backend.ts";
import { lackOfRoom } from "../../sandbox/health/disk-health.ts";
import { MachineFault } from "../../sandbox/health/machine-fault.ts";
import type { Sandbox, SandboxChoice } from "../../sandbox/sandbox.ts";
import { openScratch } from "../../sandbox/scratch.ts";
import type { AnonymisedTask } from "./anonymise/anonymised-task.ts";
import { Preparations } from "./preparations.ts";
import { type OpenOptions, openTaskSandbox, type Shared } from "./task-sandbox.ts";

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

export async function openSandboxFactory(
  options: WorkOptions & { sandbox: SandboxChoice; needsLinker?: boolean },
): Promise<SandboxFactory> {
  const { reporter = silentReporter } = options;
  const scratch = await openScratch();
  const choose = async () => {
    const working = await chooseBackend(options.sandbox, scratch, options);
    if (options.needsLinker) await requireLinker(working.backend, scratch);
    return working;
  };
  const { backend, rustc } = await choose().catch(async (error) => {
    await scratch.close();
    throw error;
  });
  const closing = new AbortController();
  const key = digestOf(backend.kind, backend.version, backend.system ?? "", rustc).slice(0, 12);
  const builder = { backend, key, scratch, signal: closing.signal };
  const preparations = new Preparations(builder, reporter);
  const live = new Set<Sandbox>();
  const shared: Shared = { ...builder, preparations, reporter, live, lateChecks: Promise.resolve(), publishable };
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
      const start = () => openTaskSandbox(task, shared, { ...rest, signal });
      const afterMending = () => unlessAborted(checkReady(), signal).then(start);
      if (!isReady) return afterMending().catch(publishable);
      return start()
        .catch(() => {
          signal?.throwIfAborted();
          return afterMending();
        })
        .catch(publishable);
    },
    async close() {
      await unlessAborted(shared.lateChecks, options.signal).catch(() => {});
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

function inPlainWords(cause: unknown): unknown {
  if (!(cause instanceof Error && "syscall" in cause)) return cause;
  return new MachineFault(`Cannot write to ${cachePath()}: ${causeOf(cause)}.`, { cause });
}
