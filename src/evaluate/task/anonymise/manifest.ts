import { posix } from "node:path";
import { stringify } from "smol-toml";
import { stringsOf, type Table, tableOf } from "../../../cargo/manifest.ts";
import { folderAt } from "./inheritance.ts";
import type { LocalPackages } from "./local-packages.ts";
import { type Entry, identifierOf, mapDependencies, mapTable, sortedTable } from "./manifest-tables.ts";
import { type AnonymisedNames, localDependencies, type NamedPackage, placeOf, renamedFeatures } from "./names.ts";

interface ManifestContext extends Pick<LocalPackages, "workspace" | "members"> {
  readonly names: AnonymisedNames;
  readonly paths: ReadonlySet<string>;
  /** The registry and git packages of the lock file. */
  readonly lockedNames: ReadonlySet<string>;
}

/** The keys of `[package]` that change how it builds. The rest describe it, and are dropped. */
const BUILD_KEYS = ["edition", "build", "autolib", "autobins", "autoexamples", "autotests", "autobenches"];
export const TARGET_FOLDERS = { bin: "src/bin", test: "tests", example: "examples", bench: "benches" };

/** The manifest written afresh: no comment, description, old name or version, and one layout for all. */
export function anonymisedManifest(owner: NamedPackage, context: ManifestContext): string {
  const { manifest } = owner;
  const { names } = context;
  const [crate] = names.packages.values();
  const isVirtual = manifest.package === undefined && manifest.workspace !== undefined;
  const targets = Object.keys(TARGET_FOLDERS).map((kind) => [kind, anonymisedTargets(owner, kind, context)]);
  return stringify({
    package: isVirtual ? undefined : anonymisedPackage(owner),
    lib: anonymisedLibrary(owner, context),
    ...Object.fromEntries(targets),
    features: mapTable(manifest.features, (feature, values) => [feature, anonymisedFeatures(owner, values, names)]),
    ...mapDependencies(manifest, (key, specification) => anonymisedDependency(owner, key, specification, names)),
    lints: sortedTable(Object.entries(tableOf(manifest.lints))),
    ...(owner === crate && rootSettings(owner, context)),
  });
}

function anonymisedPackage(owner: NamedPackage): Table {
  const details = tableOf(owner.manifest.package);
  const { name, version, isOverride } = owner;
  return {
    name,
    version,
    ...Object.fromEntries(BUILD_KEYS.map((key) => [key, details[key]])),
    links: details.links === undefined || isOverride ? details.links : name,
    "default-run": anonymisedTargetName(owner, details["default-run"]),
  };
}

function anonymisedLibrary(owner: NamedPackage, { paths }: ManifestContext): Table | undefined {
  const { manifest, folder, isOverride, oldLibraryName } = owner;
  if (manifest.lib === undefined) return undefined;
  const library = tableOf(manifest.lib);
  // Where cargo would not find the library by itself once its name is gone.
  const unfound = paths.has(`${folder}/src/lib.rs`)
    ? tableOf(manifest.package).autolib === false && "src/lib.rs"
    : `src/${oldLibraryName}.rs`;
  const path = library.path ?? (unfound || undefined);
  return sortedTable(Object.entries({ ...library, name: isOverride ? library.name : undefined, path }));
}

function anonymisedTargetName({ oldName, oldLibraryName, name }: NamedPackage, target: unknown): unknown {
  return typeof target === "string" && [identifierOf(oldName), oldLibraryName].includes(identifierOf(target))
    ? name
    : target;
}

function anonymisedTargets(owner: NamedPackage, kind: string, { names, paths }: ManifestContext): Table[] | undefined {
  const targets = owner.manifest[kind];
  if (!Array.isArray(targets)) return undefined;
  return targets.map(tableOf).map((target) => {
    const name = anonymisedTargetName(owner, target.name);
    const stem = `${tableOf(TARGET_FOLDERS)[kind]}/${target.name}`;
    // Cargo would look for the file under the new name.
    const implied = [`${stem}.rs`, `${stem}/main.rs`, "src/main.rs"].find((at) => paths.has(`${owner.folder}/${at}`));
    const required = target["required-features"];
    return {
      ...target,
      name,
      path: target.path ?? (name === target.name ? undefined : implied),
      "required-features": required === undefined ? undefined : anonymisedFeatures(owner, required, names),
    };
  });
}

