import { posix } from "node:path";
import { type Table, tableOf } from "../../../cargo/manifest.ts";
import { textOf } from "../../../dataset/labels/crate-code.ts";
import { codeTokens } from "../../../dataset/labels/items.ts";
import type { SourceEntry } from "../../../dataset/sample.ts";
import { partnerOf } from "../../../rust/syntax/brackets.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import type { Span } from "../../../text/edit.ts";
import { libraryRootOf } from "./twin-manifest.ts";

const LICENCE = /(^|\/)(un)?(licen[cs]e|copying|copyright|notice|patents)[^/]*(\/[^/]+)?$/i;
const HIDDEN = /(^|\/)\.|^Cargo\.(lock|toml\.orig)$|^rust-toolchain/;
const OTHER_TARGETS = /^(tests?|testdata|benches|examples|fuzz|docs?|ci|src\/bin)\/|^src\/main\.rs$/;
const PROSE =
  /\.(md|markdown|rst|adoc|org|html|patch|diff|orig)$|(^|\/)(change|history|news|readme|release|security|todo)[^/.]*(\.txt)?$/i;

/** The published files that the library needs, and its licences. Prose that it includes as documentation is emptied. */
export function selectFiles(files: readonly SourceEntry[], manifest: Table): SourceEntry[] {
  const { build, "license-file": licenceFile } = tableOf(manifest.package);
  const libraryFolder = `${posix.dirname(libraryRootOf(manifest))}/`;
  // A build script may read any file.
  const hasBuildScript = build !== false && (build !== undefined || files.some(({ path }) => path === "build.rs"));
  const isNeeded = (path: string) =>
    path !== "Cargo.toml" &&
    (path !== "build.rs" || hasBuildScript) &&
    ![HIDDEN, OTHER_TARGETS, PROSE].some((pattern) => pattern.test(path)) &&
    (hasBuildScript || path.startsWith(libraryFolder) || path.endsWith(".rs"));

  const kept = new Map(
    files
      .filter((file) => isLicence(file) || file.path === licenceFile || isNeeded(file.path))
      .map((file) => [file.path, file]),
  );
  // The map grows while it is read.
  for (const file of kept.values()) {
    const inclusions = [...includedBy(file)];
    // A member of a workspace often takes its documentation from the README at the root.
    const outside = inclusions.filter(({ path, isDocumentation }) => isDocumentation && path.startsWith("../"));
    if (outside.length > 0) {
      const edits = outside.map(({ span }) => ({ file: file.path, span, parts: ['""'] }));
      kept.set(file.path, { ...file, content: Buffer.from(applyEdits(textOf(file), edits).text) });
    }
    for (const { path, isDocumentation } of inclusions) {
      const included = files.find((other) => other.path === path);
      if (included === undefined || kept.has(path) || path === "Cargo.toml") continue;
      kept.set(path, isDocumentation || PROSE.test(path) ? { path, content: new Uint8Array() } : included);
    }
  }
  return [...kept.values()];
}

export function isOtherTarget(path: string): boolean {
  return OTHER_TARGETS.test(path);
}

export function isLicence({ path }: Pick<SourceEntry, "path">): boolean {
  return LICENCE.test(path) && !path.endsWith(".rs");
}

function* includedBy(file: SourceEntry): Generator<{ path: string; isDocumentation: boolean; span: Span }> {
  if (!file.path.endsWith(".rs")) return;
  const code = codeTokens(textOf(file));
  for (const [at, { text, start }] of code.entries()) {
    if (!/^include(_str|_bytes)?$/.test(text) || code[at + 1]?.text !== "!") continue;
    // The other common form is `concat!(env!("CARGO_MANIFEST_DIR"), "/README.md")`.
    const isFromRoot = code[at + 9]?.text === '"CARGO_MANIFEST_DIR"';
    const name = code[at + (isFromRoot ? 12 : 3)]?.text.slice(1, -1) ?? "";
    yield {
      path: posix.join(isFromRoot ? "." : posix.dirname(file.path), name),
      isDocumentation: code[at - 2]?.text === "doc",
      span: { start, end: code[partnerOf(code, at + 2)]?.end ?? start },
    };
  }
}
