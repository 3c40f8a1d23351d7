import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { exists, writeAtomic } from "../base/files.ts";
import { digestOf } from "../base/hash.ts";
import { cachePath } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import { openSandbox } from "../sandbox/open-sandbox.ts";
import { BUILD_TIMEOUT_MS, type Builder, compileStage, planFor, STAGES, type Stage, seedCommand } from "./compiled.ts";
import type { NeutralTask } from "./neutral-task.ts";
import { type Dependencies, dependencyKey, digestOfFiles, vendor } from "./vendor.ts";

/** Each build keeps several cores busy. */
const BUILDS_AT_ONCE = Math.max(2, Math.floor(availableParallelism() / 4));

/** The work that attempts share. Each piece is done once, however many ask for it, and is kept in the cache. */
export class Preparations {
  readonly #limit = pLimit(BUILDS_AT_ONCE);
  readonly #dependencies = new Map<string, Promise<Dependencies>>();
  readonly #stages = new Map<string, Promise<boolean>>();
  readonly #verdicts = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly builder: Builder,
    private readonly reporter: Reporter,
  ) {}

  /** Undefined if the task has none. */
  async dependencies(task: NeutralTask): Promise<Dependencies | undefined> {
    if (!task.needsDownloads && task.dependencyFiles.length === 0) return undefined;
    const { scratch, signal } = this.builder;
    return once(this.#dependencies, dependencyKey(task), () => this.#limit(() => vendor(task, scratch, { signal })));
  }

  /** The shell command that hands a sandbox this stage. Undefined if the dependencies do not get that far. */
  async seed(stage: Stage, dependencies: Dependencies | undefined): Promise<string | undefined> {
    if (dependencies === undefined || dependencies.fault !== undefined) return undefined;
    const isThere = await once(this.#stages, `${stage} ${dependencies.folder}`, async () => {
      const earlier = STAGES[STAGES.indexOf(stage) - 1];
      if (earlier !== undefined && (await this.seed(earlier, dependencies)) === undefined) return false;
      this.reporter.debug(`Dependencies for cargo ${stage}: ${dependencies.folder}`);
      return this.#limit(() => compileStage(stage, dependencies, this.builder));
    });
    return isThere ? seedCommand(stage, this.builder) : undefined;
  }

  /** What `cargo check` says against the task in a fresh sandbox. Undefined if it builds. */
  async buildFault(task: NeutralTask, dependencies: Dependencies | undefined): Promise<string | undefined> {
    if (dependencies?.fault !== undefined) return dependencies.fault;
    const key = digestOf(this.builder.key, dependencyKey(task), digestOfFiles(task.files)).slice(0, 32);
    return once(this.#verdicts, key, async () => {
      // Only success is remembered: a failure may be mended by installing a library.
      const passed = cachePath("builds", key);
      const seed = await this.seed("check", dependencies);
      if (await exists(passed)) return undefined;
      const fault = await this.#limit(() => this.#check(task, dependencies, seed));
      if (fault === undefined) await writeAtomic(passed, "");
      return fault;
    });
  }

  /** Waits for work that nobody awaits any more. */
  async settled(): Promise<void> {
    await Promise.allSettled([...this.#dependencies.values(), ...this.#stages.values(), ...this.#verdicts.values()]);
  }

  async #check(task: NeutralTask, dependencies: Dependencies | undefined, seed = ""): Promise<string | undefined> {
    const { backend, scratch, signal } = this.builder;
    signal.throwIfAborted();
    const sandbox = await openSandbox(backend, planFor(scratch.newPath(), task.files, dependencies));
    try {
      const check = "cargo check --quiet --message-format=short 2>&1 | grep -A4 -E '^error|: error'";
      const script = `${seed}\n${check}; exit "\${PIPESTATUS[0]}"`;
      const { ending, exitCode, output } = await sandbox.run(script, { timeoutMs: BUILD_TIMEOUT_MS, signal });
      return exitCode === 0
        ? undefined
        : output.trim().split("\n", 5).join("\n") || `cargo check did not finish (${ending}).`;
    } finally {
      await sandbox.close();
    }
  }
}

/** A failure is forgotten, so that the next attempt tries again. */
function once<T>(results: Map<string, Promise<T>>, key: string, work: () => Promise<T>): Promise<T> {
  const result = results.get(key) ?? work();
  if (!results.has(key)) result.catch(() => results.delete(key));
  results.set(key, result);
  return result;
}
