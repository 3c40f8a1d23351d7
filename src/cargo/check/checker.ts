import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { LimitFunction } from "p-limit";
import { digestOf } from "../../base/hash.ts";
import { buildLimits, describeLimit } from "../../sandbox/build/build-limits.ts";
import { MIB } from "../../sandbox/limits.ts";
import { NoVerdict } from "../cargo-failures.ts";
import { readRustFiles, type Texts } from "../package-files.ts";
import { isError, type Message, OVER_LIMIT, parseDependencyFile, parseMessages } from "./messages.ts";
import { type Inputs, readPass, writePass } from "./pass-cache.ts";
import type { Unit } from "./unit.ts";
import type { WorkspaceCopy } from "./workspace-copy.ts";

export type Verdict =
  /** `files` are those that the unit read. `stamp` changes whenever one of them does. */
  | Readonly<{ kind: "passed"; messages: readonly Message[]; files: readonly string[]; stamp: string }>
  /** A run that passed a limit has one error, with the code `OVER_LIMIT`. */
  | Readonly<{ kind: "failed"; messages: readonly Message[] }>
  /** A unit that it needs failed. */
  | Readonly<{ kind: "blocked"; by: Unit; messages: readonly Message[] }>;

interface CheckOptions {
  /** Lints to report, whatever the source says of them. */
  readonly forceWarn?: (unit: Unit) => readonly string[];
  /** Where to write the unit's MIR. */
  readonly mirFile?: string;
  /** Stop once macros are expanded and names are resolved. A failure is final, but a pass says nothing of types. */
  readonly namesOnly?: boolean;
}

/** `--emit=mir` generates code, for which checked dependencies lack the data, so MIR takes unstable options. */
const MIR_OPTIONS = [
  "-Zunpretty=mir",
  "-Ztrim-diagnostic-paths=no",
  // Optimising turns values into constants, which are printed element by element: `[(); 1 << 40]` would never end.
  "-Zmir-opt-level=1",
  "-Zmir-enable-passes=-RemoveZsts",
  // A plain check never gets as far as these, and both kinds of run must accept the same code.
  "--force-warn=arithmetic_overflow",
  "--force-warn=unconditional_panic",
];
/** `RUSTC_BOOTSTRAP`, which the MIR options need, would also allow unstable language features. */
const STABLE_LANGUAGE = "-Zallow-features=";

/** The limit on a MIR dump, since we load two of them to compare. */
const MIR_BYTES = 256 * MIB;

/** Checks the units of a workspace copy by calling rustc. A verdict depends on content alone, never on a timestamp. */
export class Checker {
  readonly copy: WorkspaceCopy;
  readonly #limit: LimitFunction;
  readonly #outputs: string;
  /** For each package that was written to, the digest of each source file. */
  readonly #digests = new Map<string, ReadonlyMap<string, string>>();
  /** The last run that wrote each unit's metadata, which the units downstream read. */
  readonly #built = new Map<Unit, { key: string; verdict: Promise<Verdict> }>();
  /** The runs that passed a limit, by key. They are slow, and might end otherwise a second time. */
  readonly #overLimit = new Map<string, Verdict>();
  #filesMade = 0;

