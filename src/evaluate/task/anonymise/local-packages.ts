import { posix } from "node:path";
import { reachable } from "../../../base/collections.ts";
import { foldersAbove } from "../../../base/paths.ts";
import { stringsOf, type Table, tableOf, tryParseManifest } from "../../../cargo/manifest.ts";
import { dependencyPathsOf, overridePathsOf } from "../../../cargo/package-graph.ts";
import { type FoundWorkspace, folderAt, selfContained } from "./inheritance.ts";

/** The sample's crate, or one that it reaches by path. Folders are relative to the checkout's root. */
export interface LocalPackage {
  readonly folder: string;
  /** With nothing left to inherit, and every dependency's `path` relative to the checkout's root. */
  readonly manifest: Table;
  /** Why its manifest cannot be read. The manifest is then empty. */
  readonly fault: string | undefined;
  /** It stands in for a registry crate, and so must keep its name and version. */
  readonly isOverride: boolean;
}

export interface LocalPackages {
  /** The crate comes first, and the others in the order that manifests name them. */
  readonly packages: readonly LocalPackage[];
  readonly workspace: FoundWorkspace | undefined;
  /** The folders of the other members, if the crate is a workspace of its own. */
  readonly members: readonly string[];
}

type Manifests = ReadonlyMap<string, Table | string>;

/** `files` are by their path below the checkout's root. */
export function findLocalPackages(files: ReadonlyMap<string, Uint8Array>, crateFolder: string): LocalPackages {
  const manifests = readManifests(files);
  const workspace = workspaceOf(manifests, crateFolder);
  const members = workspace?.folder === crateFolder ? membersOf(manifests, workspace) : [];
  const overrides = overridePathsOf(workspace?.manifest ?? {}).map((path) => folderAt(workspace?.folder ?? ".", path));
  const packages: LocalPackage[] = [];
  reachable([crateFolder, ...members, ...overrides], (folder) => {
    const found = manifests.get(folder) ?? "it is not in the parquet file";
    const fault = typeof found === "string" ? `${folder}/Cargo.toml: ${found}` : undefined;
    const manifest = selfContained(tableOf(found), folder, workspaceOf(manifests, folder));
    packages.push({ folder, manifest, fault, isOverride: folder !== crateFolder && overrides.includes(folder) });
    return dependencyPathsOf(manifest);
  });
  return { packages, workspace, members };
}

/** By folder: each manifest, or why it cannot be read. */
export function readManifests(files: ReadonlyMap<string, Uint8Array>): Manifests {
  const found = [...files].filter(([path]) => posix.basename(path) === "Cargo.toml");
  return new Map(found.map(([path, content]) => [posix.dirname(path), tryParseManifest(content, "it")]));
}

/** The nearest workspace root; a package without one is its own. */
function workspaceOf(manifests: Manifests, packageFolder: string): FoundWorkspace | undefined {
  const candidates = [".", ...foldersAbove(packageFolder), packageFolder].reverse();
  const folder = candidates.find((at) => tableOf(manifests.get(at)).workspace !== undefined) ?? packageFolder;
  const manifest = manifests.get(folder);
  return typeof manifest === "object" ? { folder, manifest } : undefined;
}

function membersOf(manifests: Manifests, { folder, manifest }: FoundWorkspace): string[] {
  const { members, exclude } = tableOf(manifest.workspace);
  const named = (patterns: unknown, candidate: string): boolean =>
    stringsOf(patterns).some((pattern) => globOf(folderAt(folder, pattern)).test(candidate));
  return [...manifests.keys()].filter((at) => at !== folder && named(members, at) && !named(exclude, at)).sort();
}

function globOf(pattern: string): RegExp {
  const literal = pattern.replace(/[^\w/*?]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*\*|[*?]/g, (wild) => ({ "**": ".*", "*": "[^/]*" })[wild] ?? "[^/]")}$`);
}
