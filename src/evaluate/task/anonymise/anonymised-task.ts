import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { compareText } from "../../../base/collections.ts";
import { InputError } from "../../../base/errors.ts";
import { foldersAbove } from "../../../base/paths.ts";
import { dependenciesOf, tableOf } from "../../../cargo/manifest.ts";
import { type OriginalNames, restoreNames } from "../../../dataset/original-names.ts";
import type { SampleSource, SourceEntry } from "../../../dataset/sample.ts";
import { DEPENDENCIES, WORKSPACE } from "../../../sandbox/backends/backend.ts";
import { withoutAdvisories } from "./advisories.ts";
import { findLocalPackages } from "./local-packages.ts";
import { type AnonymisedLock, anonymisedLock, NO_LOCK } from "./lock.ts";
import { anonymisedManifest } from "./manifest.ts";
import { type AnonymisedNames, chooseNames, type NamedPackage, placeOf } from "./names.ts";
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

type Texts = ReadonlyMap<string, string>;

/** Takes out of a sample all that tells which one it is. It is handed no label, and touches no disk. */
export function anonymisedTask(source: SampleSource): AnonymisedTask & Readonly<{ originalNames: OriginalNames }> {
  const ownFiles = source.files.map((file) => ({ ...file, path: `${source.crateFolder}/${file.path}` }));
  const { entries, crateFolder, originalNames } = withoutAdvisories(
    [...source.support, ...ownFiles],
    source.crateFolder,
  );
  const contents = new Map(entries.map(({ path, content }) => [path, content]));
  const paths = new Set(contents.keys());
  const code = rustTexts(entries);
  const { packages, workspace, members } = findLocalPackages(contents, crateFolder);
  const names = chooseNames(packages, paths, [...code.values()]);
  const named = [...names.packages.values()];
  const { lock, lockFault } = readLock(contents.get(posix.join(workspace?.folder ?? crateFolder, "Cargo.lock")), named);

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
    faults: [...named.map(({ fault }) => fault), lockFault].filter((fault) => fault !== undefined),
  };
}

function textEntry(path: string, text: string): SourceEntry {
  return { path, content: Buffer.from(text) };
}

function textOf(content: Uint8Array): string | undefined {
  return isUtf8(content) ? Buffer.from(content.buffer, content.byteOffset, content.length).toString() : undefined;
}

function rustTexts(entries: readonly SourceEntry[]): Texts {
  return new Map(
    entries.flatMap(({ path, content }) => {
      const text = path.endsWith(".rs") ? textOf(content) : undefined;
      return text === undefined ? [] : [[path, text] as const];
    }),
  );
}

function readLock(
  content: Uint8Array | undefined,
  packages: readonly NamedPackage[],
): Readonly<{ lock: AnonymisedLock; lockFault?: string }> {
  try {
    return { lock: content === undefined ? NO_LOCK : anonymisedLock(new TextDecoder().decode(content), packages) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { lock: NO_LOCK, lockFault: error.message };
  }
}

/** Each file is rewritten as a part of the innermost package that holds it. Shared data counts as the crate's. */
function anonymisedFiles(entries: readonly SourceEntry[], code: Texts, names: AnonymisedNames) {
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
      const text = code.get(entry.path) ?? textOf(entry.content);
      if (text === undefined) return [entry];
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
