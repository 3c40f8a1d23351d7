import { readFileSync } from "node:fs";
import { join } from "node:path";
import { WorkError } from "../base/errors.ts";
import { readRustFiles } from "../rust/cargo/package-files.ts";
import type { Workshop } from "../rust/cargo/workshop.ts";
import { type ChainResult, runChain } from "./chain.ts";
import type { Draft } from "./draft.ts";
import type { Recipe } from "./recipe.ts";
import type { Veto } from "./step.ts";
import { type BrokenTarget, neverCompiled, Targets } from "./targets.ts";
import { anyOf, keepDataFiles } from "./vetoes.ts";

export interface PackageResult extends ChainResult {
  /** The features that were checked beside the default ones. */
  readonly features: readonly string[];
  readonly brokenTargets: readonly BrokenTarget[];
}

/** Mutates the scratch copy of the package in `folder`, which is one of the workshop's. The user's files stay as they are. */
export async function mutatePackage(
  workshop: Workshop,
  folder: string,
  recipe: Recipe,
  veto: Veto,
): Promise<PackageResult> {
  const copy = workshop.scratch.pathOf(folder);
  const member = workshop.scratch.members.find((candidate) => candidate.folder === copy);
  if (member === undefined) throw neverCompiled("its Cargo.toml has no [package]");
  const original = readRustFiles(copy);
  const targets = await Targets.open(workshop, member, original);
  const result = await runChain(targets, original, recipe, anyOf(keepDataFiles(copy, original), veto));
  return { ...result, features: targets.features, brokenTargets: targets.broken };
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
