import { readFileSync } from "node:fs";
import { join } from "node:path";
import { WorkError } from "../../base/errors.ts";
import type { CheckSession } from "../../cargo/check/check-session.ts";
import { buildScriptOf } from "../../cargo/metadata.ts";
import { readRustFiles, type Texts } from "../../cargo/package-files.ts";
import { tellsOfLimit } from "../../sandbox/build/build-limits.ts";
import { type ChainResult, runChain } from "./chain.ts";
import { differingFrom, rerunBuildScript } from "./compiler/build-script.ts";
import { type BrokenTarget, neverCompiled, Targets } from "./compiler/targets.ts";
import type { Draft } from "./draft.ts";
import type { Recipe } from "./recipe.ts";
import { anyOf, keepDataFiles, keepFiles } from "./restrictions.ts";
import type { Veto } from "./step.ts";

export interface PackageResult extends ChainResult {
  /** The features that were checked beside the default ones. */
  readonly features: readonly string[];
  readonly brokenTargets: readonly BrokenTarget[];
}

/** Mutates the scratch copy of the package in `folder`, which is one of the session's. The user's files stay as they are. */
export async function mutatePackage(
  session: CheckSession,
  folder: string,
  recipe: Recipe,
  veto: Veto,
): Promise<PackageResult> {
  const copy = session.copy.pathOf(folder);
  const member = session.copy.members.find((candidate) => candidate.folder === copy);
  if (member === undefined) throw neverCompiled("its Cargo.toml has no [package]");
  const original = readRustFiles(copy);
  const targets = await Targets.open(session, member, original);
  const userFolder = join(session.copy.layout.top, folder);
  const vetoes = anyOf(keepDataFiles(copy, original), veto);
  const result = buildScriptOf(member)
    ? await runChainAndBuildScript(targets, original, recipe, vetoes, differingFrom(userFolder, original))
    : await runChain(targets, original, recipe, vetoes);
  warnOfLimit(targets, result);
  return { ...result, features: targets.features, brokenTargets: targets.broken };
}

function warnOfLimit({ session, member, overLimit }: Targets, { steps }: ChainResult): void {
  const reason = overLimit ?? steps.flatMap(({ dropped }) => dropped).find((note) => tellsOfLimit(note.reason))?.reason;
  if (reason)
    session.buildContext.reporter?.warn(`${member.name}: ${reason}. The sites that needed that run are dropped.`);
}

/** Starts again for as long as the build script turns out to write a file that was mutated. */
async function runChainAndBuildScript(
  targets: Targets,
  original: Texts,
  recipe: Recipe,
  veto: Veto,
  generated: readonly string[],
): Promise<ChainResult> {
  const keepGenerated = keepFiles((path) => generated.includes(path), "the build script writes the file");
  const result = await runChain(targets, original, recipe, anyOf(keepGenerated, veto));
  const { overwritten, overLimit } = await rerunBuildScript(targets, result.draft);
  if (overLimit) targets.refuseAll(`${overLimit} when the build script ran on the mutated sources`);
  else if (overwritten.length === 0) return result;
  return runChainAndBuildScript(targets, original, recipe, veto, [...generated, ...overwritten]);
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
