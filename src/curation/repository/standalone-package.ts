import { readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { stringify } from "smol-toml";
import { WorkError } from "../../base/errors.ts";
import { foldersAbove } from "../../base/paths.ts";
import { readUserText } from "../../base/user-files.ts";
import { parseCargoManifest, stringsOf, type Table, tableOf } from "../../cargo/manifest.ts";
import { LIMITS } from "../../dataset/limits.ts";
import { realPathInside } from "../../dataset/read-tree.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { entriesOf } from "../pairs/cargo.ts";
import { isLicence } from "../pairs/stripping/select-files.ts";
import { DEPENDENCY_KEYS } from "../pairs/stripping/twin-manifest.ts";
import type { Tree } from "./fix-commit.ts";

// A package in a repository leans on what lies around it. This does for it what `cargo publish` would.

/** Where a sample holds the packages that it depends on by path. */
export const SIBLINGS_FOLDER = "deps";

/** A package of a tree. Its `folder` is "" at the root. */
export type Member = Readonly<{ name: string; folder: string; manifest: Table }>;
/** Every readable `Cargo.toml` of a tree, by its folder. */
type Manifests = ReadonlyMap<string, Table>;
export type Packages = Tree & Readonly<{ manifests: Manifests; members: readonly Member[] }>;

export async function packagesIn(tree: Tree): Promise<Packages> {
  const manifests = new Map<string, Table>();
  for (const path of tree.paths.filter((other) => posix.basename(other) === "Cargo.toml")) {
    // Templates and test data may hold anything under this name.
    const manifest = await realPathInside(tree.root, path)
      .then(async (file) => parseCargoManifest(await readUserText(file ?? join(tree.root, path)), path))
      .catch(() => undefined);
    if (manifest !== undefined) manifests.set(folderAt(path, ".."), manifest);
  }
  const members = [...manifests].flatMap(([folder, manifest]) => {
    const { name } = tableOf(manifest.package);
    return typeof name === "string" && /^[\w-]+$/.test(name) ? { name, folder, manifest } : [];
  });
  return { ...tree, manifests, members };
}

export function ownerOf(path: string, { members }: Packages): Member | undefined {
  return outwardFrom(path).flatMap((folder) => members.filter((member) => member.folder === folder))[0];
}

/** The files of `main` and of each package that it reaches by path, by name, with nothing left to inherit. */
export async function standaloneFiles(main: Member, packages: Packages): Promise<Map<string, SourceEntry[]>> {
  const reached = new Set([main]);
  const files = new Map<string, SourceEntry[]>();
  // The set grows while it is read.
  for (const member of reached) {
    const manifest = standaloneManifest(member, packages.manifests, (folder) => {
      const sibling = packages.members.find((other) => other.folder === folder);
      if (sibling === undefined) {
        throw new WorkError(`${member.name} depends on "${folder}", which is no package of this repository.`);
      }
      reached.add(sibling);
      return `${member === main ? SIBLINGS_FOLDER : ".."}/${sibling.name}`;
    });
    if (files.has(member.name)) throw new WorkError(`${main.name} needs two packages that are named ${member.name}.`);
    files.set(member.name, [...(await filesOf(member, packages)), ...entriesOf({ "Cargo.toml": stringify(manifest) })]);
  }
  return files;
}

function standaloneManifest({ folder, manifest }: Member, manifests: Manifests, pathTo: (folder: string) => string) {
  const about = tableOf(manifest.package);
  const named = typeof about.workspace === "string" ? [folderAt(folder, about.workspace)] : [];
  const root = [...named, ...outwardFrom(folder)].find((other) => manifests.get(other)?.workspace !== undefined) ?? "";
  const workspace = tableOf(manifests.get(root)?.workspace);

  const dependency = (name: string, value: unknown): unknown => {
    const { workspace: inherits, ...own } = tableOf(value);
    if (!inherits && own.path === undefined) return value;
    const offered = inherits ? tableOf(workspace.dependencies)[name] : undefined;
    const shared = typeof offered === "string" ? { version: offered } : tableOf(offered);
    const features = [...stringsOf(shared.features), ...stringsOf(own.features)];
    // A member can switch default features on, but not off.
    const defaults = inherits && !own["default-features"] ? { "default-features": shared["default-features"] } : {};
    const merged: Table = { ...shared, ...own, ...defaults, ...(features.length > 0 && { features }) };
    if (typeof merged.path !== "string") return merged;
    // Every package of a twin has one version, which the requirement would not fit.
    const path = pathTo(folderAt(inherits ? root : folder, merged.path));
    return { ...merged, path, version: undefined, registry: undefined };
  };
  const tablesOf = (scope: unknown) =>
    Object.fromEntries(DEPENDENCY_KEYS.map((key) => [key, mapTable(tableOf(scope)[key], dependency)]));
  const fields = mapTable(about, (key, value) => (tableOf(value).workspace ? tableOf(workspace.package)[key] : value));
  return {
    package: { ...fields, "license-file": undefined },
    lib: manifest.lib,
    features: manifest.features,
    ...tablesOf(manifest),
    target: mapTable(manifest.target, (_, scope) => tablesOf(scope)),
  };
}

/** Without the packages inside it, and with the licences of the folders around it. */
async function filesOf(member: Member, packages: Packages): Promise<SourceEntry[]> {
  const own = packages.paths.filter((path) => ownerOf(path, packages) === member);
  const around = outwardFrom(member.folder).slice(1).reverse();
  const licences = packages.paths.filter((path) => around.includes(folderAt(path, "..")) && isLicence({ path }));
  const sources = new Map([
    ...licences.map((path) => [posix.basename(path), path] as const),
    ...own.map((path) => [posix.relative(`/${member.folder}`, `/${path}`), path] as const),
  ]);
  sources.delete("Cargo.toml");
  const files: SourceEntry[] = [];
  for (const [path, source] of sources) {
    // A link that leaves the repository would copy a file of this machine. If the build needs it, the build says so.
    const location = await realPathInside(packages.root, source).catch(() => undefined);
    const stats = location === undefined ? undefined : await stat(location);
    if (location === undefined || !stats?.isFile() || stats.size > LIMITS.fileBytes) continue;
    files.push({ path, content: await readFile(location), ...((stats.mode & 0o100) !== 0 && { executable: true }) });
  }
  return files;
}

/** The path itself, and each folder above it up to the root. */
function outwardFrom(path: string): string[] {
  return [...new Set([path, ...foldersAbove(path).sort((a, b) => b.length - a.length), ""])];
}

function folderAt(base: string, path: string): string {
  return posix.isAbsolute(path) ? path : posix.join(base, path, ".").replace(/^\.$/, "");
}

function mapTable(table: unknown, convert: (key: string, value: unknown) => unknown): Table {
  return Object.fromEntries(Object.entries(tableOf(table)).map(([key, value]) => [key, convert(key, value)]));
}
