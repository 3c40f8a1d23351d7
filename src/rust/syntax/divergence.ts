import type { Node } from "web-tree-sitter";
import type { Crate } from "../crate.ts";
import { divergingFunctions } from "../symbols/declared-names.ts";
import { field, lastNameOf, statementsOf } from "./nodes.ts";

const DIVERGING_MACROS = new Set(["panic", "unreachable", "todo", "unimplemented"]);
const DIVERGING_FUNCTIONS = new Set([
  "abort",
  "exit",
  "handle_alloc_error",
  "panic_any",
  "resume_unwind",
  "unreachable_unchecked",
]);

/** Whether an expression evidently never gives a value. Code put after it would be `unreachable_code`. */
export function diverges(crate: Crate, node: Node | null): boolean {
  const inner = (child: Node | null) => diverges(crate, child);
  switch (node?.type) {
    case "return_expression":
    case "break_expression":
    case "continue_expression":
      return true;
    case "loop_expression":
      return !/\bbreak\b/.test(node.text);
    case "macro_invocation":
      return DIVERGING_MACROS.has(lastNameOf(field(node, "macro")));
    case "call_expression": {
      const name = lastNameOf(field(node, "function"));
      return DIVERGING_FUNCTIONS.has(name) || divergingFunctions(crate).has(name);
    }
    case "block":
      return inner(statementsOf(node).at(-1) ?? null);
    case "if_expression":
      return inner(field(node, "consequence")) && inner(node.childForFieldName("alternative"));
    case "match_expression":
      return field(node, "body").namedChildren.every((arm) => inner(arm.childForFieldName("value")));
    case "else_clause":
    case "expression_statement":
    case "parenthesized_expression":
    case "unsafe_block":
      return inner(node.firstNamedChild);
    default:
      return false;
  }
}
