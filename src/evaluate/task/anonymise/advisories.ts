import { dependenciesOf, overridesOf, tableOf } from "../../../cargo/manifest.ts";
import type { OriginalNames } from "../../../dataset/original-names.ts";
import type { SourceEntry } from "../../../dataset/sample.ts";
import { tokenize } from "../../../rust/syntax/tokens.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import { ADVISORY_ID, namesAdvisory, type TextFile, textFileOf, withText } from "./advisory-ids.ts";
import { readManifests } from "./local-packages.ts";
import { withoutRegressionTests } from "./regression-tests.ts";

interface WithoutAdvisories {
  readonly entries: readonly SourceEntry[];
  readonly crateFolder: string;
  /** Each name in the crate's code and each path of the crate that has changed, as new and old. */
  readonly originalNames: OriginalNames;
}

/**
 * Takes advisory ids out of a sample's paths and texts. One that is a part of a name gets the same stand-in wherever it
 * occurs, so that the crate still builds; any other is deleted. The paths of `entries` start at the checkout's root.
 */
export function withoutAdvisories(entries: readonly SourceEntry[], crateFolder: string): WithoutAdvisories {
  const all = entries.map(textFileOf);
  if (!all.some(({ path, text = "" }) => namesAdvisory(path) || namesAdvisory(text))) {
    return { entries, crateFolder, originalNames: [] };
  }
  const files = withoutRegressionTests(all);
  const standIn = standIns(files);
  const renamed = (text: string): string => text.replace(ADVISORY_ID, standIn);
  const { local, remote } = idsInNames(files);
  const anonymisedText = (file: TextFile): TextFile => {
    if (file.text === undefined) return file;
    const isCargos = /(^|\/)Cargo\.(toml|lock)$/.test(file.path);
    const text = file.path.endsWith(".rs") ? blankByteStrings(file.text) : file.text;
    const anonymisedId = (id: string): string => {
      const isIdentifier = /^\w+$/.test(id);
      if (remote.has(keyOf(id)) && (isCargos || isIdentifier)) return id;
      return isIdentifier || local.has(id) ? standIn(id) : "";
    };
    return withText(file, text.replace(ADVISORY_ID, anonymisedId));
  };

  const own = files.filter(({ path }) => path.startsWith(`${crateFolder}/`) && path.endsWith(".rs"));
  const oldNames = own.flatMap(({ path, text = "" }) => [
    path.slice(crateFolder.length + 1),
    ...tokenize(text).flatMap((token) => (token.kind === "identifier" ? [token.text] : [])),
  ]);
  return {
    entries: files.map(anonymisedText).map(({ text: _, ...entry }) => ({ ...entry, path: renamed(entry.path) })),
    crateFolder: renamed(crateFolder),
    originalNames: [...new Set(oldNames)].filter(namesAdvisory).map((old) => [renamed(old), old]),
  };
}

/** Cargo takes `a-b` for `a_b`, and names variables `A_B` after it. */
function keyOf(id: string): string {
  return id.toLowerCase().replaceAll("-", "_");
}

/** Gives `item_01`, `ITEM-01` or `Item01`, in the manner of the id, so that lints and cargo treat both alike. */
function standIns(files: readonly TextFile[]): (id: string) => string {
  const numbers = new Map<string, number>();
  const isTaken = (pattern: RegExp): boolean => files.some(({ path, text }) => pattern.test(`${path} ${text}`));
  let word = "item";
  while (isTaken(new RegExp(`${word}[-_]?0\\d`, "i"))) word += "x";
  return (id) => {
    const number = numbers.get(keyOf(id)) ?? numbers.size + 1;
    numbers.set(keyOf(id), number);
    const capitalized = word.charAt(0).toUpperCase() + word.slice(1);
    const cased = /^[a-z]/.test(id) ? word : /^[A-Z]{2}/.test(id) ? word.toUpperCase() : capitalized;
    const separator = /\W/.test(id) ? "-" : /^[a-z]+_/i.test(id) ? "_" : "";
    return `${cased}${separator}0${number}`;
  };
}

/** The ids in the names of files, packages, targets and features; and the keys of those that cargo downloads by. */
function idsInNames(files: readonly TextFile[]): Readonly<{ local: Set<string>; remote: Set<string> }> {
  const idsIn = (value: unknown): string[] => JSON.stringify(value).match(ADVISORY_ID) ?? [];
  const found = readManifests(new Map(files.map(({ path, content }) => [path, content])));
  const manifests = [...found.values()].map(tableOf);
  const named = manifests.map((manifest) => ({ ...manifest, package: tableOf(manifest.package).name }));
  const downloads = manifests.flatMap((manifest) => [
    ...[manifest, tableOf(manifest.workspace)]
      .flatMap(dependenciesOf)
      .filter(([, { path, workspace }]) => path === undefined && workspace === undefined),
    ...overridesOf(manifest).filter(({ path }) => path === undefined),
  ]);
  const paths = files.flatMap(({ path }) => path.match(ADVISORY_ID) ?? []);
  const remote = new Set(idsIn(downloads).map(keyOf));
  return { local: new Set([...paths, ...idsIn(named).filter((id) => !remote.has(keyOf(id)))]), remote };
}

/** The length of a byte string is a part of its type. */
function blankByteStrings(text: string): string {
  if (!namesAdvisory(text)) return text;
  const edits = tokenize(text)
    .filter((token) => token.kind === "string" && token.text.startsWith("b"))
    .map((span) => ({ span, parts: [span.text.replace(ADVISORY_ID, (id) => "x".repeat(id.length))] }));
  return applyEdits(text, edits).text;
}
