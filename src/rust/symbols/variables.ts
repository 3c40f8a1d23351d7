import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../crate.ts";
import { isEditable } from "../editable.ts";
import { spanOf } from "../nodes.ts";
import { assertionReader } from "./assertions.ts";
import { MacroRules } from "./macro-rules.ts";
import { plainName, type RustSymbol } from "./symbol.ts";
import { type CrateFacts, VariableWalk } from "./variable-walk.ts";

const ITEMS_WITH_VARIABLES = ["function_item", "function_signature_item", "const_item", "static_item"];
const ITEMS_THAT_PATTERNS_NAME = ["const_item", "static_item", "struct_item", "enum_variant"];

/** The parameters and local variables of a file, each with its uses, in lists by the item that holds them. */
export type VariableFinder = (file: SourceFile) => RustSymbol[][];

export function variableFinder(crate: Crate): VariableFinder {
  const facts: CrateFacts = {
    edition: crate.edition,
    macros: new MacroRules(crate),
    readsAssertion: assertionReader(crate),
    constants: new Set(crate.files.flatMap(constantsOf)),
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

function constantsOf({ root }: SourceFile): string[] {
  return root
    .descendantsOfType(ITEMS_THAT_PATTERNS_NAME)
    .filter((item) => item.childForFieldName("body") === null)
    .map((item) => plainName(item.childForFieldName("name")?.text ?? ""));
}
