import { compareText } from "../../../base/collections.ts";
import { type Table, tableOf } from "../../../cargo/manifest.ts";

export type Entry = readonly [key: string, value: unknown];

const DEPENDENCY_KINDS = ["dependencies", "dev-dependencies", "build-dependencies"];

/** A table with sorted keys, so that the order in which it was written leaves no trace. Undefined if it is empty. */
export function sortedTable(entries: readonly Entry[]): Table | undefined {
  const present = entries.filter(([, value]) => value !== undefined);
  return present.length === 0 ? undefined : Object.fromEntries(present.sort(([a], [b]) => compareText(a, b)));
}

export function mapTable(table: unknown, change: (key: string, value: unknown) => Entry): Table | undefined {
  return sortedTable(Object.entries(tableOf(table)).map(([key, value]) => change(key, value)));
}

/** The manifest's dependency tables, of every kind and platform, with each entry changed. */
export function mapDependencies(manifest: Table, change: (key: string, specification: Table) => Entry): Table {
  const changeScope = (scope: Table): Entry[] =>
    DEPENDENCY_KINDS.map((kind) => [
      kind,
      mapTable(scope[kind] ?? scope[kind.replace("-", "_")], (key, value) => change(key, specificationOf(value))),
    ]);
  const target = mapTable(manifest.target, (platform, scope) => [platform, sortedTable(changeScope(tableOf(scope)))]);
  return { ...Object.fromEntries(changeScope(manifest)), target };
}

/** `"1.0"` is short for `{ version = "1.0" }`. */
export function specificationOf(value: unknown): Table {
  return typeof value === "string" ? { version: value } : tableOf(value);
}

/** The name by which code imports a crate. */
export function identifierOf(name: string): string {
  return name.replaceAll("-", "_");
}
