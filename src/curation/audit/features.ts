import { dependenciesOf, tableOf } from "../../cargo/manifest.ts";
import { type CrateCode, textOf } from "../../dataset/labels/crate-code.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import type { SourceFile } from "../../rust/crate.ts";
import { isComment } from "../../rust/syntax/tokens.ts";
import { quoted } from "./finding.ts";

/** How each kind of feature reads in a message, and the family in which it is reported. */
const KINDS = {
  nameStart: ["package name", "the package name starts with"],
  nameEnd: ["package name", "the package name ends with"],
  nameWord: ["package name", "the package name has the word"],
  version: ["version", "the package version starts with"],
  dependency: ["manifest", "there is a dependency"],
  manifestWord: ["manifest", "Cargo.toml has the word"],
  path: ["file", "there is a file or folder"],
  otherWord: ["file", "a file that is not Rust has the word"],
  token: ["token", "the code has the token"],
  identifierStart: ["token", "an identifier starts with"],
  identifierEnd: ["token", "an identifier ends with"],
  commentWord: ["comment", "a comment has the word"],
  cue: ["cue", "a cue was inserted by"],
  layout: ["layout", "the crate has"],
} as const;

type Kind = keyof typeof KINDS;
export type Family = (typeof KINDS)[Kind][0];

/** Something that a sample has or lacks, and that a glance or a `grep` would show. */
export type Feature = `${Kind} ${string}`;

const LONGEST_VALUE = 40;

export function familyOf(feature: Feature): Family {
  return KINDS[kindOf(feature)][0];
}

export function describeFeature(feature: Feature): string {
  const [kind, value] = [kindOf(feature), feature.slice(feature.indexOf(" ") + 1)];
  return `${KINDS[kind][1]} ${kind === "layout" ? value : quoted(value)}`;
}

/** `cueMutations` are those that left a cue in the crate. */
export function featuresOf(
  entries: readonly SourceEntry[],
  code: CrateCode,
  cueMutations: readonly string[],
): Set<Feature> {
  const features = new Set<Feature>();
  const add: Add = (kind, values) => {
    for (const value of values) features.add(`${kind} ${value.slice(0, LONGEST_VALUE)}`);
  };
  addManifest(add, code);
  addCode(add, code.files);
  addLayout(add, entries, code.files);
  add("cue", cueMutations);
  for (const entry of entries) {
    add("path", entry.path.split("/"));
    if (entry.path.endsWith(".rs") || entry.content.includes(0)) continue;
    // The name and the version are features of their own, and need not be reported twice.
    const text = textOf(entry).replace(/^\s*(name|version)\s*=.*$/gm, "");
    add(entry.path === "Cargo.toml" ? "manifestWord" : "otherWord", new Set(wordsOf(text)));
  }
  return features;
}

type Add = (kind: Kind, values: Iterable<string>) => void;

function addManifest(add: Add, { manifest, packageName, libraryName }: CrateCode): void {
  for (const name of new Set([packageName, libraryName.replaceAll("_", "-")])) {
    const lengths = Array.from(name.slice(0, LONGEST_VALUE), (_, index) => index + 1);
    add(
      "nameStart",
      lengths.map((length) => name.slice(0, length)),
    );
    add(
      "nameEnd",
      lengths.map((length) => name.slice(-length)),
    );
    add("nameWord", name.split(/[-_]/));
  }
  const { version } = tableOf(manifest.package);
  const parts = typeof version === "string" ? version.split(".") : [];
  add(
    "version",
    parts.map((_, index) => parts.slice(0, index + 1).join(".")),
  );
  add(
    "dependency",
    dependenciesOf(manifest).map(([name]) => name),
  );
}

function addCode(add: Add, files: readonly SourceFile[]): void {
  const [tokens, comments] = [new Set<string>(), new Set<string>()];
  for (const file of files) for (const token of file.tokens) (isComment(token) ? comments : tokens).add(token.text);
  add("token", tokens);
  add("commentWord", new Set([...comments].flatMap(wordsOf)));
  // Generated names differ each time, but keep their ends: `var_1_k3x9`, `safe_fn_2`.
  const shapes = [...tokens]
    .filter((text) => /^\w+_\w+$/.test(text))
    .map((text) => text.replace(/(?<=_)\d+(?=_|$)/g, "#"));
  for (const parts of shapes.map((shape) => shape.split("_"))) {
    add("identifierStart", [`${parts[0]}_`, parts.slice(0, 2).join("_")]);
    add("identifierEnd", [`_${parts.at(-1)}`]);
  }
}

function addLayout(add: Add, entries: readonly SourceEntry[], files: readonly SourceFile[]): void {
  const marks = {
    "a CRLF line ending": /\r\n/,
    "a byte order mark": /^\ufeff/,
    "a tab": /\t/,
    "a space at the end of a line": / \r?\n/,
    "a file without a final newline": /[^\n]$/,
  };
  for (const [mark, pattern] of Object.entries(marks))
    if (files.some(({ text }) => pattern.test(text))) add("layout", [mark]);
  const total = (countOf: (file: SourceFile) => number): number => files.reduce((sum, file) => sum + countOf(file), 0);
  const counts = {
    files: entries.length,
    tokens: total(({ code }) => code.length),
    comments: total(({ tokens, code }) => tokens.length - code.length),
    "uses of unsafe": total(({ code }) => code.filter(({ text }) => text === "unsafe").length),
  };
  for (const [things, count] of Object.entries(counts)) {
    for (let least = 1; least <= count; least *= 2) add("layout", [`${least} or more ${things}`]);
  }
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function kindOf(feature: Feature): Kind {
  return feature.slice(0, feature.indexOf(" ")) as Kind;
}
