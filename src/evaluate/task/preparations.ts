import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { exists, writeAtomic } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import type { Reporter } from "../../base/reporter.ts";
import { keepTrying } from "../../base/waiting.ts";
import { machineFaultIn } from "../../cargo/cargo-failures.ts";
import { buildForwarder } from "../../sandbox/bridge/forwarder.ts";
import { isListed, isWhole } from "../../sandbox/cached-folder.ts";
import { MachineFault } from "../../sandbox/health/machine-fault.ts";
import { MIB } from "../../sandbox/limits.ts";
import { withSandbox } from "../../sandbox/open-sandbox.ts";
import type { AnonymisedTask } from "./anonymise/anonymised-task.ts";
import {
  BUILD_TIMEOUT_MS,
  type Builder,
  compileStage,
  placeOf,
  planFor,
  STAGES,
  type Stage,
  seedCommand,
} from "./compiled.ts";
import { type Dependencies, dependencyKey, digestOfFiles, hasDependencies, RegistryDown, vendor } from "./vendor.ts";

/** Each build keeps several cores busy. */
const BUILDS_AT_ONCE = Math.max(2, Math.floor(availableParallelism() / 4));
const REGISTRY_WAIT_MINUTES = 30;

/** The work that attempts share. Each piece is done once, however many ask for it, and is kept in the cache. */
export class Preparations {
  readonly #limit = pLimit(BUILDS_AT_ONCE);
  readonly #dependencies = new Map<string, Promise<Dependencies>>();
  readonly #stages = new Map<string, Promise<boolean>>();
  /** The folders in the cache that were handed out, and how to forget each. */
  readonly #inUse = new Map<string, () => void>();
  #forwarder: Promise<string> | undefined;
  readonly #losses: string[] = [];
  readonly #verdicts = new Map<string, Promise<string | undefined>>();
  /** Until the registry has been of use, its failure is taken for a machine without a network. */
  #hasFetched = false;
  readonly #waitedFor = new Set<string>();

  constructor(
    private readonly builder: Builder,
    private readonly reporter: Reporter,
  ) {}

  /** The folder of the program that opens a bridge. It is looked for in the cache each time. */
  forwarder(): Promise<string> {
    const { backend, scratch, key } = this.builder;
    this.#forwarder ??= buildForwarder(backend, scratch, key).finally(() => (this.#forwarder = undefined));
    return this.#forwarder;
  }

