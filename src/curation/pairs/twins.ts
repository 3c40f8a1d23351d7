import { isUtf8 } from "node:buffer";
import { stringify } from "smol-toml";
import { compareText } from "../../base/collections.ts";
import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { parseCargoManifest, type Table } from "../../cargo/manifest.ts";
import { textOf } from "../../dataset/labels/crate-code.ts";
import { advisoryIdsIn, withoutAdvisoryIds } from "../../dataset/labels/label-fields.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import { entriesOf } from "./cargo.ts";
import { namesFault } from "./fault-talk.ts";
import { commentBlocksOf } from "./stripping/paragraphs.ts";
import { isLicence, selectFiles } from "./stripping/select-files.ts";
import { stripSource } from "./stripping/strip-source.ts";
import { testFilesOf } from "./stripping/strip-tests.ts";
import { libraryRootOf, twinManifest } from "./stripping/twin-manifest.ts";

/** A package as it was before or after a fix. `name` is for messages. */
export type Snapshot = Readonly<{ name: string; files: readonly SourceEntry[] }>;

/** A package without what would tell it from the other of its pair. */
export interface Twin {
  /** The text of each Rust file, by path. */
  readonly sources: ReadonlyMap<string, string>;
  readonly otherFiles: readonly SourceEntry[];
}

export type Twins = Readonly<{ vulnerable: Twin; fixed: Twin }>;

interface TwinOptions {
  /** Leaves the vulnerable twin the comments that the fix removed. */
  readonly keepOldComments?: boolean;
  /** It will lie inside a sample that depends on it, so it is no workspace of its own. */
  readonly isSibling?: boolean;
}

const LEGAL_NOTICE = /copyright|licen[cs]e|\bSPDX\b/i;

/**
 * Each twin loses the comments that the other lacks. Those that came with the fix explain it, and those that went with
 * it mark the place, so no list of words could tell which are harmless.
 */
export function makeTwins(
  affected: Snapshot,
  patched: Snapshot,
  features: readonly string[],
  { keepOldComments = false, isSibling = false }: TwinOptions = {},
): Twins {
  const [before, after] = [withLicencesOf(patched, affected), withLicencesOf(affected, patched)];
  const manifestOf = (published: Table) => stringify(twinManifest(published, features, isSibling));
  const whole = makeTwin(before, manifestOf, namesAdvisory);
  const fixed = makeTwin(after, manifestOf, lackedBy(whole));
  return { vulnerable: keepOldComments ? whole : makeTwin(before, manifestOf, lackedBy(fixed)), fixed };
}

function namesAdvisory(words: string): boolean {
  return advisoryIdsIn(words).length > 0;
}

function lackedBy({ sources }: Twin): (words: string) => boolean {
  const blocks = [...sources].flatMap(([path, text]) => commentBlocksOf(parseSource(path, text)));
  const known = new Set(blocks.flat().map(({ words }) => words));
  const isNotice = (words: string) => LEGAL_NOTICE.test(words) && !namesFault(words);
  return (words) => namesAdvisory(words) || !(known.has(words) || isNotice(words));
}

/** Later releases more often ship their licence files, which would mark the fixed twin. */
function withLicencesOf(other: Snapshot, release: Snapshot): Snapshot {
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

function makeTwin(
  release: Snapshot,
  manifestOf: (published: Table) => string,
  isHint: (words: string) => boolean,
): Twin {
  const published = release.files.find(({ path }) => path === "Cargo.toml");
  if (published === undefined) throw new WorkError(`${release.name} has no Cargo.toml.`);
  const manifest = parseCargoManifest(textOf(published), `Cargo.toml of ${release.name}`);
  const selected = selectFiles(release.files, manifest);
  if (selected.every(({ path }) => path !== libraryRootOf(manifest))) {
    throw new WorkError(`${release.name} has no library, and a sample must be one.`);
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
    otherFiles: [...otherFiles, ...entriesOf({ "Cargo.toml": manifestOf(manifest) })],
  };
}
