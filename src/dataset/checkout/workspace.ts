import { join, posix } from "node:path";
import { stringify } from "smol-toml";
import { compareText, distinct } from "../../base/collections.ts";
import { foldersAbove } from "../../base/paths.ts";
import { readUserText } from "../../base/user-files.ts";
import { type LockFile, parseLockFile } from "../../cargo/lock-file.ts";
import { parseCargoManifest, stringsOf, type Table, tableOf } from "../../cargo/manifest.ts";
import { realPathInside } from "../read-tree.ts";
import { cleanRelativePath } from "../relative-path.ts";

/** The `Cargo.toml` and `Cargo.lock` at the root of a dataset. Either may be absent. */
export interface Workspace {
  readonly root: string;
  readonly manifest: Table | undefined;
  readonly lock: LockFile | undefined;
}

/** The part of a workspace to keep. Folders are relative to the root. */
export interface WorkspacePart {
  readonly members: readonly string[];
  readonly exclude: readonly string[];
  /** The packages in those folders and in their path dependencies. */
  readonly packageNames: ReadonlySet<string>;
}

const RESOLVER_OF_EDITION: Readonly<Record<string, string>> = { 2021: "2", 2024: "3" };

export async function readWorkspace(root: string): Promise<Workspace> {
  const manifest = await readDatasetText(root, "Cargo.toml");
  const lock = await readDatasetText(root, "Cargo.lock");
  return {
    root,
    manifest: manifest === undefined ? undefined : parseCargoManifest(manifest, join(root, "Cargo.toml")),
    lock: lock === undefined ? undefined : parseLockFile(lock, join(root, "Cargo.lock")),
  };
}

export function isExcluded({ manifest }: Workspace, folder: string): boolean {
  const { members, exclude } = tableOf(manifest?.workspace);
  const covers = (path: string): boolean => [...foldersAbove(folder), folder].includes(cleanRelativePath(path) ?? "");
  return stringsOf(exclude).some(covers) && !stringsOf(members).some(covers);
}

/** The root files, by name, of a workspace that holds only `part` and has the same settings and locked versions. */
export function narrowWorkspace(workspace: Workspace, part: WorkspacePart): Map<string, string> {
  const { members: _, "default-members": __, exclude: ___, ...settings } = tableOf(workspace.manifest?.workspace);
  const narrowed = {
    workspace: {
      resolver: impliedResolver(workspace.manifest),
      ...settings,
      members: distinct(part.members)
        .sort(compareText)
        .map((folder) => memberEntry(folder, part.exclude)),
      exclude: part.exclude.length > 0 ? distinct(part.exclude).sort(compareText) : undefined,
    },
    ...usedOverrides(workspace, part.packageNames),
    profile: workspace.manifest?.profile,
  };
  const files = new Map([["Cargo.toml", withOneFolderPerLine(stringify(narrowed), narrowed.workspace)]]);
  if (workspace.lock) files.set("Cargo.lock", workspace.lock.narrowTo(part.packageNames));
  return files;
}

/** The root's `[patch]` and `[replace]`, less the entries known to be for others: cargo fetches even unused ones. */
export function usedOverrides({ manifest, lock }: Workspace, packageNames: ReadonlySet<string>): Table {
  const reached = lock?.namesReachedFrom(packageNames);
  const isUsed = ([key, specification]: [string, unknown]): boolean => {
    const name = tableOf(specification).package ?? key.replace(/^.*#/, "").replace(/[:@].*$/, "");
    return reached === undefined || reached.has(String(name));
  };
  const keepUsed = (table: unknown) => nonEmptyTable(Object.entries(tableOf(table)).filter(isUsed));
  const patches = Object.entries(tableOf(manifest?.patch)).map(([source, table]) => [source, keepUsed(table)] as const);
  return { patch: nonEmptyTable(patches.filter(([, table]) => table)), replace: keepUsed(manifest?.replace) };
}

/** Cargo ignores `exclude` below a folder that `members` names plainly, so such a member is spelled `a/../a`. */
function memberEntry(folder: string, exclude: readonly string[]): string {
  const holdsExcluded = exclude.some((inner) => foldersAbove(inner).includes(folder));
  return holdsExcluded ? `${folder}/../${posix.basename(folder)}` : folder;
}

function withOneFolderPerLine(
  text: string,
  { members, exclude = [] }: Readonly<{ members: string[]; exclude?: string[] }>,
): string {
  return Object.entries({ members, exclude }).reduce((result, [key, folders]) => {
    const lines = folders.map((folder) => `    ${JSON.stringify(folder)},\n`).join("");
    return result.replace(stringify({ [key]: folders }).trimEnd(), () => `${key} = [\n${lines}]`);
  }, text);
}

function nonEmptyTable(entries: readonly (readonly [string, unknown])[]): Table | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A root that is also a package takes its resolver from that package, which we leave behind. */
function impliedResolver(manifest: Table | undefined): unknown {
  if (manifest?.workspace === undefined) return "2";
  const { resolver, edition } = tableOf(manifest.package);
  const inherited = tableOf(tableOf(manifest.workspace).package).edition;
  return resolver ?? RESOLVER_OF_EDITION[String(tableOf(edition).workspace ? inherited : edition)];
}

/** The text of a file of the dataset, or undefined if there is none. */
async function readDatasetText(root: string, path: string): Promise<string | undefined> {
  const location = await realPathInside(root, path);
  return location === undefined ? undefined : readUserText(location);
}
