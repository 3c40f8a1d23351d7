import { posix } from "node:path";
import { InputError } from "../../../base/errors.ts";
import { dependenciesOf, stringsOf, type Table, tableOf } from "../../../cargo/manifest.ts";

/** Both twins get this version, since the higher one would be the fixed one. */
const VERSION = "0.1.0";
export const DEPENDENCY_KEYS = ["dependencies", "build-dependencies", "build_dependencies"];
/** Errors by default, which cargo turns off for a published crate. Unsound releases are the ones that trip them. */
const SOUNDNESS_LINTS = `dangerous_implicit_autorefs invalid_from_utf8_unchecked invalid_null_arguments
  invalid_reference_casting mutable_transmutes static_mut_refs undropped_manually_drops`.split(/\s+/);

/**
 * A manifest with only what the library needs to build. `features` become default ones.
 * Newer versions of cargo publish defaults that older ones left out, so every default is spelled one way.
 */
export function twinManifest(published: Table, features: readonly string[], isSibling: boolean): Table {
  const [about, library] = [tableOf(published.package), tableOf(published.lib)];
  const platforms = Object.entries(tableOf(published.target)).map(([platform, tables]) => [
    platform,
    dependencyTablesOf(tableOf(tables)),
  ]);
  const dependencies = { ...dependencyTablesOf(published), target: Object.fromEntries(platforms.filter(isFilled)) };
  const tables = {
    package: {
      name: about.name,
      version: VERSION,
      edition: about.edition ?? "2015",
      license: typeof about.license === "string" ? about.license.replace(/ *\/ */g, " OR ") : undefined,
      "license-file": about["license-file"],
      build: typeof about.build === "string" && about.build !== "build.rs" ? about.build : undefined,
      // Only a dependent needs it. It may hold the version, and a build script may check that it does.
      links: isSibling ? about.links : undefined,
    },
    lib: {
      name: library.name ?? String(about.name).replaceAll("-", "_"),
      path: libraryRootOf(published),
      "proc-macro": library["proc-macro"] || library.proc_macro || undefined,
    },
    ...dependencies,
    features: featuresOf(published, dependencies, features),
    lints: { rust: Object.fromEntries(SOUNDNESS_LINTS.map((lint) => [lint, "allow"])) },
  };
  return { ...Object.fromEntries(Object.entries(tables).filter(isFilled)), ...(!isSibling && { workspace: {} }) };
}

export function libraryRootOf(manifest: Table): string {
  return posix.normalize(String(tableOf(manifest.lib).path ?? "src/lib.rs"));
}

function featuresOf(published: Table, kept: Table, extra: readonly string[]): Table {
  const declared = tableOf(published.features);
  const dependencies = new Map(dependenciesOf(kept));
  const unknown = extra.find((name) => !Object.hasOwn(declared, name) && dependencies.get(name)?.optional !== true);
  if (unknown !== undefined) throw new InputError(`${tableOf(published.package).name} has no feature "${unknown}".`);

  // A feature may switch on a feature of a dev-dependency, and those are gone.
  const isUsable = (entry: string) => !entry.includes("/") || dependencies.has(entry.replace(/\??\/.*/, ""));
  const lists = new Map(Object.entries(declared).map(([name, list]) => [name, stringsOf(list).filter(isUsable)]));
  if (extra.length > 0) lists.set("default", [...new Set([...(lists.get("default") ?? []), ...extra])]);
  return Object.fromEntries(lists);
}

function dependencyTablesOf(scope: Table): Table {
  return Object.fromEntries(DEPENDENCY_KEYS.map((key) => [key, scope[key]]).filter(isFilled));
}

function isFilled([, table]: readonly unknown[]): boolean {
  return Object.keys(tableOf(table)).length > 0;
}
