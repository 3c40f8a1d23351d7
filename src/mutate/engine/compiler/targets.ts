import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { WorkError } from "../../../base/errors.ts";
import type { CheckSession } from "../../../cargo/check/check-session.ts";
import type { Verdict } from "../../../cargo/check/checker.ts";
import { isError, isOverLimit, type Message } from "../../../cargo/check/messages.ts";
import { type Unit, valuesOf } from "../../../cargo/check/unit.ts";
import { optionalFeatures, workingFeatures } from "../../../cargo/features.ts";
import { libraryOf, type Package } from "../../../cargo/metadata.ts";
import type { Texts } from "../../../cargo/package-files.ts";
import type { TargetList } from "../package-compiler.ts";

/** A target that does not compile even unmutated, and so checks nothing. */
export type BrokenTarget = Readonly<{ target: string; reason: string }>;

/**
 * The units that must go on compiling while a package is mutated: each of its targets with the default features and
 * with as many others as work, and the workspace members that import it. All count as sound until one fails.
 */
export class Targets implements TargetList {
  readonly session: CheckSession;
  readonly member: Package;
  readonly #original: Texts;
  readonly #broken = new Map<Unit, string>();
  readonly #mayHaveTests = new Map<Unit, boolean>();
  /** The broken units that passed a time or memory limit, so their code may well be valid. */
  readonly #limited = new Set<Unit>();
  #overLimit: string | undefined;
  /** Setting it gives up all checks, and with them all sites. */
  refusal: string | undefined;
  /** The features that are checked beside the default ones. */
  features: readonly string[] = [];
  #featureUnits: readonly Unit[] = [];

  private constructor(session: CheckSession, member: Package, original: Texts) {
    this.session = session;
    this.member = member;
    this.#original = original;
  }

  static async open(session: CheckSession, member: Package, original: Texts): Promise<Targets> {
    const targets = new Targets(session, member, original);
    session.checker.write(member.folder, original);
    const { problem, overLimit } = session.plan;
    if (!targets.isPlanned) {
      if (overLimit === undefined) throw neverCompiled(problem ?? "it has no target");
      return targets;
    }
    await targets.#useFeatures(await session.buildableFeatures(member, optionalFeatures(member, original)));
    return targets;
  }

  get overLimit(): string | undefined {
    const { overLimit } = this.session.plan;
    const inPlan = overLimit && this.#unplanned().length > 0 ? overLimit : undefined;
    return this.#overLimit ?? inPlan ?? this.session.featuresOverLimit(this.member);
  }

  /** Whether cargo got as far as the package's library or programs. */
  get isPlanned(): boolean {
    return this.#mainOf(this.session.plan.units).length > 0;
  }

