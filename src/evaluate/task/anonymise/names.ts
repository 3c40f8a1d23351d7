import { posix } from "node:path";
import { foldersAbove } from "../../../base/paths.ts";
import { dependenciesOf, tableOf } from "../../../cargo/manifest.ts";
import { DEPS_FOLDER } from "../../../dataset/checkout/crate-needs.ts";
import { DEPENDENCIES, WORKSPACE } from "../../../sandbox/backends/backend.ts";
import type { LocalPackage } from "./local-packages.ts";
import { identifierOf } from "./manifest-tables.ts";

const ANONYMISED_VERSION = "0.1.0";

export interface NamedPackage extends LocalPackage {
  readonly oldName: string;
  /** What code imports it as, unless a dependent renames it. */
  readonly oldLibraryName: string;
  readonly oldVersion: string;
  /** Of both the package and its library. */
  readonly name: string;
  readonly version: string;
}

/** What the agent sees in place of each name and folder. It depends on the code alone. */
export interface AnonymisedNames {
  /** By folder. The crate comes first. */
  readonly packages: ReadonlyMap<string, NamedPackage>;
  /** The sandbox's path for each folder that is moved whole. */
  readonly trees: ReadonlyMap<string, string>;
}

/** `paths` are those of all files, and `code` is the text of the Rust ones. */
export function chooseNames(
  packages: readonly LocalPackage[],
  paths: ReadonlySet<string>,
  code: readonly string[],
): AnonymisedNames {
  const keys = new Set(packages.flatMap(({ manifest }) => dependenciesOf(manifest).map(([key]) => key)));
  const isTaken = (name: string): boolean => {
    const use = new RegExp(String.raw`\b${name}\s*::|\b(mod|as)\s+${name}\s*[;{]`);
    return keys.has(name) || code.some((text) => text.includes(name) && use.test(text));
  };
  const named = packages.map((found, index) => {
    let name = index === 0 ? "subject" : `dep${index}`;
    while (isTaken(name)) name += "_crate";
    return withNames(found, name);
  });
  return { packages: new Map(named.map((found) => [found.folder, found])), trees: placeTrees(packages, paths) };
}

function withNames(found: LocalPackage, name: string): NamedPackage {
  const details = tableOf(found.manifest.package);
  const oldName = String(details.name ?? posix.basename(found.folder));
  const oldVersion = String(details.version ?? "0.0.0");
  const oldLibraryName = String(tableOf(found.manifest.lib).name ?? identifierOf(oldName));
  const shown = found.isOverride ? { name: oldName, version: oldVersion } : { name, version: ANONYMISED_VERSION };
  return { ...found, oldName, oldLibraryName, oldVersion, ...shown };
}

function placeTrees(packages: readonly LocalPackage[], paths: ReadonlySet<string>): Map<string, string> {
  const crateFolder = packages[0]?.folder ?? "";
  const aboveCrate = new Set(foldersAbove(crateFolder));
  const isTop = (folder: string): boolean =>
    folder === crateFolder ||
    posix.dirname(folder) === DEPS_FOLDER ||
    (!aboveCrate.has(folder) && paths.has(`${folder}/Cargo.toml`));
  const ofPackages = packages.map(({ folder }) => [...foldersAbove(folder), folder].find(isTop) ?? folder);
  // Shared data, which no manifest names.
  const ofData = [...paths].flatMap((path) => foldersAbove(path).filter((at) => posix.dirname(at) === DEPS_FOLDER));
  const tops = [...new Set([...ofPackages, ...ofData.sort()])];
  return new Map(tops.map((top, index) => [top, index === 0 ? WORKSPACE : `${DEPENDENCIES}/dep${index}`]));
}

/** Where a file or folder of the checkout is in the sandbox. Undefined if it is not there. */
export function placeOf({ trees }: AnonymisedNames, path: string): string | undefined {
  const top = [...foldersAbove(path), path].find((folder) => trees.has(folder));
  return top === undefined ? undefined : `${trees.get(top)}${path.slice(top.length)}`;
}

/** The dependencies of a package that are local ones, by their key in its manifest. */
export function localDependencies(names: AnonymisedNames, { manifest }: LocalPackage) {
  return dependenciesOf(manifest).flatMap(([key, specification]) => {
    const target = names.packages.get(String(specification.path));
    return target === undefined ? [] : [{ key, specification, target }];
  });
}

/** An optional dependency is also a feature, whose name changes with it. */
export function renamedFeatures(names: AnonymisedNames, owner: LocalPackage): Map<string, string> {
  const declared = tableOf(owner.manifest.features);
  const implied = localDependencies(names, owner).filter(
    ({ key, specification, target }) => specification.optional && !target.isOverride && !Object.hasOwn(declared, key),
  );
  return new Map(implied.map(({ key, target }) => [key, target.name]));
}