/** Each value is `feature`, `dep:key`, `key/feature` or `key?/feature`. */
function anonymisedFeatures(owner: NamedPackage, values: unknown, names: AnonymisedNames): string[] {
  const dependencies = localDependencies(names, owner).filter(({ target }) => !target.isOverride);
  return stringsOf(values).map((value) => {
    const [, prefix = "", key = "", slash = "", feature = ""] = /^(dep:)?([^?/]*)(\??\/)?(.*)$/s.exec(value) ?? [];
    if (prefix === "" && slash === "") return renamedFeatures(names, owner).get(key) ?? value;
    const target = dependencies.find((dependency) => dependency.key === key)?.target;
    if (target === undefined) return value;
    return `${prefix}${target.name}${slash}${renamedFeatures(names, target).get(feature) ?? feature}`;
  });
}

function anonymisedDependency(owner: NamedPackage, key: string, specification: Table, names: AnonymisedNames): Entry {
  const target = names.packages.get(String(specification.path));
  const { version, registry: _, package: __, features, ...rest } = specification;
  if (target === undefined) {
    const table = sortedTable(Object.entries(specification)) ?? {};
    return [key, Object.keys(table).join() === "version" ? version : table];
  }
  const path = routeBetween(names, owner.folder, target.folder);
  if (target.isOverride) return [key, { ...specification, path }];
  const renamed = features === undefined ? undefined : anonymisedFeatures(target, features, names);
  return [target.name, sortedTable(Object.entries({ ...rest, path, features: renamed }))];
}

function routeBetween(names: AnonymisedNames, from: string, to: string): string {
  return posix.relative(placeOf(names, from) ?? "/", placeOf(names, to) ?? "/") || ".";
}

/** What cargo reads only at the root of a workspace, which the crate now is. */
function rootSettings(crate: NamedPackage, { names, workspace, members, lockedNames }: ManifestContext): Table {
  const root = workspace?.manifest ?? {};
  const anonymisedOverrides = (table: unknown) =>
    mapTable(table, (key, value) => {
      const { path } = tableOf(value);
      if (typeof path !== "string") return [key, value];
      const folder = folderAt(workspace?.folder ?? ".", path);
      // Under its new name the crate stands in for nothing.
      if (folder === crate.folder) return [key, undefined];
      return [key, { ...tableOf(value), path: routeBetween(names, crate.folder, folder) }];
    });
  // A profile may name any package of the old workspace, other samples among them.
  const anonymisedProfile = (profile: Table): Table => ({
    ...profile,
    package: mapTable(profile.package, (key, settings) => {
      const name = key.replace(/[:@].*$/, "");
      const local = [...names.packages.values()].find(({ oldName }) => oldName === name);
      return [local?.name ?? key, local || key === "*" || lockedNames.has(name) ? settings : undefined];
    }),
  });
  return {
    profile: mapTable(root.profile, (name, profile) => [name, anonymisedProfile(tableOf(profile))]),
    patch: mapTable(root.patch, (source, table) => [source, anonymisedOverrides(table)]),
    replace: anonymisedOverrides(root.replace),
    workspace: {
      resolver: resolverOf(crate, root),
      members: members.length > 0 ? members.map((member) => routeBetween(names, crate.folder, member)) : undefined,
    },
  };
}

function resolverOf(crate: NamedPackage, root: Table): unknown {
  const stated = tableOf(root.workspace).resolver ?? tableOf(root.package).resolver;
  if (stated !== undefined) return stated;
  if (root.workspace !== undefined && root.package === undefined) return "1";
  const { edition } = tableOf(crate.manifest.package);
  if (edition === "2024") return "3";
  // Without a workspace to ask, take the resolver that a checkout has.
  return edition === "2021" || root.workspace === undefined ? "2" : "1";
}
