import { posix } from "node:path";
import { InputError } from "../../../base/errors.ts";
import {
  dependenciesOf,
  overridesOf,
  parseCargoManifest,
  stringsOf,
  type Table,
  tableOf,
} from "../../../cargo/manifest.ts";
import { foldersAbove } from "../../../dataset/relative-path.ts";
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
  const overrides = workspace === undefined ? [] : overrideFolders(workspace);
  const folders = new Set([crateFolder, ...members, ...overrides]);
  const packages: LocalPackage[] = [];
  for (const folder of folders) {
    const found = manifests.get(folder) ?? "it is not in the parquet file";
    const fault = typeof found === "string" ? `${folder}/Cargo.toml: ${found}` : undefined;
    const manifest = selfContained(tableOf(found), folder, workspaceOf(manifests, folder));
    packages.push({ folder, manifest, fault, isOverride: folder !== crateFolder && overrides.includes(folder) });
    for (const [, { path }] of dependenciesOf(manifest)) if (typeof path === "string") folders.add(path);
  }
  return { packages, workspace, members };
}

/** By folder: each manifest, or why it cannot be read. */
export function readManifests(files: ReadonlyMap<string, Uint8Array>): Manifests {
  const manifests = new Map<string, Table | string>();
  for (const [path, content] of files) {
    if (posix.basename(path) !== "Cargo.toml") continue;
    try {
      manifests.set(posix.dirname(path), parseCargoManifest(new TextDecoder().decode(content), "it"));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      manifests.set(posix.dirname(path), error.message);
    }
  }
  return manifests;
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

function overrideFolders({ folder, manifest }: FoundWorkspace): string[] {
  return overridesOf(manifest).flatMap(({ path }) => (typeof path === "string" ? folderAt(folder, path) : []));
}