  /** Undefined if the task has none. */
  async dependencies(task: AnonymisedTask): Promise<Dependencies | undefined> {
    if (!hasDependencies(task)) return undefined;
    const key = dependencyKey(task);
    return once(this.#dependencies, key, async () => {
      const dependencies = await this.#fetch(task, key);
      this.#inUse.set(dependencies.folder, () => this.#dependencies.delete(key));
      return dependencies;
    });
  }

  /**
   * Gives a check that throws if the dependencies, or what was compiled of them, lack files or have lacked some since
   * now. They are made again when they are next asked for.
   */
  watch(dependencies: Dependencies | undefined): () => void {
    if (dependencies === undefined) return () => {};
    const lossesBefore = this.#losses.length;
    return () => {
      this.#forget([dependencies.folder, ...this.#stagesInUse(dependencies)].filter((folder) => !isWhole(folder)));
      if (this.#losses.slice(lossesBefore).some((folder) => folder.startsWith(dependencies.folder))) {
        throw new MachineFault("Another program removed files of the dependencies from the cache.");
      }
    };
  }

  /** Forgets the folders that are gone from the cache, so that they are made again when next needed. */
  forgetLost(): void {
    this.#forget([...this.#inUse.keys()].filter((folder) => !isListed(folder)));
  }

  /** The shell command that hands a sandbox this stage. Undefined if the dependencies do not get that far. */
  async seed(stage: Stage, dependencies: Dependencies | undefined): Promise<string | undefined> {
    if (dependencies === undefined || dependencies.fault !== undefined) return undefined;
    const folder = this.#folderOf(stage, dependencies);
    // Each stage links to the libraries of the ones before.
    if (!this.#stagesInUse(dependencies).every(isWhole)) this.#forget(this.#stagesInUse(dependencies));
    const isThere = await once(this.#stages, folder, async () => {
      const earlier = STAGES[STAGES.indexOf(stage) - 1];
      if (earlier !== undefined && (await this.seed(earlier, dependencies)) === undefined) return false;
      this.reporter.debug(`Dependencies for cargo ${stage}: ${dependencies.folder}`);
      const checkWhole = this.watch(dependencies);
      const isCompiled = await this.#limit(() => compileStage(stage, dependencies, this.builder));
      checkWhole();
      if (isCompiled) this.#inUse.set(folder, () => this.#stages.delete(folder));
      return isCompiled;
    });
    return isThere ? seedCommand(stage, this.builder) : undefined;
  }

  /** What `cargo check` says against the task in a fresh sandbox. Undefined if it builds. */
  async buildFault(task: AnonymisedTask, dependencies: Dependencies | undefined): Promise<string | undefined> {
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

  /** Waits out an outage of the registry, but only once for each `key`: a git repository may be gone for good. */
  #fetch(task: AnonymisedTask, key: string): Promise<Dependencies> {
    const { scratch, signal } = this.builder;
    const mayWait = !this.#waitedFor.has(key);
    const onFetched = (): void => {
      this.#hasFetched ||= task.needsDownloads;
    };
    const onWait = (): void => {
      this.#waitedFor.add(key);
      this.reporter.warn(`Waiting for cargo's registry, for at most ${REGISTRY_WAIT_MINUTES} minutes.`);
    };
    return keepTrying(
      () => this.#limit(() => vendor(task, scratch, { signal, onFetched })),
      (error) => error instanceof RegistryDown && this.#hasFetched && mayWait,
      { limitMs: REGISTRY_WAIT_MINUTES * 60_000, signal, onWait },
    );
  }

  #folderOf(stage: Stage, { folder }: Dependencies): string {
    return join(folder, placeOf(stage, this.builder));
  }

  #stagesInUse(dependencies: Dependencies): string[] {
    return STAGES.map((stage) => this.#folderOf(stage, dependencies)).filter((folder) => this.#inUse.has(folder));
  }

  #forget(folders: readonly string[]): void {
    for (const folder of folders) {
      this.#inUse.get(folder)?.();
      this.#inUse.delete(folder);
      this.#losses.push(folder);
    }
  }

  async #check(task: AnonymisedTask, dependencies: Dependencies | undefined, seed = ""): Promise<string | undefined> {
    const { backend, scratch, signal } = this.builder;
    signal.throwIfAborted();
    const checkWhole = this.watch(dependencies);
    const plan = planFor(scratch.newPath(), task.files, dependencies);
    return withSandbox(backend, { ...plan, limits: { shownBytes: MIB } }, async (sandbox) => {
      // All that cargo says is printed, since the sandbox looks there for signs of a fault of the machine.
      const script = `${seed}\ncargo check --quiet --message-format=short`;
      const { ending, exitCode, output } = await sandbox.run(script, { timeoutMs: BUILD_TIMEOUT_MS, signal });
      if (exitCode === 0) return undefined;
      checkWhole();
      const lines = output.trim().split("\n");
      const first = lines.findIndex((line) => /^error|: error/.test(line));
      const complaint = first < 0 ? "" : lines.slice(first, first + 5).join("\n");
      const fault = machineFaultIn(complaint);
      // Had the machine killed the compiler, `run` would have thrown. So a signal is the sample's doing.
      if (fault !== undefined && !fault.startsWith("signal")) {
        throw new MachineFault(`The sample could not be checked: ${fault}.`);
      }
      return complaint || `cargo check did not finish (${ending}).`;
    });
  }
}

/** A failure is forgotten, so that the next attempt tries again. */
function once<T>(results: Map<string, Promise<T>>, key: string, work: () => Promise<T>): Promise<T> {
  const result = results.get(key) ?? work();
  if (!results.has(key)) result.catch(() => results.delete(key));
  results.set(key, result);
  return result;
}