  /** `limit` bounds the number of compilers that run at once. */
  constructor(copy: WorkspaceCopy, limit: LimitFunction) {
    this.copy = copy;
    this.#limit = limit;
    this.#outputs = join(copy.folder, "outputs");
    mkdirSync(this.#outputs);
  }

  /** Puts `texts` in the copy of a package. The first call must give the texts that are already there. */
  write(packageFolder: string, texts: Texts): void {
    const before = this.#digests.get(packageFolder);
    const digests = new Map<string, string>();
    for (const [path, text] of texts) {
      digests.set(path, digestOf(text));
      if (before && before.get(path) !== digests.get(path)) writeFileSync(join(packageFolder, path), text);
    }
    this.#digests.set(packageFolder, digests);
  }

  /** For after a build script has run again, which may have changed any file that a unit reads. */
  reread(packageFolder: string): void {
    this.#built.clear();
    this.#digests.delete(packageFolder);
    this.write(packageFolder, readRustFiles(packageFolder));
  }

  /** A path for a file that lives as long as the workspace copy. */
  newFile(extension: string): string {
    return join(this.#outputs, `${++this.#filesMade}.${extension}`);
  }

  /** The units of workspace members that `unit` imports. */
  upstreamOf(unit: Unit): Unit[] {
    return unit.externs.flatMap(({ id }) => this.copy.units.get(id) ?? []);
  }

  async check(unit: Unit, options: CheckOptions = {}): Promise<Verdict> {
    const { forceWarn, mirFile } = options;
    const key = await this.#keyOf(unit, { forceWarn });
    if (typeof key !== "string") return key;
    const overLimit = this.#overLimit.get(key);
    if (overLimit) return overLimit;
    if (mirFile !== undefined) return this.#compile(unit, key, options);
    const built = this.#built.get(unit);
    if (built?.key === key) return built.verdict;
    const remembered = forceWarn?.(unit).length ? undefined : this.#recall(unit, key);
    if (remembered || !options.namesOnly) return remembered ?? this.#build(unit, key, options);
    // Under a key of its own, so that it is never taken for the pass of a whole check.
    const namesKey = digestOf(key, "names only");
    return this.#recall(unit, namesKey) ?? this.#compile(unit, namesKey, options, key);
  }

  /** All that the verdict depends on, but for the files outside the package's sources. */
  async #keyOf(unit: Unit, options: CheckOptions): Promise<string | Verdict> {
    const stamps: string[] = [];
    for (const upstream of this.upstreamOf(unit)) {
      const verdict = await this.check(upstream, options);
      if (verdict.kind === "blocked") return verdict;
      if (verdict.kind === "failed") return { kind: "blocked", by: upstream, messages: verdict.messages };
      stamps.push(verdict.stamp);
    }
    const call = JSON.stringify([
      unit.root,
      unit.args.filter((arg) => !/^(metadata|dependency)=/.test(arg)),
      unit.externs.map(({ name, id }) => [name, this.copy.units.has(id) || id]),
      Object.entries(unit.env).sort(),
      options.forceWarn?.(unit) ?? [],
      [...(this.#digests.get(unit.packageFolder) ?? [])],
    ]);
    return digestOf(this.copy.options.tools.description, call.replaceAll(this.copy.folder, ""), ...stamps);
  }

  #recall(unit: Unit, key: string): Verdict | undefined {
    const inputs = this.copy.mayUseCache ? readPass(key) : undefined;
    if (inputs === undefined) return undefined;
    const files = inputs.map(([path]) => resolve(unit.packageFolder, path));
    const stamp = stampOf(key, inputs);
    return stampOf(key, this.#inputsOf(unit, files)) === stamp
      ? { kind: "passed", messages: [], files, stamp }
      : undefined;
  }

  #inputsOf({ packageFolder }: Unit, files: readonly string[]): Inputs {
    return files.map((file) => {
      const path = relative(packageFolder, file);
      return [
        path,
        this.#digests.get(packageFolder)?.get(path) ?? (existsSync(file) ? digestOf(readFileSync(file)) : ""),
      ];
    });
  }

  #build(unit: Unit, key: string, { forceWarn }: CheckOptions): Promise<Verdict> {
    let built = this.#built.get(unit);
    if (built?.key !== key) {
      built = { key, verdict: this.#compile(unit, key, { forceWarn }) };
      this.#built.set(unit, built);
    }
    return built.verdict;
  }

  async #compile(unit: Unit, key: string, options: CheckOptions, limitKey = key): Promise<Verdict> {
    const blocked = await this.#buildUpstream(unit, options);
    if (blocked) return blocked;
    const dependencyFile = this.newFile("d");
    const limits = options.mirFile ? { ...buildLimits(), fileBytes: MIR_BYTES } : undefined;
    const { exitCode, stderr, exceeded } = await this.#limit(() =>
      this.copy.run(
        {
          program: this.copy.options.tools.rustc,
          args: this.#argumentsOf(unit, dependencyFile, options),
          cwd: unit.cwd,
          env: options.mirFile ? { ...unit.env, RUSTC_BOOTSTRAP: "1" } : unit.env,
          writable: [this.#outputs],
        },
        limits,
      ),
    );
    if (exceeded) {
      const text = describeLimit(options.mirFile ? "the MIR dump" : "the compiler", exceeded);
      const verdict: Verdict = { kind: "failed", messages: [{ level: "error", code: OVER_LIMIT, text, spans: [] }] };
      if (!options.mirFile) this.#overLimit.set(limitKey, verdict);
      return verdict;
    }
    const messages = parseMessages(stderr, unit.cwd);
    if (exitCode !== 0 && messages.some(isError)) return { kind: "failed", messages };
    // Being killed, say for lack of memory, is no verdict on the code.
    if (exitCode !== 0)
      throw new NoVerdict(`rustc ended without a verdict (${exitCode}): ${stderr.trim().slice(0, 300)}`);

    const files = parseDependencyFile(readFileSync(dependencyFile, "utf8"), unit.cwd);
    rmSync(dependencyFile);
    const inputs = this.#inputsOf(unit, files);
    if (this.copy.mayUseCache && !options.forceWarn?.(unit).length) writePass(key, inputs);
    return { kind: "passed", messages, files, stamp: stampOf(key, inputs) };
  }

  /** Compiles what `unit` imports: a pass that came from the cache has left no metadata for rustc to read. */
  async #buildUpstream(unit: Unit, { forceWarn }: CheckOptions): Promise<Verdict | undefined> {
    for (const upstream of this.upstreamOf(unit)) {
      const key = await this.#keyOf(upstream, { forceWarn });
      const verdict = typeof key === "string" ? await this.#build(upstream, key, { forceWarn }) : key;
      if (verdict.kind !== "passed") return { by: upstream, ...verdict, kind: "blocked" };
    }
    return undefined;
  }

