import { groupBy } from "../../../../base/collections.ts";
import { memoByObject } from "../../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../../rust/crate.ts";
import type { Gate } from "../../../../rust/symbols/gates.ts";
import { importsAt, itemNamesOf } from "../../../../rust/symbols/item-names.ts";
import { openersAround } from "../../../../rust/symbols/macros/token-context.ts";
import { plainName } from "../../../../rust/symbols/symbol.ts";
import { partnerOf } from "../../../../rust/syntax/brackets.ts";
import type { Token } from "../../../../rust/syntax/tokens.ts";

/** Something that is declared under `cfg`, with the types, modules and functions that it stands for there. */
export interface Declaration {
  /** A `value` is a constant, a static or a struct. Each can be called, as a function of its name could. */
  readonly kind: "import" | "alias" | "variable" | "value" | "other";
  readonly name: string;
  readonly targets: readonly string[];
  readonly file: SourceFile;
  readonly gate: Gate;
}

type Declared = Pick<Declaration, "kind" | "name" | "targets">;

const BEFORE_FN = new Set(["const", "async", "unsafe", "extern", "default"]);
const NO_BINDING_BEFORE = new Set(["(", "{", "::", "!", "."]);

export function declarationsUnder(file: SourceFile, gate: Gate): Declaration[] {
  return declared(file, gate).map((declaration) => ({ ...declaration, file, gate }));
}

/**
 * The types and modules for which another configuration puts in something else, as in `#[cfg(a)] type T = A;` beside
 * `#[cfg(not(a))] type T = B;`. Each comes with the declarations that choose it.
 */
export function switchedNames(crate: Crate, declarations: readonly Declaration[]): Map<string, Declaration[]> {
  const named = declarations.filter(({ name }) => name !== "*" && name !== "_");
  const siblings = groupBy(named, ({ file, gate, name }) => `${file.path} ${scopeOf(file, gate)} ${name}`);
  const switched = new Map<string, Declaration[]>();
  for (const rivals of siblings.values()) {
    for (const declaration of rivals) {
      if (rivals.length === 1 && !mayHide(crate, declaration)) continue;
      // Two imports of one name from different places name different things.
      const isShared = (target: string): boolean =>
        rivals.length > 1 &&
        rivals.every(({ kind, targets }) => kind !== "import" && targets.includes(target)) &&
        !itemNamesOf(crate).hasRivalType(target);
      const targets = new Set(declaration.targets.filter((target) => !isShared(target)));
      for (const target of targets) for (const next of meaningsOf(crate).get(target) ?? []) targets.add(next);
      for (const target of targets) switched.set(target, [...(switched.get(target) ?? []), declaration]);
    }
  }
  return switched;
}

/** The branches of a macro such as `cfg_if!` are one scope with the code around the call. */
function scopeOf(file: SourceFile, { first }: Gate): number {
  const openers = [...openersAround(file, first)];
  const call = openers.findIndex((open) => file.code[open - 1]?.text === "!");
  return openers[call === 0 || call === 1 ? call + 1 : 0] ?? -1;
}

/** Whether the name of a lone declaration means something even where that is configured out. */
function mayHide(crate: Crate, { kind, name, file: { code }, gate }: Declaration): boolean {
  if (kind !== "variable") return (kind === "import" || kind === "alias") && itemNamesOf(crate).hasRivalType(name);
  const header = code.findLastIndex(({ text }, at) => at < gate.first && text === "fn");
  return code[gate.first]?.text === "let" && code.slice(header, gate.first).some(({ text }) => text === name);
}

/** What an alias stands for, and what a function returns, if nothing else has its name. */
const meaningsOf = memoByObject((crate: Crate): ReadonlyMap<string, readonly string[]> => {
  const meanings = new Map<string, readonly string[]>();
  const add = (name: string, targets: readonly string[]) => meanings.set(name, meanings.has(name) ? [] : targets);
  for (const { code } of crate.files) {
    for (const [at, { text }] of code.entries()) {
      if (text !== "fn" && text !== "type") continue;
      const header = headerAt(code, at);
      const arrow = header.findLastIndex((token) => token.text === (text === "fn" ? "->" : "="));
      if (arrow >= 0) add(plainName(header[1]?.text ?? ""), wordsIn(header.slice(arrow)));
    }
  }
  for (const { name, target } of itemNamesOf(crate).imports) if (name !== target) meanings.set(name, [target]);
  return meanings;
});

