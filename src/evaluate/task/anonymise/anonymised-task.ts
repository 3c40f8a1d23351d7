import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { compareText } from "../../../base/collections.ts";
import { foldersAbove } from "../../../base/paths.ts";
import { dependenciesOf, tableOf } from "../../../cargo/manifest.ts";
import { textOf } from "../../../dataset/labels/crate-code.ts";
import { type OriginalNames, restoreNames } from "../../../dataset/original-names.ts";
import type { SampleSource, SourceEntry } from "../../../dataset/sample.ts";
import { DEPENDENCIES, WORKSPACE } from "../../../sandbox/backends/backend.ts";
import { withoutAdvisories } from "./advisories.ts";
import { findLocalPackages } from "./local-packages.ts";
import { anonymisedLock } from "./lock.ts";
import { anonymisedManifest } from "./manifest.ts";
import { type AnonymisedNames, chooseNames, placeOf } from "./names.ts";
import { BLANK_TEXT, fileJudge } from "./shown-files.ts";
import { sourceRewriter } from "./source.ts";

/** All that a sandbox needs of a sample, as plain data. Only the files are shown to the agent. */
export interface AnonymisedTask {
  /** The content of `/workspace`, sorted. Rust files keep their line numbers. */
  readonly files: readonly SourceEntry[];
  /** The path dependencies, below `/deps`, sorted. */
  readonly dependencyFiles: readonly SourceEntry[];
  /** The new names of the packages in `/workspace`. */
  readonly packageNames: readonly string[];
  /** It depends on crates from a registry or from git. */
  readonly needsDownloads: boolean;
  /** What is missing or unreadable, such as the path dependencies that the reference's parquet leaves out. */
  readonly faults: readonly string[];
}

/** Takes out of a sample all that tells which one it is. It is handed no label, and touches no disk. */
export function anonymisedTask(source: SampleSource): AnonymisedTask & Readonly<{ originalNames: OriginalNames }> {
  const ownFiles = source.files.map((file) => ({ ...file, path: `${source.crateFolder}/${file.path}` }));
  const stored = [...source.support, ...ownFiles];
  const { entries, crateFolder, originalNames } = withoutAdvisories(stored, source.crateFolder);
  const contents = new Map(entries.map(({ path, content }) => [path, content]));
  const paths = new Set(contents.keys());
  const rustFiles = entries.filter(({ path, content }) => path.endsWith(".rs") && isUtf8(content));
  const code = new Map(rustFiles.map((file) => [file.path, textOf(file)]));
  const { packages, workspace, members } = findLocalPackages(contents, crateFolder);
  const names = chooseNames(packages, paths, [...code.values()]);
  const named = [...names.packages.values()];
  const lock = anonymisedLock(contents.get(posix.join(workspace?.folder ?? crateFolder, "Cargo.lock")), named);

  const context = { names, paths, workspace, members, lockedNames: lock.names };
  const manifests = named
    .filter(({ folder, fault }) => fault === undefined || folder === crateFolder)
    .map((owner) => textEntry(`${owner.folder}/Cargo.toml`, anonymisedManifest(owner, context)));
  const lockFile = lock.text === undefined ? [] : [textEntry(`${crateFolder}/Cargo.lock`, lock.text)];
  const { shown, namesInHeaders } = anonymisedFiles(entries, code, names);
  const all = [...shown, ...manifests, ...lockFile];
  return {
    files: below(WORKSPACE, all, names),
    dependencyFiles: below(DEPENDENCIES, all, names),
    packageNames: named
      .filter(({ folder, manifest }) => manifest.package && placeOf(names, folder)?.startsWith(WORKSPACE))
      .map(({ name }) => name),
    needsDownloads: named.some(({ manifest }) => dependenciesOf(manifest).some(([, { path }]) => path === undefined)),
    originalNames: [
      ...originalNames,
      ...[...namesInHeaders].map(([name, old]) => [`${name}::`, `${restoreNames(old, originalNames)}::`] as const),
    ],
    faults: [...named.map(({ fault }) => fault), lock.fault].filter((fault) => fault !== undefined),
  };
}

function textEntry(path: string, text: string): SourceEntry {
  return { path, content: Buffer.from(text) };
}

/** Each file is rewritten as a part of the innermost package that holds it. Shared data counts as the crate's. */
function anonymisedFiles(entries: readonly SourceEntry[], code: ReadonlyMap<string, string>, names: AnonymisedNames) {
  const [crateFolder] = names.packages.keys();
  const ownerOf = (path: string) => foldersAbove(path).findLast((folder) => names.packages.has(folder)) ?? crateFolder;
  const placed = entries.filter(({ path }) => placeOf(names, path) !== undefined);
  const namesInHeaders = new Map<string, string>();
  const shown = [...names.packages.values()].flatMap((owner) => {
    const own = placed.filter(({ path }) => ownerOf(path) === owner.folder);
    const rewriter = sourceRewriter(
      names,
      owner,
      own.flatMap(({ path }) => code.get(path) ?? []),
    );
    const hasBuildScript = code.has(`${owner.folder}/build.rs`) || Boolean(tableOf(owner.manifest.package).build);
    const judge = fileJudge([...code.values()], hasBuildScript);
    return own.flatMap((entry): SourceEntry[] => {
      const path = entry.path.startsWith(`${owner.folder}/`) ? entry.path.slice(owner.folder.length + 1) : entry.path;
      const showing = judge(path);
      if (showing !== "show") return showing === "blank" ? [textEntry(entry.path, BLANK_TEXT)] : [];
      if (!isUtf8(entry.content)) return [entry];
      const text = code.get(entry.path) ?? textOf(entry);
      const anonymised = code.has(entry.path)
        ? rewriter.rust(path, text)
        : { text: rewriter.data(path, text), inHeaders: [] };
      const isLabelable = entry.path.startsWith(`${crateFolder}/`);
      for (const [name, old] of isLabelable ? anonymised.inHeaders : []) namesInHeaders.set(name, old);
      return [anonymised.text === text ? entry : { ...entry, content: Buffer.from(anonymised.text) }];
    });
  });
  return { shown, namesInHeaders };
}

/** The entries that land in the sandbox's folder `top`, relative to it. */
function below(top: string, entries: readonly SourceEntry[], names: AnonymisedNames): SourceEntry[] {
  return entries
    .flatMap((entry) => {
      const place = placeOf(names, entry.path);
      return place?.startsWith(`${top}/`) ? [{ ...entry, path: place.slice(top.length + 1) }] : [];
    })
    .sort((a, b) => compareText(a.path, b.path));
}
