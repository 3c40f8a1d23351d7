import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../crate.ts";
import { isEditable } from "../syntax/editable.ts";
import { spanOf } from "../syntax/nodes.ts";
import { itemNamesOf } from "./item-names.ts";
import { assertionReader } from "./macros/assertions.ts";
import { MacroRules } from "./macros/macro-rules.ts";
import type { CrateFacts } from "./macros/macro-variables.ts";
import { openersAround } from "./macros/token-context.ts";
import { plainName, type RustSymbol } from "./symbol.ts";
import { VariableWalk } from "./variable-walk.ts";

const ITEMS_WITH_VARIABLES = ["function_item", "function_signature_item", "const_item", "static_item"];

/** The parameters and local variables of a file, each with its uses, in lists by the item that holds them. */
type VariableFinder = (file: SourceFile) => RustSymbol[][];

export function variableFinder(crate: Crate): VariableFinder {
  const macros = new MacroRules(crate);
  const facts: CrateFacts = {
    edition: crate.edition,
    macros,
    readsAssertion: assertionReader(crate, macros),
    constants: new Set(crate.files.flatMap(constantsOf)),
    mayBeItem: (name) => itemNamesOf(crate).mayBeValue(name),
  };
  return (file) => file.root.descendantsOfType(ITEMS_WITH_VARIABLES).map((item) => variablesOf(item, file, facts));
}

function variablesOf(item: Node, file: SourceFile, facts: CrateFacts): RustSymbol[] {
  const span = spanOf(item);
  if (file.unparsed.some(({ start, end }) => start < span.end && span.start < end)) return [];
  const variables = new VariableWalk(file, facts).ofItem(item);
  if (isEditable(file, span)) return variables;
  return variables.map((variable) => ({ ...variable, obstacle: "its function is the input of an attribute macro" }));
}

/** Constants, statics, unit structs and enum variants, in macros too. */
function constantsOf(file: SourceFile): string[] {
  const textAt = (index: number): string => file.code[index]?.text ?? "";
  const isConstant = (at: number): boolean => {
    const [before, after] = [textAt(at - 1), textAt(at + 1)];
    if (after === ":") return before === "const" || before === "static" || textAt(at - 2) === "static";
    if (after === ";") return before === "struct";
    if (before !== "{" && before !== "," && before !== "]") return false;
    const [open = 0] = openersAround(file, at);
    return textAt(open - 2) === "enum" && after !== "(" && after !== "{";
  };
  return file.code.filter(({ kind }, at) => kind === "identifier" && isConstant(at)).map(({ text }) => plainName(text));
}
