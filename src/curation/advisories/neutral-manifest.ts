import { stringify } from "smol-toml";
import { InputError } from "../../base/errors.ts";
import { dependenciesOf, stringsOf, type Table, tableOf } from "../../dataset/cargo-manifest.ts";

/** Both twins get this version, since the higher one would be the fixed one. */
const VERSION = "0.1.0";
const PACKAGE_KEYS = ["name", "edition", "license", "license-file", "build", "links", "resolver"];
const DEPENDENCY_KEYS = ["dependencies", "build-dependencies", "build_dependencies"];

/** A manifest with only what the library needs to build, as a workspace of its own. `features` become default ones. */
export function neutralManifest(published: Table, features: readonly string[]): string {
  const platforms = Object.entries(tableOf(published.target))
    .map(([platform, tables]) => [platform, pick(tableOf(tables), DEPENDENCY_KEYS)] as const)
    .filter(([, tables]) => Object.keys(tables).length > 0);
  const kept = {
    package: { ...pick(tableOf(published.package), PACKAGE_KEYS), version: VERSION },
    ...pick(published, ["lib", ...DEPENDENCY_KEYS]),
    ...(platforms.length > 0 && { target: Object.fromEntries(platforms) }),
  };
  const featureTable = featuresOf(published, kept, features);
  return stringify({ ...kept, ...(featureTable && { features: featureTable }), workspace: {} });
}

function featuresOf(published: Table, kept: Table, extra: readonly string[]): Table | undefined {
  const declared = tableOf(published.features);
  const dependencies = new Map(dependenciesOf(kept));
  const unknown = extra.find((name) => !Object.hasOwn(declared, name) && dependencies.get(name)?.optional !== true);
  if (unknown !== undefined) throw new InputError(`${tableOf(published.package).name} has no feature "${unknown}".`);

  // A feature may switch on a feature of a dev-dependency, and those are gone.
  const isUsable = (entry: string) => !entry.includes("/") || dependencies.has(entry.replace(/\??\/.*/, ""));
  const lists = new Map(Object.entries(declared).map(([name, list]) => [name, stringsOf(list).filter(isUsable)]));
  if (extra.length > 0) lists.set("default", [...new Set([...(lists.get("default") ?? []), ...extra])]);
  return lists.size > 0 ? Object.fromEntries(lists) : undefined;
}

function pick(table: Table, keys: readonly string[]): Table {
  return Object.fromEntries(keys.filter((key) => Object.hasOwn(table, key)).map((key) => [key, table[key]]));
}