  get broken(): BrokenTarget[] {
    const failed = [...this.#broken].map(([unit, reason]) => ({ target: this.#nameOf(unit), reason }));
    const entries = [...this.#unplanned(), ...failed];
    const byTarget = new Map(entries.map((entry) => [entry.target, entry]));
    return [...byTarget.values()].sort((a, b) => (a.target < b.target ? -1 : 1));
  }

  units(): Unit[] {
    // A build script that compiles, but has not run to its end, vouches for no edit.
    if (this.refusal !== undefined || !this.isPlanned) return [];
    const all = new Set([...this.session.plan.units, ...this.#featureUnits]);
    const order = (unit: Unit): string => [unit.root, unit.kind, ...valuesOf(unit.args, "--cfg")].join("\0");
    return [...all]
      .filter((unit) => this.#reaches(unit, (other) => this.owns(other)) && !this.#repeatsAnother(unit, all))
      .filter((unit) => !this.#reaches(unit, (other) => this.#broken.has(other)))
      .sort((a, b) => (order(a) < order(b) ? -1 : 1));
  }

  doubtful(): Unit[] {
    const hasDependencies = this.member.dependencies.length > 0;
    return this.units().filter(
      (unit) => this.#featureUnits.includes(unit) || (hasDependencies && unit.kind === "test"),
    );
  }

  owns(unit: Unit): boolean {
    return unit.packageFolder === this.member.folder;
  }

  async dropBroken(failing: readonly Unit[]): Promise<boolean> {
    const { checker, plan } = this.session;
    checker.write(this.member.folder, this.#original);
    const verdicts = await settled(failing.map(async (unit) => ({ unit, verdict: await checker.check(unit) })));
    const broken = verdicts.filter(({ verdict }) => verdict.kind !== "passed");
    for (const { unit, verdict } of broken) this.#broken.set(unit, this.#reasonOf(verdict));
    for (const { unit, verdict } of broken) {
      const limit = verdict.messages.find(isOverLimit);
      if (limit === undefined) continue;
      this.#limited.add(unit);
      this.#overLimit ??= `${limit.text} for ${this.#nameOf(unit)}`;
    }

    const reasons = this.#mainOf(plan.units).map((unit) => this.#broken.get(unit));
    if (this.isPlanned && !reasons.includes(undefined)) {
      if (!this.#mainOf(plan.units).some((unit) => this.#limited.has(unit))) throw neverCompiled(reasons.join("; "));
      // With more features it would only pass the limit again.
      await this.#useFeatures([]);
      return broken.length > 0;
    }
    const withFeatures = broken.filter(({ unit }) => this.#mainOf(this.#featureUnits).includes(unit));
    if (withFeatures.length > 0) await this.#narrowFeatures(withFeatures.flatMap(({ verdict }) => verdict.messages));
    return broken.length > 0;
  }

  async #narrowFeatures(errors: readonly Message[]): Promise<void> {
    for (const unit of this.#featureUnits) this.#broken.delete(unit);
    const compiles = async (features: readonly string[]): Promise<boolean> => {
      const main = this.#mainOf((await this.session.unitsWith(this.member, features)) ?? []);
      const verdicts = await settled(main.map((unit) => this.session.checker.check(unit)));
      return verdicts.length > 0 && verdicts.every(({ kind }) => kind === "passed");
    };
    // A module is often named after its feature. Trying those features last spares most of the search.
    const modules = errors.flatMap(({ spans: [span] }) => /(\w+)(?:\/mod)?\.rs$/.exec(span?.path ?? "")?.[1] ?? []);
    const suspects = this.features.filter((name) => modules.includes(name.replaceAll("-", "_")));
    const unsuspected = this.features.filter((name) => !suspects.includes(name));
    const others = await workingFeatures(unsuspected, compiles);
    await this.#useFeatures((await workingFeatures(suspects, compiles, others)).toSorted());
  }

  async #useFeatures(features: readonly string[]): Promise<void> {
    const units = features.length > 0 ? await this.session.unitsWith(this.member, features) : undefined;
    this.features = units ? features : [];
    this.#featureUnits = (units ?? []).filter((unit) => !this.session.plan.units.includes(unit));
  }

  /** The targets for which cargo made no call at all. */
  #unplanned(): BrokenTarget[] {
    const { units, unbuilt = [], overLimit } = this.session.plan;
    const planned = [...units, ...this.#featureUnits];
    const needs = unbuilt.length > 0 ? `it needs ${unbuilt.join(" or ")}, which does not build` : undefined;
    const reason = [needs, overLimit].filter(Boolean).join(": ") || "cargo leaves it out with these features";
    return this.member.targets.flatMap(({ src_path, test }) => {
      const [own, target] = [planned.filter(({ root }) => root === src_path), relative(this.member.folder, src_path)];
      if (own.length === 0) return { target, reason };
      return test && !own.some(({ kind }) => kind === "test") ? { target: `${target} as a test`, reason } : [];
    });
  }

  /** The library; without one the programs; without those, whatever there is. */
  #mainOf(units: readonly Unit[]): Unit[] {
    const library = libraryOf(this.member);
    const main = library ? [library] : this.member.targets.filter(({ kind }) => kind.includes("bin"));
    const own = units.filter((unit) => this.owns(unit) && unit.kind !== "build-script");
    if (main.length === 0) return own;
    return own.filter(({ kind, root }) => kind !== "test" && main.some(({ src_path }) => src_path === root));
  }

  #reaches(unit: Unit, isGoal: (unit: Unit) => boolean): boolean {
    const reached = new Set([unit]);
    for (const next of reached) for (const upstream of this.session.checker.upstreamOf(next)) reached.add(upstream);
    return [...reached].some(isGoal);
  }

  /** Without the word "test", a foreign macro or generated code, a target's test build is the very same program. */
  #repeatsAnother(unit: Unit, all: ReadonlySet<Unit>): boolean {
    if (unit.kind !== "test" || !this.owns(unit) || unit.externs.length > 0 || unit.env.OUT_DIR) return false;
    const hasPlainBuild = [...all].some(({ root, kind }) => root === unit.root && kind === "library");
    if (!hasPlainBuild) return false;
    const mayHaveTests = this.#mayHaveTests.get(unit) ?? mayHaveTestCode(this.member.folder, unit.root, this.#original);
    this.#mayHaveTests.set(unit, mayHaveTests);
    return !mayHaveTests;
  }

  #nameOf(unit: Unit): string {
    const notes = [unit.kind === "test" && "as a test", this.#featureUnits.includes(unit) && "with more features"];
    return [relative(this.member.folder, unit.root), ...notes.filter(Boolean)].join(" ");
  }

  #reasonOf({ messages }: Verdict): string {
    const error = messages.find(isError);
    const [span] = error?.spans ?? [];
    const { copy } = this.session;
    const path = span && copy.withoutBuildPaths(span.path);
    const place = span ? `${path === span.path ? relative(this.member.folder, path) : path}:${span.line}: ` : "";
    return `${place}${copy.withoutBuildPaths(error?.text ?? "").replaceAll(`${copy.pathOf(".")}/`, "")}`;
  }
}

/** Like `Promise.all`, but leaves no compiler running when it rejects. */
export async function settled<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

export function neverCompiled(cause: string): WorkError {
  return new WorkError(`it does not compile, even before any mutation: ${cause}`);
}

const MAY_BE_OR_LOAD_A_TEST = /\b(test|bench|include)\b|\bpath\s*=/;
const MODULE_NAME = /^\p{XID_Continue}+(\.rs)?$/u;

/** False only if `texts` hold all that the target at `root` can load, and nothing in them can depend on `--test`. */
function mayHaveTestCode(packageFolder: string, root: string, texts: Texts): boolean {
  const isKnown = (file: string): boolean => texts.has(relative(packageFolder, file));
  const mayHoldUnknownModule = (folder: string): boolean =>
    readdirSync(folder, { withFileTypes: true }).some((entry) => {
      if (!MODULE_NAME.test(entry.name)) return false;
      if (entry.isDirectory()) return mayHoldUnknownModule(join(folder, entry.name));
      return entry.isSymbolicLink() || (entry.name.endsWith(".rs") && !isKnown(join(folder, entry.name)));
    });
  return (
    !isKnown(root) ||
    [...texts.values()].some((text) => MAY_BE_OR_LOAD_A_TEST.test(text)) ||
    mayHoldUnknownModule(dirname(root))
  );
}
