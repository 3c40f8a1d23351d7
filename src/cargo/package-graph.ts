import { dependenciesOf, overridesOf, type Table, tableOf } from "./manifest.ts";

// The edges between packages that are found by path. Each path is as its manifest spells it.

export function dependencyPathsOf(manifest: Table): string[] {
  return pathsIn(dependenciesOf(manifest).map(([, specification]) => specification));
}

/** The paths in the workspace `root` of the dependencies that `manifest` takes with `workspace = true`. */
export function inheritedPathsOf(manifest: Table, root: Table | undefined): string[] {
  const offered = tableOf(tableOf(root?.workspace).dependencies);
  return pathsIn(dependenciesOf(manifest).flatMap(([name, { workspace }]) => (workspace ? [offered[name]] : [])));
}

export function overridePathsOf(manifest: Table): string[] {
  return pathsIn(overridesOf(manifest));
}

/** What the root of a workspace offers to its members, and its `[patch]` and `[replace]`. */
export function workspacePathsOf(root: Table): string[] {
  return pathsIn([...Object.values(tableOf(tableOf(root.workspace).dependencies)), ...overridesOf(root)]);
}

/** Adds `folders` to `seen` with all that `visit` leads to, depth first. Each folder is visited once. */
export async function walkPackages(
  folders: Iterable<string>,
  visit: (folder: string) => Promise<string[]>,
  seen = new Set<string>(),
): Promise<Set<string>> {
  for (const folder of folders) if (!seen.has(folder)) await walkPackages(await visit(folder), visit, seen.add(folder));
  return seen;
}

function pathsIn(specifications: readonly unknown[]): string[] {
  return specifications.map((specification) => tableOf(specification).path).filter((path) => typeof path === "string");
}
