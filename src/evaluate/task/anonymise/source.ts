import { dependenciesOf, tableOf } from "../../../cargo/manifest.ts";
import { findItems } from "../../../dataset/labels/items.ts";
import { isComment, type Token, tokenize } from "../../../rust/syntax/tokens.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import { crateUses, type NameScope } from "./crate-uses.ts";
import { TARGET_FOLDERS } from "./manifest.ts";
import { identifierOf } from "./manifest-tables.ts";
import { type AnonymisedNames, localDependencies, type NamedPackage, renamedFeatures } from "./names.ts";
import { PROSE } from "./shown-files.ts";
import { applyRules, textRules } from "./text.ts";

interface AnonymisedSource {
  /** With every token on the line where it was. */
  readonly text: string;
  /** The crate names that changed inside the header of an item, as new and old. */
  readonly inHeaders: readonly (readonly [string, string])[];
}

interface SourceRewriter {
  /** `path` is relative to the package. */
  rust(path: string, text: string): AnonymisedSource;
  data(path: string, text: string): string;
}

/** For the files of `owner`. `code` is the text of all its Rust files. */
export function sourceRewriter(names: AnonymisedNames, owner: NamedPackage, code: readonly string[]): SourceRewriter {
  const declares = (pattern: string): boolean => code.some((text) => new RegExp(pattern).test(text));
  const crates = cratesSeenBy(names, owner);
  const scopes = new Map([...crates.keys()].map((old) => [old, scopeOf(old, owner, declares)]));
  const rules = textRules(names, owner, crates, (name) => scopes.get(name)?.isModule ?? false);
  const features = renamedFeatures(names, owner);
  const imported = new Set(localDependencies(names, owner).map(({ target }) => target.name));
  const importsItself = declares(
    String.raw`\bextern\s+crate\s+self\s+as\s+${owner.oldLibraryName.replace(/\W/g, ".")}\b`,
  );
  const keepsAlias = hasCompanion(owner);
  const quickSigns = [...crates.keys(), ...features.keys()];

  const renamesIn = (path: string, tokens: readonly Token[]): Map<Token, string> => {
    const uses = [...scopes].flatMap(([old, scope]) => {
      const name = crates.get(old) ?? old;
      if (!tokens.some(({ text }) => text === old)) return [];
      const isImportable =
        imported.has(name) || (name === owner.name && (importsItself || importsLibrary(owner, path)));
      return crateUses(tokens, old, { ...scope, isImportable }).map((token) => [token, name] as const);
    });
    const conditions = tokens.flatMap((token, index) => {
      const name = tokens[index - 2]?.text === "feature" ? features.get(token.text.slice(1, -1)) : undefined;
      return name === undefined ? [] : [[token, `"${name}"`] as const];
    });
    return new Map([...uses, ...conditions, ...(keepsAlias ? bothAliases(tokens, owner) : [])]);
  };
  const anonymisedToken = (token: Token): string => {
    if (isComment(token)) return applyRules(token.text, rules.comment);
    return token.kind === "string" ? applyRules(token.text, rules.string) : token.text;
  };
  const mayChange = (text: string): boolean =>
    quickSigns.some((sign) => text.includes(sign)) || applyRules(text, [...rules.comment, ...rules.string]) !== text;

  return {
    // Prose that the code includes is a doc comment, with doctests like any other.
    data: (path, text) => applyRules(text, PROSE.test(path) ? rules.comment : rules.data),
    rust(path, text) {
      if (!mayChange(text)) return { text, inHeaders: [] };
      const tokens = tokenize(text);
      const renames = renamesIn(
        path,
        tokens.filter((token) => !isComment(token)),
      );
      const edits = tokens
        .map((token) => ({ span: token, parts: [renames.get(token) ?? anonymisedToken(token)] }))
        .filter(({ span, parts }) => parts[0] !== span.text);
      return { text: applyEdits(text, edits).text, inHeaders: inHeaders(text, renames) };
    },
  };
}

/** The new name for each name by which the package's code may mean a local crate. */
function cratesSeenBy(names: AnonymisedNames, owner: NamedPackage): Map<string, string> {
  // Not only its dependencies: a procedural macro writes paths into the crate that uses it.
  const crates = new Map<string, string>();
  for (const { oldLibraryName, name, isOverride } of names.packages.values()) {
    if (!isOverride) crates.set(oldLibraryName, name);
  }
  if (!owner.isOverride) crates.set(owner.oldLibraryName, owner.name);
  for (const [key, { path }] of dependenciesOf(owner.manifest))
    if (path === undefined) crates.delete(identifierOf(key));
  for (const { key, specification, target } of localDependencies(names, owner)) {
    const goesByKey = specification.package !== undefined || target.fault !== undefined;
    if (!target.isOverride) crates.set(goesByKey ? identifierOf(key) : target.oldLibraryName, target.name);
  }
  return new Map([...crates].filter(([old, name]) => old !== name && /^[\p{XID_Continue}]+$/u.test(old)));
}

/** Whether it takes a crate such as `name-derive` from a registry. That one shows the old name, and may write it in paths. */
function hasCompanion({ manifest, oldLibraryName, isOverride }: NamedPackage): boolean {
  const isCompanion = (key: string): boolean => identifierOf(key).startsWith(`${oldLibraryName}_`);
  return !isOverride && dependenciesOf(manifest).some(([key, { path }]) => path === undefined && isCompanion(key));
}

/** Makes `extern crate self as old` declare the new name and the old. Either may then be unused. */
function bothAliases(tokens: readonly Token[], { oldLibraryName, name }: NamedPackage): [Token, string][] {
  const words = ["extern", "crate", "self", "as", oldLibraryName];
  const start = tokens.findIndex((_, index) => words.every((word, at) => tokens[index + at]?.text === word));
  const [first, last] = [tokens[start], tokens[start + words.length - 1]];
  if (first === undefined || last === undefined) return [];
  const allow = "#[allow(unused_extern_crates)]";
  const hasVisibility = ["pub", ")"].includes(tokens[start - 1]?.text ?? "");
  return [
    [first, hasVisibility ? first.text : `${allow} ${first.text}`],
    [last, `${name}; ${allow} ${words.join(" ")}`],
  ];
}

function scopeOf(
  name: string,
  owner: NamedPackage,
  declares: (pattern: string) => boolean,
): Omit<NameScope, "isImportable"> {
  return {
    isModule: declares(String.raw`\bmod\s+${name}\s*[;{]`),
    isReexported: declares(String.raw`\b(extern\s+crate|use)\s+(::)?${name}\s*;`),
    ownName: owner.oldLibraryName,
  };
}

/** Whether the file belongs to a program, test, example or benchmark, and not to the library. */
function importsLibrary({ manifest }: NamedPackage, path: string): boolean {
  const declared = Object.keys(TARGET_FOLDERS).flatMap((kind) => [manifest[kind]].flat());
  return (
    path === "src/main.rs" ||
    Object.values(TARGET_FOLDERS).some((folder) => path.startsWith(`${folder}/`)) ||
    declared.some((target) => String(tableOf(target).path).replace(/^\.\//, "") === path)
  );
}

function inHeaders(text: string, renames: ReadonlyMap<Token, string>): [string, string][] {
  if (renames.size === 0) return [];
  const headers = findItems(text).map(({ header, whereClause }) => ({ ...header, end: (whereClause ?? header).end }));
  return [...renames]
    .filter(([token]) => headers.some(({ start, end }) => start <= token.start && token.end <= end))
    .map(([token, name]) => [name, token.text]);
}
