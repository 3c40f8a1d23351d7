import { join, posix } from "node:path";
import { compareText } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { foldersAbove } from "../../base/paths.ts";
import { readUserText } from "../../base/user-files.ts";
import { parseCargoManifest, stringsOf, type Table, tableOf } from "../../cargo/manifest.ts";
import {
  dependencyPathsOf,
  inheritedPathsOf,
  overridePathsOf,
  walkPackages,
  workspacePathsOf,
} from "../../cargo/package-graph.ts";
import { type CodeSample, crateFolderOf } from "../mizan-json.ts";
import { realPathInside } from "../read-tree.ts";
import { cleanRelativePath, isAbsolutePath } from "../relative-path.ts";
import { isExcluded, usedOverrides, type Workspace } from "./workspace.ts";

export const DEPS_FOLDER = "samples/deps";

/** A cargo package in a folder of the dataset. `isApart` if it cannot be a member of the root workspace. */
type ReachedPackage = Readonly<{ folder: string; name: string | undefined; isApart: boolean }>;

/** What a sample needs from the rest of its dataset. Folders are relative to the root. */
export interface CrateNeeds {
  readonly crateFolder: string;
  /** The sample, and all that it reaches by path. */
  readonly packages: readonly ReachedPackage[];
  /** The folders outside the crate. None lies inside another. */
  readonly supportFolders: readonly string[];
  /** It is a workspace of its own, and takes nothing from the root's. */
  readonly isStandalone: boolean;
  /** Why cargo cannot even load it. */
  readonly faults: readonly string[];
}

/** Follows a sample's path dependencies, transitively. One that leaves the dataset is refused. */
export async function findNeeds(workspace: Workspace, sample: CodeSample): Promise<CrateNeeds> {
  const { root } = workspace;
  const crateFolder = crateFolderOf(sample.path_to_crate);
  if (!(await exists(join(root, crateFolder)))) {
    throw new InputError(`${join(root, crateFolder)} is missing, though mizan.json lists it.`);
  }
  const manifests = new Map<string, Table | undefined>();
  const faults: string[] = [];

  async function visit(folder: string): Promise<string[]> {
    if (foldersAbove(crateFolder).includes(folder)) {
      throw new InputError(`${join(root, crateFolder)} depends on ${folder}, which holds more than its own code.`);
    }
    const manifest = await readPackage(root, folder, faults);
    manifests.set(folder, manifest);
    const next = pathDependencies(workspace, folder, manifest ?? {});
    // A shared dependency may be a workspace, whose members inherit from its root.
    const shared = sharedFolderOf(folder);
    return (await exists(join(root, shared, "Cargo.toml"))) ? [...next, shared] : next;
  }

  const seen = await walkPackages([crateFolder], visit);
  const isStandalone =
    manifests.get(crateFolder)?.workspace !== undefined || (await hasOwnLock(workspace, crateFolder));
  if (!isStandalone) {
    const overrides = overridePathsOf(usedOverrides(workspace, namesOf(packagesOf(workspace, manifests))));
    await walkPackages(foldersAt(root, "", overrides), visit, seen);
  }
  const folders = [...[...manifests.keys()].map(sharedFolderOf), ...(await sharedData(root, sample))];
  const supportFolders = await outermostPresent(root, crateFolder, folders);
  return { crateFolder, packages: packagesOf(workspace, manifests), supportFolders, isStandalone, faults };
}

export function namesOf(packages: readonly ReachedPackage[]): Set<string> {
  return new Set(packages.flatMap(({ name }) => name ?? []));
}

async function readPackage(root: string, folder: string, faults: string[]): Promise<Table | undefined> {
  const path = `${folder}/Cargo.toml`;
  const location = await realPathInside(root, path);
  try {
    if (location !== undefined) return parseCargoManifest(await readUserText(location), path);
    faults.push(`${path} is missing`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    faults.push(error.message);
  }
  return undefined;
}

function pathDependencies({ root, manifest: rootManifest }: Workspace, folder: string, manifest: Table): string[] {
  const direct = foldersAt(root, folder, dependencyPathsOf(manifest));
  if (manifest.workspace === undefined)
    return [...direct, ...foldersAt(root, "", inheritedPathsOf(manifest, rootManifest))];
  const members = stringsOf(tableOf(manifest.workspace).members).filter((path) => !/[*?[]/.test(path));
  return [...direct, ...foldersAt(root, folder, [...members, ...workspacePathsOf(manifest)])];
}

/** The folders of the dataset that `paths`, in the manifest of `folder`, lead to. */
function foldersAt(root: string, folder: string, paths: readonly string[]): string[] {
  return paths.map((path) => {
    const target = isAbsolutePath(path) ? undefined : cleanRelativePath(posix.join(folder, path));
    if (target !== undefined) return target;
    throw new InputError(
      `${join(root, folder, "Cargo.toml")}: the path dependency "${path}" leaves the dataset's crates.`,
    );
  });
}

/** Cargo reads a crate's own lock file only when the crate is outside the workspace. */
async function hasOwnLock(workspace: Workspace, folder: string): Promise<boolean> {
  const isOutside = workspace.manifest?.workspace === undefined || isExcluded(workspace, folder);
  return isOutside && exists(join(workspace.root, folder, "Cargo.lock"));
}

function packagesOf(workspace: Workspace, manifests: ReadonlyMap<string, Table | undefined>): ReachedPackage[] {
  const isWorkspaceRoot = (folder: string): boolean => manifests.get(folder)?.workspace !== undefined;
  const names = new Set<unknown>();
  return [...manifests].map(([folder, manifest]) => {
    const { name } = tableOf(manifest?.package ?? manifest?.project);
    // A workspace cannot hold two packages of one name, such as a crate and an older release that it depends on.
    const isNamesake = name !== undefined && names.has(name);
    names.add(name);
    const isApart =
      isNamesake || isExcluded(workspace, folder) || [...foldersAbove(folder), folder].some(isWorkspaceRoot);
    return { folder, name: typeof name === "string" ? name : undefined, isApart };
  });
}

/** `samples/deps/<name>` is taken whole, even if only a crate deep inside it is named. */
function sharedFolderOf(folder: string): string {
  return folder.startsWith(`${DEPS_FOLDER}/`) ? folder.split("/").slice(0, 3).join("/") : folder;
}

/** The listed `deps` that are not crates. No manifest can name them, but `include!` or a build script may. */
async function sharedData(root: string, sample: CodeSample): Promise<string[]> {
  const folders: string[] = [];
  for (const folder of sample.deps.map((name) => `${DEPS_FOLDER}/${name}`)) {
    if (!(await exists(join(root, folder, "Cargo.toml")))) folders.push(folder);
  }
  return folders;
}

async function outermostPresent(root: string, crateFolder: string, folders: readonly string[]): Promise<string[]> {
  const all = new Set([crateFolder, ...folders]);
  const present: string[] = [];
  for (const folder of all) {
    const isOutermost = folder !== crateFolder && !foldersAbove(folder).some((outer) => all.has(outer));
    if (isOutermost && (await exists(join(root, folder)))) present.push(folder);
  }
  return present.sort(compareText);
}
