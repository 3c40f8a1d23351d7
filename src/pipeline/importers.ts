import { join } from "node:path";
import type { CrateNeeds } from "../dataset/crate-needs.ts";
import { readRustFiles } from "../rust/cargo/package-files.ts";
import type { Veto } from "./step.ts";
import type { Twins } from "./twins.ts";
import { keepForNeighbours } from "./vetoes.ts";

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

export function keepForImporters(root: string, { needs, importers }: Twins): Veto {
  const neighbours = importers
    .map(({ crateFolder }) => join(root, crateFolder))
    .map((folder) => ({ folder, texts: readRustFiles(folder), linkTargets: [], importsIt: true }));
  return keepForNeighbours(join(root, needs.crateFolder), neighbours);
}
