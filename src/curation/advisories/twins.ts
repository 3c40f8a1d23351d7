import { isUtf8 } from "node:buffer";
import { compareText } from "../../base/collections.ts";
import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { parseCargoManifest } from "../../cargo/manifest.ts";
import { textOf } from "../../dataset/labels/crate-code.ts";
import { advisoryIdsIn, withoutAdvisoryIds } from "../../dataset/labels/label-fields.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import { entriesOf } from "./cargo.ts";
import type { Release } from "./registry.ts";
import { commentBlocksOf } from "./stripping/paragraphs.ts";
import { isLicence, selectFiles } from "./stripping/select-files.ts";
import { stripSource } from "./stripping/strip-source.ts";
import { testFilesOf } from "./stripping/strip-tests.ts";
import { libraryRootOf, twinManifest } from "./stripping/twin-manifest.ts";

/** A release without what would tell it from the other of its pair. */
interface Twin {
  /** The text of each Rust file, by path. */
  readonly sources: ReadonlyMap<string, string>;
  readonly otherFiles: readonly SourceEntry[];
}

export type Twins = Readonly<{ vulnerable: Twin; fixed: Twin }>;

const LEGAL_NOTICE = /copyright|licen[cs]e|\bSPDX\b/i;

/** The affected release keeps the comments it was published with. The patched one loses those that came with the fix. */
export function makeTwins(affected: Release, patched: Release, features: readonly string[]): Twins {
  const namesAdvisory = (words: string) => advisoryIdsIn(words).length > 0;
  const vulnerable = makeTwin(withLicencesOf(patched, affected), features, namesAdvisory);
  const blocks = [...vulnerable.sources].flatMap(([path, text]) => commentBlocksOf(parseSource(path, text)));
  const known = new Set(blocks.flat().map(({ words }) => words));
  const isNew = (words: string) => !known.has(words) && !LEGAL_NOTICE.test(words);
  const fixed = makeTwin(withLicencesOf(affected, patched), features, (words) => namesAdvisory(words) || isNew(words));
  return { vulnerable, fixed };
}

/** Later releases more often ship their licence files, which would mark the fixed twin. */
function withLicencesOf(other: Release, release: Release): Release {
  const missing = other.files.filter(
    (file) => isLicence(file) && release.files.every(({ path }) => path !== file.path),
  );
  return { ...release, files: [...release.files, ...missing] };
}

export function filesOf({ sources, otherFiles }: Twin): SourceEntry[] {
  return [...entriesOf(Object.fromEntries(sources)), ...otherFiles];
}

/** Changes whenever a labelled line could have moved. */
export function sourceDigestOf({ sources }: Twin): string {
  return digestOf(...[...sources].sort(([a], [b]) => compareText(a, b)).flat());
}

function makeTwin(release: Release, features: readonly string[], isHint: (words: string) => boolean): Twin {
  const published = release.files.find(({ path }) => path === "Cargo.toml");
  if (published === undefined) throw new WorkError(`Release ${release.version} has no Cargo.toml.`);
  const manifest = parseCargoManifest(textOf(published), `Cargo.toml of release ${release.version}`);
  const selected = selectFiles(release.files, manifest);
  if (selected.every(({ path }) => path !== libraryRootOf(manifest))) {
    throw new WorkError(`Release ${release.version} has no library, and a sample must be one.`);
  }
  const isSource = ({ path, content }: SourceEntry) => path.endsWith(".rs") && isUtf8(content);
  const crate = {
    edition: 2021,
    lints: {},
    libraryName: undefined,
    targets: [{ kind: "lib", root: libraryRootOf(manifest) }],
    files: selected.filter(isSource).map((file) => parseSource(file.path, textOf(file))),
  } as const;
  const testFiles = testFilesOf(crate);
  const sources = crate.files
    .filter((file) => !testFiles.has(file))
    .map((file) => [file.path, stripSource(file, isHint)] as const);
  const otherFiles = selected
    .filter((file) => !isSource(file))
    .map((file) => (isUtf8(file.content) ? { ...file, content: Buffer.from(withoutAdvisoryIds(textOf(file))) } : file));
  return {
    sources: new Map(sources),
    otherFiles: [...otherFiles, ...entriesOf({ "Cargo.toml": twinManifest(manifest, features) })],
  };
}