  #argumentsOf(unit: Unit, dependencyFile: string, { forceWarn, mirFile, namesOnly }: CheckOptions): string[] {
    const externs = unit.externs.map(({ name, path, id }) => {
      const upstream = this.copy.units.get(id);
      // A macro has to run, so it stays as cargo built it.
      return `--extern=${name}=${upstream?.kind === "library" ? this.#metadataOf(upstream) : path}`;
    });
    const isNightly = /-(nightly|dev)\b/.test(this.copy.options.tools.description);
    const outputs = mirFile
      ? [`--emit=dep-info=${dependencyFile}`, "-o", mirFile, ...MIR_OPTIONS, ...(isNightly ? [] : [STABLE_LANGUAGE])]
      : [`--emit=dep-info=${dependencyFile}${namesOnly ? "" : `,metadata=${this.#metadataOf(unit)}`}`];
    return [
      // Comes first, so that the project's own `deny(warnings)` overrules it.
      "--allow=warnings",
      ...unit.args,
      relative(unit.cwd, unit.root),
      ...["--error-format=json", "--json=diagnostic-short", `--out-dir=${this.#outputs}`],
      ...[`-Ldependency=${this.#outputs}`, ...externs, ...outputs],
      ...(forceWarn?.(unit) ?? []).map((lint) => `--force-warn=${lint}`),
    ];
  }

  #metadataOf({ crateName, id }: Unit): string {
    return join(this.#outputs, `lib${crateName}-${id}.rmeta`);
  }
}

function stampOf(key: string, inputs: Inputs): string {
  return digestOf(key, ...inputs.map(([, digest]) => digest));
}
