import type { Node } from "web-tree-sitter";
import { memoByObject } from "../base/memo.ts";
import type { Crate, SourceFile } from "./crate.ts";
import { field } from "./nodes.ts";
import type { Token } from "./tokens.ts";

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

/** Read from tokens where possible, so that items declared in macros count too. */
const patternNames = namesFrom((file) => {
  const { code } = file;
  const declared = code.filter((_, at) => {
    const keyword = code[at - 1]?.text;
    if (keyword === "const" || keyword === "static") return code[at + 1]?.text === ":";
    return keyword === "struct";
  });
  const variants = code.some(({ text }) => text === "enum") ? file.root.descendantsOfType("enum_variant") : [];
  return [
    ...declared,
    ...aliasesIn(code),
    ...variants.flatMap((variant) => variant.childForFieldName("name") ?? []),
  ].map(({ text }) => text);
});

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
