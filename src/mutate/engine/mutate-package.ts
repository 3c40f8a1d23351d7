import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { WorkError } from "../../base/errors.ts";
import type { CheckSession } from "../../cargo/check/check-session.ts";
import { buildScriptOf } from "../../cargo/metadata.ts";
import { readRustFiles, type Texts } from "../../cargo/package-files.ts";
import { tellsOfLimit } from "../../sandbox/build/build-limits.ts";
import { embeddedFiles } from "../borrowed-files.ts";
import { Chain, type ChainResult } from "./chain.ts";
import { differingFrom, rerunBuildScript } from "./compiler/build-script.ts";
import { Checks } from "./compiler/checks.ts";
import { type BrokenTarget, neverCompiled, Targets } from "./compiler/targets.ts";
import type { Draft } from "./draft.ts";
import type { Guard } from "./guard.ts";
import type { Recipe } from "./recipe.ts";
import { freeze, type Restrictions } from "./restrictions.ts";

/** Plain data, like the result. `folder` is one of the package folders of the scratch copy. */
type PackageTask = Readonly<{ folder: string; recipe: Recipe; restrictions: Restrictions }>;

export interface PackageResult extends ChainResult {
  /** The features that were checked beside the default ones. */
  readonly features: readonly string[];
  readonly brokenTargets: readonly BrokenTarget[];
}

/** Mutates the scratch copy of one package. The user's files stay as they are. */
export async function mutatePackage(task: PackageTask, session: CheckSession): Promise<PackageResult> {
  return (await openPackage(task, session))();
}

/** Gives `mutatePackage` as a function that can be called again, each time on the unmutated sources. */
export async function openPackage(
  task: PackageTask,
  session: CheckSession,
): Promise<(guard?: Guard) => Promise<PackageResult>> {
  const { folder, recipe, restrictions } = task;
  const copy = session.copy.pathOf(folder);
  const member = session.copy.members.find((candidate) => candidate.folder === copy);
  if (member === undefined) throw neverCompiled("its Cargo.toml has no [package]");
  const sources = readRustFiles(copy);
  const targets = await Targets.open(session, member, sources);
  const data = freeze(copy, dataFiles(copy, sources), "the file's text is data of the program or of a test");
  const hasScript = buildScriptOf(member) !== undefined;
  const generated = hasScript ? differingFrom(join(session.copy.layout.top, folder), sources) : [];

  return async (guard) => {
    // Starts again for as long as the build script turns out to write a file that was mutated.
    for (;;) {
      const frozen = [{ paths: generated, reason: "the build script writes the file" }, data, ...restrictions.frozen];
      const input = { name: member.name, sources, recipe, restrictions: { ...restrictions, frozen }, guard };
      const checks = new Checks(targets);
      const result = await new Chain(input, checks, session.buildContext).run().finally(() => checks.dispose());
      const rerun = hasScript ? await rerunBuildScript(targets, result.draft) : { overwritten: [] };
      if (rerun.overLimit) targets.refusal = `${rerun.overLimit} when the build script ran on the mutated sources`;
      else if (rerun.overwritten.length === 0) {
        warnOfLimit(targets, result);
        return { ...result, features: targets.features, brokenTargets: targets.broken };
      }
      generated.push(...rerun.overwritten);
    }
  };
}

/** The sources that the program embeds as text, or whose compiler output a test compares with a `.stderr` file. */
function dataFiles(folder: string, sources: Texts): string[] {
  const files = [...sources.keys()].map((path) => join(folder, path));
  return [...embeddedFiles(folder, sources), ...files.filter((file) => existsSync(file.replace(/\.rs$/, ".stderr")))];
}

function warnOfLimit({ session, member, overLimit }: Targets, { steps }: ChainResult): void {
  const reason =
    overLimit ?? steps.flatMap(({ report }) => report.dropped.map(({ reason }) => reason)).find(tellsOfLimit);
  if (reason)
    session.buildContext.reporter?.warn(`${member.name}: ${reason}. The sites that needed that run are dropped.`);
}

/** The new text of each changed file of the package in `folder`, by its path from `top`. */
export function changedFiles(top: string, folder: string, draft: Draft): [string, string][] {
  return [...draft]
    .filter(([, { text, original }]) => text !== original.text)
    .map(([path, { text, original }]) => {
      const place = join(top, folder, path);
      if (readFileSync(place, "utf8") !== original.text)
        throw new WorkError(`${place} was edited while it was being mutated.`);
      return [join(folder, path), text];
    });
}
