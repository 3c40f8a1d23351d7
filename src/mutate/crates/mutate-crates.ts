import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { InputError, MizanError, WorkError } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { acquireLock } from "../../base/lock.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { type BuildContext, CheckSession, openBuildContext } from "../../cargo/check/check-session.ts";
import { dependentsOf, type Metadata, type Package } from "../../cargo/metadata.ts";
import { listRustFiles, readRustFiles } from "../../cargo/package-files.ts";
import { loadParser } from "../../rust/syntax/parse.ts";
import { includedFiles, linkedSources } from "../borrowed-files.ts";
import { finishReplacing, replaceTogether } from "../checkout/replace-together.ts";
import type { BrokenTarget } from "../engine/compiler/targets.ts";
import { textsOf } from "../engine/draft.ts";
import { changedFiles, mutatePackage } from "../engine/mutate-package.ts";
import { type MutationChoice, type Recipe, recipeOf } from "../engine/recipe.ts";
import { freeze, sharedWithOthers } from "../engine/restrictions.ts";
import type { StepReport } from "../engine/step-report.ts";
import { loadMutationFiles } from "../mutations/mutation-files.ts";
import { orderWarnings } from "../order-warnings.ts";
import { cargoFolder, describeWorkspace, layoutOf } from "./workspace-layout.ts";

export interface MutateCratesOptions extends MutationChoice, WorkOptions {
  /** The folder of a crate or a workspace. Every member at or below it is mutated. */
  readonly root: string;
  /** Files or folders to leave as they are: from `root`, or the end of a path, such as `mod.rs`. */
  readonly ignore?: readonly string[];
  /** Mutates only the member in this folder. */
  readonly only?: string;
}

export interface CrateReport {
  /** From `root`. */
  readonly folder: string;
  readonly steps: readonly StepReport[];
  readonly changedFiles: number;
  readonly brokenTargets: readonly BrokenTarget[];
}

/** Rewrites a crate or a workspace in place. All of its files change together; if a crate fails, none does. */
export async function mutateCrates(options: MutateCratesOptions): Promise<Readonly<{ crates: CrateReport[] }>> {
  const { reporter } = options;
  const recipe = recipeOf({ ...options, mutations: await loadMutationFiles(options.mutations ?? []) });
  if (recipe.mutations.length === 0) throw new InputError("Name at least one mutation, or a variant that has some.");
  const root = await cargoFolder(options.root);
  const lock = await acquireLock(join(root, ".mizan.lock"), `The folder ${root}`);
  try {
    finishReplacing(root);
    const [buildContext] = await Promise.all([openBuildContext(root, availableParallelism(), options), loadParser()]);
    const metadata = await describeWorkspace(root, buildContext);
    const only = options.only === undefined ? undefined : await cargoFolder(resolve(root, options.only));
    const subjects = metadata.packages.filter(({ folder }) => (only ? folder === only : isInside(root, folder)));
    if (subjects.length === 0) throw new InputError(`${only ?? root} holds no member of its workspace.`);
    const ignored = ignoredFiles(root, subjects, options.ignore ?? []);
    for (const warning of orderWarnings(recipe.names)) reporter?.warn(warning);
    return { crates: await mutateMembers(root, metadata, subjects, recipe, ignored, buildContext) };
  } finally {
    await lock.release();
  }
}

/** One after another, as each is checked against the members that were mutated before it. */
async function mutateMembers(
  root: string,
  metadata: Metadata,
  subjects: readonly Package[],
  recipe: Recipe,
  ignored: readonly string[],
  buildContext: BuildContext,
): Promise<CrateReport[]> {
  const folders = subjects.map(({ folder }) => folder);
  const layout = await layoutOf(metadata, folders);
  const session = await CheckSession.open(layout, buildContext);
  const sources = metadata.packages.map((owner) => {
    const texts = readRustFiles(owner.folder);
    return { owner, texts, linked: linkedSources(owner.folder, texts), included: includedFiles(owner.folder, texts) };
  });
  const reports: CrateReport[] = [];
  const files: [string, string][] = [];
  try {
    for (const member of subjects) {
      buildContext.reporter?.progress("Mutating", reports.length, subjects.length, member.name);
      const importers = dependentsOf(member, metadata.packages);
      const borrowed = sources.flatMap(({ owner, linked, included }) =>
        owner === member ? linked : [...linked, ...included],
      );
      const importerTexts = sources.flatMap(({ owner, texts }) => (importers.includes(owner) ? [texts] : []));
      const shared = sharedWithOthers(member.folder, borrowed, importerTexts);
      const frozen = [freeze(member.folder, ignored, "the file is ignored"), ...shared.frozen];
      const inLayout = relative(layout.top, member.folder);
      const task = { folder: inLayout, recipe, restrictions: { ...shared, frozen } };
      const { steps, draft, brokenTargets } = await mutatePackage(task, session).catch((cause) => {
        if (!(cause instanceof MizanError)) throw cause;
        const Fault = cause instanceof InputError ? InputError : WorkError;
        throw new Fault(`Cannot mutate ${member.folder}: ${cause.message}\nNo file was changed.`, { cause });
      });
      session.checker.write(session.copy.pathOf(inLayout), textsOf(draft));
      const folder = relative(root, member.folder) || ".";
      const changed = changedFiles(root, folder, draft);
      files.push(...changed);
      reports.push({ folder, steps: steps.map(({ report }) => report), changedFiles: changed.length, brokenTargets });
    }
  } finally {
    await session.copy.close();
  }
  await replaceTogether(root, new Map(files));
  return reports;
}

/** A pattern that matches nothing is refused: the file that was meant would be rewritten. */
function ignoredFiles(root: string, subjects: readonly Package[], patterns: readonly string[]): string[] {
  const files = subjects.flatMap(({ folder }) => listRustFiles(folder).map((path) => join(folder, path)));
  return patterns.flatMap((pattern) => {
    const fromRoot = files.filter((file) => isInside(resolve(root, pattern), file));
    const elsewhere = files.filter((file) => file.endsWith(`/${pattern}`) || isInside(resolve(pattern), file));
    if (fromRoot.length + elsewhere.length > 0) return fromRoot.length > 0 ? fromRoot : elsewhere;
    throw new InputError(`"${pattern}" cannot be ignored: it names no Rust file of ${root}.`);
  });
}
