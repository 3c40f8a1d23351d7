import { tmpdir } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { runProgram } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { removeAbandoned } from "../../base/temporary-folder.ts";
import { buildLimits } from "../../sandbox/build/build-limits.ts";
import { workingFeatures } from "../features.ts";
import { dependentsOf, type Package, runsWhileBuilding } from "../metadata.ts";
import { buildToolsFor } from "../toolchain.ts";
import { Checker } from "./checker.ts";
import type { Unit } from "./unit.ts";
import { type BuildOptions, isWorkspaceCopy, type Layout, type Plan, WorkspaceCopy } from "./workspace-copy.ts";

/** The toolchain and the limits that all builds of one command share. */
export interface BuildContext extends BuildOptions {
  readonly limit: LimitFunction;
  /** What `rustc --print cfg` prints. */
  readonly hostOptions: readonly string[];
}

export async function openBuildContext(folder: string, jobs: number, work: WorkOptions): Promise<BuildContext> {
  // Throws now if a limit in the environment is invalid. Later, that would look like a failure of each sample.
  buildLimits();
  const [tools] = await Promise.all([buildToolsFor(folder, work.reporter), removeAbandoned(tmpdir(), isWorkspaceCopy)]);
  const { stdout } = await runProgram(tools.rustc, ["--print=cfg"], { signal: work.signal });
  const { reporter, signal } = work;
  return { reporter, signal, tools, jobs, limit: pLimit(jobs), hostOptions: stdout.trim().split("\n") };
}

/** The packages of each cargo command. */
type Groups = readonly (readonly Package[])[];

/** A private copy of some packages, with their dependencies built, ready to check them again and again. */
export class CheckSession {
  readonly buildContext: BuildContext;
  readonly copy: WorkspaceCopy;
  readonly checker: Checker;
  /** The units of the default features, for the layout's packages and the members that import them. */
  readonly plan: Plan;
  readonly #groups: Groups;
  readonly #searches = new Map<string, Promise<readonly string[]>>();
  readonly #featurePlans = new Map<string, Promise<Plan>>();
  readonly #featuresOverLimit = new Map<string, string>();

  private constructor(buildContext: BuildContext, copy: WorkspaceCopy, groups: Groups, plan: Plan) {
    this.buildContext = buildContext;
    this.copy = copy;
    this.checker = new Checker(copy, buildContext.limit);
    this.#groups = groups;
    this.plan = plan;
  }

  static async open(layout: Layout, buildContext: BuildContext): Promise<CheckSession> {
    const copy = await WorkspaceCopy.open(layout, buildContext);
    try {
      const folders = new Set(layout.packageFolders.map((folder) => copy.pathOf(folder)));
      const subjects = copy.members.filter(({ folder }) => folders.has(folder));
      const importers = new Set(subjects.flatMap((member) => dependentsOf(member, copy.members)));
      // Two cargo commands, so that the features which an importer asks for do not take the place of the default ones.
      const groups = [subjects, [...importers].filter((member) => !subjects.includes(member))];
      return new CheckSession(buildContext, copy, groups, await planEach(copy, groups));
    } catch (error) {
      await copy.close();
      throw error;
    }
  }

  /**
   * As many of `features` as have dependencies that build. Packages that declare the same ones share the search,
   * unless cargo runs code of their own in it.
   */
  buildableFeatures(member: Package, features: readonly string[]): Promise<readonly string[]> {
    const key = JSON.stringify([buildKeyOf(member), features]);
    const builds = async (tried: readonly string[]) => (await this.unitsWith(member, tried)) !== undefined;
    const search = this.#searches.get(key) ?? workingFeatures(features, builds);
    this.#searches.set(key, search);
    return search;
  }

  /** The limit that a build for some features of `member` passed, if one did. */
  featuresOverLimit(member: Package): string | undefined {
    return this.#featuresOverLimit.get(buildKeyOf(member));
  }

  /** Runs the build script of `member` afresh. Says what no longer builds as it did, if anything. */
  async buildAgain(member: Package, features: readonly string[]): Promise<Pick<Plan, "problem" | "overLimit">> {
    await this.copy.removeScriptOutputs(member);
    const plans = [await planEach(this.copy, this.#groups)];
    if (features.length > 0) plans.push(await this.copy.plan([member], features));
    this.checker.reread(member.folder);
    const failed = plans.find(({ unbuilt }) => unbuilt?.some((name) => !this.plan.unbuilt?.includes(name)));
    const isReconfigured = plans.some(({ reconfigured }) =>
      reconfigured?.some((unit) => unit.packageFolder === member.folder),
    );
    const problem = failed?.problem ?? (isReconfigured ? "it sets other options or variables than before" : undefined);
    const planned = new Set(plans.flatMap(({ units }) => units));
    const isComplete = this.plan.units.every((unit) => planned.has(unit)) && plans[1]?.overLimit === undefined;
    return { problem, overLimit: isComplete ? undefined : plans.find(({ overLimit }) => overLimit)?.overLimit };
  }

  /** The units of `member` with `features` on. Undefined if their dependencies do not build. */
  async unitsWith(member: Package, features: readonly string[]): Promise<Unit[] | undefined> {
    const key = JSON.stringify([member.folder, features.toSorted()]);
    const planning = this.#featurePlans.get(key) ?? this.copy.plan([member], features);
    this.#featurePlans.set(key, planning);
    const { units, problem, overLimit } = await planning;
    if (overLimit) this.#featuresOverLimit.set(buildKeyOf(member), overLimit);
    return problem === undefined ? units.filter(({ packageFolder }) => packageFolder === member.folder) : undefined;
  }
}

function buildKeyOf(member: Package): string {
  return JSON.stringify([member.dependencies, member.features, runsWhileBuilding(member) && member.id]);
}

/** A package that passes a limit can end cargo's work on the others, so then each that runs code is planned alone. */
async function planGroup(copy: WorkspaceCopy, group: readonly Package[]): Promise<Plan[]> {
  if (group.length === 0) return [];
  const together = await copy.plan(group);
  const running = group.filter(runsWhileBuilding);
  if (!together.overLimit || group.length === 1 || running.length === 0) return [together];
  const plans = await planGroup(
    copy,
    group.filter((member) => !running.includes(member)),
  );
  for (const member of running) plans.push(await copy.plan([member]));
  return plans;
}

async function planEach(copy: WorkspaceCopy, groups: Groups): Promise<Plan> {
  const plans: Plan[] = [];
  for (const group of groups) plans.push(...(await planGroup(copy, group)));
  return {
    units: [...new Set(plans.flatMap(({ units }) => units))],
    problem: plans.find(({ problem }) => problem !== undefined)?.problem,
    overLimit: plans.find(({ overLimit }) => overLimit !== undefined)?.overLimit,
    unbuilt: [...new Set(plans.flatMap(({ unbuilt = [] }) => unbuilt))],
    reconfigured: plans.flatMap(({ reconfigured = [] }) => reconfigured),
  };
}
