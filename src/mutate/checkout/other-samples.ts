import { join } from "node:path";
import { isInside } from "../../base/files.ts";
import { readRustFiles } from "../../cargo/package-files.ts";
import type { CrateNeeds } from "../../dataset/checkout/crate-needs.ts";
import { includedFiles, linkedSources } from "../borrowed-files.ts";
import { anyOf, keepBorrowed, keepNamesUsedBy } from "../engine/restrictions.ts";
import type { Veto } from "../engine/step.ts";
import type { Twins } from "./duplicates.ts";

/** By the folder of each sample that others depend on by path, those others. */
export function importersAmong(samples: readonly CrateNeeds[]): Map<string, CrateNeeds[]> {
  const folders = new Set(samples.map(({ crateFolder }) => crateFolder));
  const importers = new Map<string, CrateNeeds[]>();
  for (const needs of samples) {
    for (const { folder } of needs.packages.slice(1).filter(({ folder }) => folders.has(folder))) {
      importers.set(folder, [...(importers.get(folder) ?? []), needs]);
    }
  }
  return importers;
}

/** Rounds in which each sample comes after those it imports, so that it is checked against their final text. */
export function inImportOrder(crates: readonly Twins[]): Twins[][] {
  const imported = new Set(crates.flatMap(({ needs, importers }) => (importers.length > 0 ? needs.crateFolder : [])));
  const depthOf = ({ needs }: Twins): number =>
    needs.packages.slice(1).filter(({ folder }) => imported.has(folder)).length;
  const depths = [...new Set(crates.map(depthOf))].sort((a, b) => a - b);
  return depths.map((depth) => crates.filter((twins) => depthOf(twins) === depth));
}

/** The files and folders that samples reach through links, or include from outside themselves. */
export function borrowedAmong(root: string, samples: readonly CrateNeeds[]): string[] {
  return samples.flatMap(({ crateFolder, faults }) => {
    if (faults.length > 0) return [];
    const folder = join(root, crateFolder);
    const texts = readRustFiles(folder);
    return [...linkedSources(folder, texts), ...includedFiles(folder, texts).filter((file) => !isInside(folder, file))];
  });
}

export function keepForOtherSamples(root: string, { needs, importers, borrowed }: Twins): Veto {
  return anyOf(
    keepBorrowed(join(root, needs.crateFolder), borrowed),
    keepNamesUsedBy(importers.map(({ crateFolder }) => readRustFiles(join(root, crateFolder)))),
  );
}
