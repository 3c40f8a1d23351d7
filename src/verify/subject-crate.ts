import { posix } from "node:path";
import { stringify } from "smol-toml";
import { WorkError } from "../base/errors.ts";
import { digestOf } from "../base/hash.ts";
import { dependenciesOf, parseCargoManifest, type Table, tableOf } from "../cargo/manifest.ts";
import type { SampleSource, SourceEntry } from "../dataset/sample.ts";
import type { FileEntry } from "../sandbox/write-tree.ts";

/** What every program calls the sample's library. */
export const SUBJECT = "subject";
/** A package that only depends on the sample. Cargo then needs no dev-dependency, and no optional one that is off. */
export const DRIVER = "driver";
const CHECKOUT = "checkout";

/** A sample without its name, laid out for a sandbox. Samples that differ in no other way have the same keys. */
export interface SubjectCrate {
  readonly files: readonly FileEntry[];
  /** Those of `wanted` that the crate has. */
  featuresAmong(wanted: readonly string[]): string[];
  /** The files of the package that depends on it. */
  driverFiles(features: readonly string[]): FileEntry[];
  readonly needsDownloads: boolean;
  /** Covers all that cargo reads before it compiles the library itself. */
  readonly dependencyKey: string;
  readonly key: string;
}

/** Cargo ignores the profiles of the sample, so that `panic = "abort"` cannot hide a fault while unwinding. */
const PROFILE = { dev: { debug: false, incremental: false, "debug-assertions": false, "overflow-checks": false } };

export function subjectCrate({ crateFolder, files, support }: SampleSource): SubjectCrate {
  const manifest = tableIn(files, "Cargo.toml");
  if (manifest === undefined) throw new WorkError("the sample has no Cargo.toml");
  const has = (path: string): boolean => files.some((file) => file.path === path);
  if (manifest.lib === undefined && !has("src/lib.rs")) throw new WorkError("the sample has no library");
  const about = tableOf(manifest.package ?? manifest.project);
  const root = tableIn(support, "Cargo.toml");
  const folder = namelessFolder(crateFolder, support);

  const settings = [
    { path: `${folder}/Cargo.toml`, content: stringify(namelessManifest(manifest, about)) },
    // What the sample's manifest inherits.
    ...(root
      ? [{ path: "Cargo.toml", content: stringify({ workspace: { ...tableOf(root.workspace), members: [] } }) }]
      : []),
    ...support.filter(({ path }) => !isCargoFile(path)),
  ];
  const code = files
    .filter(({ path }) => !isCargoFile(path))
    .map((file) => ({ ...file, path: `${folder}/${file.path}` }));
  const hasBuildScript = about.build === undefined ? has("build.rs") : about.build !== false;
  const dependencies = dependenciesOf(namelessManifest(manifest, about));

  const lock = dependencies.length === 0 ? undefined : tableIn(root ? support : files, "Cargo.lock");
  const lockFiles = lock ? [{ path: `${DRIVER}/Cargo.lock`, content: stringify(namelessLock(lock, about)) }] : [];
  const overrides = root ? overridesFrom(root, "") : overridesFrom(manifest, folder);
  const hasLocalPackages =
    dependencies.some(([, { path, workspace }]) => path ?? workspace) || Object.keys(overrides).length > 0;
  const dependencyKey = digestOf(
    digestOfFiles([
      ...settings,
      ...lockFiles,
      ...(hasBuildScript ? code : hasLocalPackages ? ofInnerPackages(code) : []),
    ]),
    stringify(overrides),
    // Where the manifest names no library, cargo looks for one.
    String(has("src/lib.rs")),
  );
  return {
    files: [...settings, ...code].map((file) => ({ ...file, path: `${CHECKOUT}/${file.path}` })),
    featuresAmong(wanted) {
      const optional = dependencies.flatMap(([name, { optional }]) => (optional ? name : []));
      return [...new Set([...Object.keys(tableOf(manifest.features)), ...optional])]
        .filter((name) => wanted.includes(name))
        .sort();
    },
    driverFiles(features) {
      const driver = {
        package: { name: DRIVER, version: "0.0.0", edition: "2021" },
        lib: { path: "lib.rs" },
        dependencies: { [SUBJECT]: { path: `../${CHECKOUT}/${folder}`, features } },
        workspace: {},
        profile: PROFILE,
        ...overrides,
      };
      return [
        { path: `${DRIVER}/Cargo.toml`, content: stringify(driver) },
        { path: `${DRIVER}/lib.rs`, content: "" },
        ...lockFiles,
      ];
    },
    needsDownloads: dependencies.length > 0,
    dependencyKey,
    key: digestOf(dependencyKey, digestOfFiles(code)),
  };
}

