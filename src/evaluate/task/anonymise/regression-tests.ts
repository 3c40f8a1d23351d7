import { posix } from "node:path";
import { stringify } from "smol-toml";
import { foldersAbove } from "../../../base/paths.ts";
import { type Table, tableOf } from "../../../cargo/manifest.ts";
import { isComment, type Token, tokenize } from "../../../rust/syntax/tokens.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import type { Span } from "../../../text/edit.ts";
import { isManifest, namesAdvisory, type TextFile, withText } from "./advisory-ids.ts";
import { readManifests } from "./local-packages.ts";

const TARGET_FOLDERS = { test: "tests", example: "examples", bench: "benches" };
const BESIDE_THE_CODE = /^(tests|examples|benches|fuzz)\//;
const TEST_ATTRIBUTE = /#\[(\w+::)*(test|bench)[\](]/;
/** What may stand before an item's `fn` or `mod`, besides the brackets of attributes. */
const LEADS_ITEM = /^(#|pub|async)$|^\/[/*](?!!)/;
/** Without a test, what only it used would be an error. */
const DENIES_UNUSED = /\b(deny|forbid)\([^)]*\b(warnings|unused(_imports|_macros)?|dead_code)\b/;

/**
 * Leaves out the tests, examples and benchmarks that are named for an advisory, and the tests that cite one. A new name
 * would not do: a fix brings such a test along, so it marks the fixed twin, and its body shows where the bug was.
 * What other code needs stays, and every line stays where it was.
 */
export function withoutRegressionTests(files: readonly TextFile[]): TextFile[] {
  const manifests = readManifests(new Map(files.map(({ path, content }) => [path, content])));
  const folderOf = (path: string): string => foldersAbove(path).findLast((folder) => manifests.has(folder)) ?? ".";
  const inPackage = (path: string): string => posix.relative(folderOf(path), path);
  const code = files.filter(({ path, text }) => path.endsWith(".rs") && text !== undefined);
  const uses = new Map<string, number>();
  for (const { text } of code.flatMap(codeTokens)) uses.set(text, (uses.get(text) ?? 0) + 1);
  const isStrict = (path: string): boolean =>
    code.some((file) => folderOf(file.path) === folderOf(path) && DENIES_UNUSED.test(file.text ?? ""));

  const emptied = new Set<string>();
  const trimmed = files.map((file) => {
    const { path, text = "" } = file;
    const isNamedFile = namesAdvisory(inPackage(path));
    if (!path.endsWith(".rs") || !(isNamedFile || namesAdvisory(text))) return file;
    const tests = regressionTests(text, isNamedFile, (name) => uses.get(name) === 1);
    if (tests.length === 0) return file;
    const edits = tests.map((span) => ({ span, parts: [text.slice(span.start, span.end).replace(/[^\r\n]/g, "")] }));
    const rest = applyEdits(text, edits).text;
    if (posix.dirname(inPackage(path)) === "tests" && !TEST_ATTRIBUTE.test(rest)) emptied.add(path);
    return isStrict(path) ? file : withText(file, rest);
  });

  const isBeside = (path: string): boolean => BESIDE_THE_CODE.test(inPackage(path));
  const suspects = new Set(
    trimmed.filter(({ path }) => isBeside(path) && (namesAdvisory(inPackage(path)) || emptied.has(path))),
  );
  const isNeeded = ({ path }: TextFile, kept: readonly Token[]): boolean => {
    const { lib, bin } = tableOf(manifests.get(folderOf(path)));
    const isAllThereIs = !code.some((file) => folderOf(file.path) === folderOf(path) && !isBeside(file.path));
    return isAllThereIs || JSON.stringify([lib, bin]).includes(inPackage(path)) || reads(kept, inPackage(path));
  };
  // A file that stays may need others in turn.
  for (let before = 0; before !== suspects.size; ) {
    before = suspects.size;
    const kept = trimmed.filter((file) => file.path.endsWith(".rs") && !suspects.has(file)).flatMap(codeTokens);
    for (const file of suspects) if (isNeeded(file, kept)) suspects.delete(file);
  }
  const dropped = new Set([...suspects].map(({ path }) => path));
  return trimmed
    .filter((file) => !suspects.has(file))
    .map((file) => {
      const folder = posix.dirname(file.path);
      const manifest = isManifest(file) ? manifests.get(folder) : undefined;
      if (typeof manifest !== "object") return file;
      return withText(file, stringify(withoutTargets(manifest, (path) => dropped.has(posix.join(folder, path)))));
    });
}

function codeTokens({ text = "" }: TextFile): Token[] {
  return tokenize(text).filter((token) => !isComment(token));
}

/** Whether a `mod` or a string of the code may lead to this file of `tests/` or the like. */
function reads(code: readonly Token[], path: string): boolean {
  const parts = path.split("/").slice(1);
  const names = parts.some(namesAdvisory) ? parts.filter(namesAdvisory) : parts;
  const modules = names.map((name) => name.replace(/\.rs$/, ""));
  return code.some(({ kind, text }, index) =>
    kind === "string"
      ? names.some((name) => text.includes(name))
      : code[index - 1]?.text === "mod" && code[index + 1]?.text === ";" && modules.includes(text),
  );
}

function withoutTargets(manifest: Table, isDropped: (path: string) => boolean): Table {
  const kept = Object.entries(TARGET_FOLDERS).flatMap(([kind, folder]) => {
    const targets = manifest[kind];
    if (!Array.isArray(targets)) return [];
    const rest = targets.map(tableOf).filter(({ name, path }) => {
      const places = typeof path === "string" ? [path] : [`${folder}/${name}.rs`, `${folder}/${name}/main.rs`];
      return !places.some(isDropped);
    });
    return [[kind, rest.length > 0 ? rest : undefined]];
  });
  return { ...manifest, ...Object.fromEntries(kept) };
}

/** The test functions and test modules to leave out, each with the comments and attributes above it. */
function regressionTests(text: string, isNamedFile: boolean, isUnused: (name: string) => boolean): Span[] {
  const tokens = tokenize(text);
  const spans: Span[] = [];
  let namedUntil = isNamedFile ? text.length : 0;
  let first = 0;
  for (let index = 0; index < tokens.length; index++) {
    const word = tokens[index]?.text ?? "";
    const name = tokens[index + 1]?.text ?? "";

    if (word === "[" && ["#", "!"].includes(tokens[index - 1]?.text ?? "")) {
      const isOuter = tokens[index - 1]?.text === "#";
      index = closing(tokens, index, "[", "]");
      if (!isOuter) first = index + 1;
    } else if (word === "fn" || (word === "mod" && tokens[index + 2]?.text === "{")) {
      const header = tokens.slice(first, index).filter((token) => !isComment(token));
      const attributes = header.map((token) => token.text).join("");
      const isTest = word === "fn" ? TEST_ATTRIBUTE.test(attributes) : attributes.includes("#[cfg(test)]");
      if (word === "fn" && !isTest) continue;
      const last = closing(tokens, index, "{", "}");
      const span = { start: tokens[first]?.start ?? 0, end: tokens[last]?.end ?? text.length };
      const isNamed =
        word === "fn"
          ? span.start < namedUntil || namesAdvisory(text.slice(span.start, span.end))
          : namesAdvisory(name);
      // Tests of one plain name may stand in several modules, and nothing calls them.
      if (isTest && isNamed && (isUnused(name) || (word === "fn" && !isCalled(tokens, name)))) {
        spans.push({ ...span, start: text.slice(0, span.start).replace(/[ \t]+$/, "").length });
        [index, first] = [last, last + 1];
      } else if (isNamed) namedUntil = Math.max(namedUntil, span.end);
    } else if (word === "pub" && name === "(") index = closing(tokens, index, "(", ")");
    else if (!LEADS_ITEM.test(word)) first = index + 1;
  }
  return spans;
}

function isCalled(tokens: readonly Token[], name: string): boolean {
  return tokens.some(({ text }, index) => text === name && !["fn", "."].includes(tokens[index - 1]?.text ?? ""));
}

/** The index of the bracket that closes the first one opened at or after `start`. */
function closing(tokens: readonly Token[], start: number, open: string, close: string): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    if (tokens[index]?.text === open) depth++;
    else if (tokens[index]?.text === close && --depth === 0) return index;
  }
  return tokens.length - 1;
}
