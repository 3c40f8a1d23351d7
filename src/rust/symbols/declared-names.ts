import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Crate, SourceFile } from "../crate.ts";
import { partnerOf } from "../syntax/brackets.ts";
import { outermostMacros } from "../syntax/macro-input.ts";
import { field } from "../syntax/nodes.ts";
import type { Token } from "../syntax/tokens.ts";

/** Whether `name`, alone in a pattern, is a variable rather than a constant, a unit struct or a variant. */
export function isBindingName(crate: Crate, name: string): boolean {
  return !/^(?:r#)?_*\p{Lu}/u.test(name) && !patternNames(crate).has(name);
}

/** Whether an expression is a variable or a field of one. A constant is not: each use of it makes a temporary. */
export function isLocalPlace(crate: Crate, node: Node): boolean {
  let base = node;
  while (base.type === "field_expression") base = field(base, "value");
  return base.type === "self" || (base.type === "identifier" && isBindingName(crate, base.text));
}

/** The names of the crate's `macro_rules!` macros, and every alias, as an alias may stand for one of them. */
export const macroNames = namesFrom(({ code }) =>
  [...code.filter((_, at) => code[at - 2]?.text === "macro_rules"), ...aliasesIn(code)].map(({ text }) => text),
);

/** Functions that the crate declares with the return type `!`. */
export const divergingFunctions = namesFrom(({ code }) => {
  let latest = "";
  return code.flatMap(({ text }, at) => {
    const next = code[at + 1];
    if (text === "fn" && next?.kind === "identifier") latest = next.text;
    return text === "->" && next?.text === "!" ? [latest] : [];
  });
});

/** Read from tokens, so that items declared in macros count too. */
const patternNames = memoByObject((crate: Crate): ReadonlySet<string> => {
  const declaring = declaringMacros(crate);
  const given = declaring.size === 0 ? [] : crate.files.flatMap(({ code }) => wordsGivenTo(declaring, code));
  return new Set([...writtenPatternNames(crate), ...given]);
});

const writtenPatternNames = namesFrom(({ code }) =>
  [...code.filter((_, at) => isDeclared(code, at, at)), ...aliasesIn(code), ...variantsIn(code)].map(
    ({ text }) => text,
  ),
);

/** Macros that declare a constant or a struct under a name that they are given. */
const declaringMacros = namesFrom(({ code }) =>
  [...outermostMacros(code)].flatMap(({ name, isDefinition, open, close }) => {
    const rules = isDefinition ? code.slice(open, close) : [];
    return rules.some(({ text }, at) => text === "$" && isDeclared(rules, at, at + 1)) ? name : [];
  }),
);

/** Whether the tokens from `first` to `last` are the name in the declaration of a constant, a static or a struct. */
function isDeclared(code: readonly Token[], first: number, last: number): boolean {
  const keyword = code[first - 1]?.text;
  return keyword === "const" || keyword === "static" ? code[last + 1]?.text === ":" : keyword === "struct";
}

function wordsGivenTo(macros: ReadonlySet<string>, code: readonly Token[]): string[] {
  const calls = [...outermostMacros(code)].filter(({ name, isDefinition }) => !isDefinition && macros.has(name));
  return calls.flatMap(({ open }) => wordsDirectlyIn(code, open)).map(({ text }) => text);
}

function variantsIn(code: readonly Token[]): Token[] {
  let inHeader = false;
  return code.flatMap(({ text }, at) => {
    const opensBody = inHeader && text === "{";
    if (text === "enum" || opensBody) inHeader = !opensBody;
    return opensBody ? wordsDirectlyIn(code, at) : [];
  });
}

/** The identifiers in the brackets that open at `open`, without those in further brackets. */
function wordsDirectlyIn(code: readonly Token[], open: number): Token[] {
  const words: Token[] = [];
  for (let at = open + 1, close = partnerOf(code, open); at < close; at = Math.max(at, partnerOf(code, at)) + 1) {
    const token = code[at];
    if (token?.kind === "identifier") words.push(token);
  }
  return words;
}

/** The `new` of each `use old as new`. */
function aliasesIn(code: readonly Token[]): Token[] {
  let inUse = false;
  return code.filter(({ text }, at) => {
    if (text === "use" || text === ";") inUse = text === "use";
    return inUse && code[at - 1]?.text === "as" && text !== "_";
  });
}

function namesFrom(namesIn: (file: SourceFile) => string[]): (crate: Crate) => ReadonlySet<string> {
  const ofFile = memoByObject(namesIn);
  return memoByObject((crate: Crate) => new Set(crate.files.flatMap((file) => ofFile(file))));
}