function declared(file: SourceFile, { first, end }: Gate): Declared[] {
  const { code } = file;
  const tokens = first < 0 ? [] : code.slice(first, end);
  const start = tokens.findIndex(({ kind, text }) => kind !== "string" && !BEFORE_FN.has(text));
  const [keyword = "", name = ""] = tokens.slice(start, start + 2).map(({ text }) => plainName(text));
  if (tokens[0]?.text === "const" && name === ":") return [{ kind: "value", name: keyword, targets: wordsIn(tokens) }];
  switch (keyword) {
    case "use":
      return importsAt(code, first).map(({ name, target }) => ({ kind: "import", name, targets: [target] }));
    case "type":
      return [{ kind: "alias", name, targets: wordsIn(tokens.slice(2)) }];
    case "fn":
      return [{ kind: "other", name, targets: wordsIn(headerAt(code, first + start).slice(2)) }];
    case "static":
    case "struct":
      return [{ kind: "value", name: wordsIn(tokens)[1] ?? "", targets: wordsIn(tokens).slice(2) }];
    case "union":
    case "macro_rules":
      return [{ kind: "other", name: wordsIn(tokens)[1] ?? "", targets: wordsIn(tokens).slice(2) }];
    case "mod":
    case "enum":
    case "trait":
    case "crate":
      return [{ kind: "other", name, targets: [] }];
    case "impl": {
      const types = tokens.flatMap(({ text }, at) => (text === "type" ? wordsIn(headerAt(tokens, at)) : []));
      return [{ kind: "other", name: wordsIn(headerAt(tokens, 0)).join(" "), targets: types }];
    }
    default:
      return boundBy(file, first, tokens);
  }
}

/** A `let`, a parameter, a field of a struct or of a pattern, or an expression that may be the value of a block. */
function boundBy(file: SourceFile, first: number, tokens: readonly Token[]): Declared[] {
  const isLet = tokens[0]?.text === "let";
  if (!isLet && (tokens.at(-1)?.text === ";" || tokens.some(({ text }) => text === "=>"))) return [];
  const targets = wordsIn(tokens);
  const [open = -1] = openersAround(file, first);
  const isListed = [",", "|", "(", "{"].includes(tokenBefore(file, first)) && tokens[0]?.text !== "{";
  if (!isLet && !isListed) return file.code[open]?.text === "{" ? [{ kind: "other", name: "{}", targets }] : [];
  const stop = tokens.findIndex(({ text }) => text === "=" || text === "|");
  const names = tokens
    .slice(isLet ? 1 : 0, stop < 0 ? undefined : stop)
    .filter(({ kind }, at, pattern) => kind === "identifier" && !NO_BINDING_BEFORE.has(pattern[at + 1]?.text ?? ""))
    .map(({ text }) => plainName(text))
    .filter((name) => !/^(?:\p{Lu}|mut$|ref$|[iuf](?:\d+|size)$|bool$|str$|char$|dyn$|impl$)/u.test(name));
  const variables = names.map((name): Declared => ({ kind: "variable", name, targets }));
  return names.length > 0 || isLet ? variables : [{ kind: "other", name: "{}", targets }];
}

/** The token before the attributes and the visibility. */
function tokenBefore({ code }: SourceFile, first: number): string {
  let at = first - 1;
  if (code[at]?.text === ")") at = partnerOf(code, at) - 1;
  if (code[at]?.text === "pub") at--;
  while (code[at]?.text === "]") at = partnerOf(code, at) - 2;
  return code[at]?.text ?? "";
}

/** From the keyword of an item to its body or `;`. */
function headerAt(code: readonly Token[], keyword: number): Token[] {
  let end = keyword;
  while (end < code.length && !["{", ";", ")", "]", "}"].includes(code[end]?.text ?? ""))
    end = partnerOf(code, end) + 1;
  return code.slice(keyword, end);
}

/** Without the names of fields and methods. */
function wordsIn(tokens: readonly Token[]): string[] {
  return tokens
    .filter(({ kind }, at) => kind === "identifier" && tokens[at - 1]?.text !== "." && tokens[at]?.text !== "mut")
    .map(({ text }) => plainName(text));
}