/** As Rust code spells them. */
export function dependencyNames({ files }: SampleSource): string[] {
  return dependenciesOf(tableIn(files, "Cargo.toml") ?? {}).map(([name]) => name.replaceAll("-", "_"));
}

/** A path dependency may lie inside the sample's folder, and differ between twins that have the same manifest. */
function ofInnerPackages(code: readonly SourceEntry[]): SourceEntry[] {
  const folders = code
    .filter(({ path }) => posix.basename(path) === "Cargo.toml")
    .map(({ path }) => posix.dirname(path));
  return code.filter(({ path }) => folders.some((folder) => path.startsWith(`${folder}/`)));
}

function isCargoFile(path: string): boolean {
  return path === "Cargo.toml" || path === "Cargo.lock";
}

function tableIn(files: readonly SourceEntry[], name: string): Table | undefined {
  const file = files.find(({ path }) => path === name);
  return file && parseCargoManifest(new TextDecoder().decode(file.content), name);
}

function digestOfFiles(files: readonly FileEntry[]): string {
  return digestOf(...files.flatMap(({ path, content }) => [path, content]));
}

/** As deep as the real folder, and beside the same files, so that relative paths hold. */
function namelessFolder(crateFolder: string, support: readonly SourceEntry[]): string {
  const parts = crateFolder.split("/");
  const isShared = (index: number): boolean =>
    support.some(({ path }) => path.startsWith(`${parts.slice(0, index + 1).join("/")}/`));
  return parts.map((part, index) => (isShared(index) ? part : `_${SUBJECT}`)).join("/");
}

/** Only what decides how the library is compiled. */
function namelessManifest(manifest: Table, about: Table): Table {
  const only = (table: Table, keys: readonly string[]): Table =>
    Object.fromEntries(Object.entries(table).filter(([key]) => keys.includes(key)));
  const tables = ["dependencies", "build-dependencies", "build_dependencies"];
  const platforms = Object.entries(tableOf(manifest.target)).map(([name, all]) => [name, only(tableOf(all), tables)]);
  const kept = { ...only(manifest, [...tables, "workspace"]), target: Object.fromEntries(platforms) };
  // A feature may switch on one of a dev-dependency.
  const names = new Set(dependenciesOf(kept).map(([name]) => name));
  const isLeft = (entry: unknown): boolean => !`${entry}`.includes("/") || names.has(`${entry}`.replace(/\??\/.*/, ""));
  const features = Object.entries(tableOf(manifest.features)).map(([name, list]) => [
    name,
    Array.isArray(list) ? list.filter(isLeft) : list,
  ]);
  const discovery = { autobins: false, autoexamples: false, autotests: false, autobenches: false };
  return {
    package: {
      name: SUBJECT,
      version: "0.0.0",
      ...only(about, ["edition", "build", "links", "metadata"]),
      ...discovery,
    },
    lib: { ...only(tableOf(manifest.lib), ["path", "edition", "proc-macro"]), name: SUBJECT },
    ...kept,
    features: Object.fromEntries(features),
  };
}

/** The same versions, locked for the driver. */
function namelessLock(lock: Table, about: Table): Table {
  const packages = (Array.isArray(lock.package) ? lock.package : []).map(tableOf);
  const renamed = packages.map((locked) =>
    locked.name === about.name && locked.source === undefined ? { ...locked, name: SUBJECT, version: "0.0.0" } : locked,
  );
  const driver = { name: DRIVER, version: "0.0.0", dependencies: [SUBJECT] };
  // The sample's place in the list follows from its name.
  renamed.sort((a, b) => Number(a.name === SUBJECT) - Number(b.name === SUBJECT));
  return { ...lock, package: [driver, ...renamed] };
}

/** The `[patch]` and `[replace]` of the manifest in `folder`, as the driver's must spell them. */
function overridesFrom(manifest: Table, folder: string): Table {
  const mapValues = (table: unknown, convert: (value: unknown) => Table): Table =>
    Object.fromEntries(Object.entries(tableOf(table)).map(([key, value]) => [key, convert(value)]));
  const moved = (value: unknown): Table => {
    const { path, ...rest } = tableOf(value);
    return typeof path === "string" ? { ...rest, path: posix.join("..", CHECKOUT, folder, path) } : rest;
  };
  return {
    ...(manifest.patch !== undefined && { patch: mapValues(manifest.patch, (source) => mapValues(source, moved)) }),
    ...(manifest.replace !== undefined && { replace: mapValues(manifest.replace, moved) }),
  };
}
