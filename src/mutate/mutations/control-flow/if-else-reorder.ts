import type { Node } from "web-tree-sitter";
import { field, lastNameOf, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { HIDES_DEAD_CODE, precedesGuard } from "../shared/known-values.ts";
import { between, commentsOr, nodesIn, parenthesised, replace } from "../shared/sites.ts";
import { REORDERS_CAPTURES, swapReordersCaptures } from "./captures.ts";
import { REORDERS_INFERENCE, swapReordersInference } from "./inference-order.ts";

/** Well-known functions whose result has whatever type is asked for. The compiler finds any others. */
const RETURNS_ANY_TYPE = new Set(["default", "gen", "r#gen", "into", "parse", "random", "try_into"]);

export const ifElseReorder: Mutation = {
  name: "mizan-mut-if-else-reorder",
  category: "contamination",
  summary: "Negates the condition of an `if` and swaps its branches.",
  examples: [
    {
      before: "fn f(load: f32, idle: bool) -> u8 { if load < 0.5 || idle { 1 } else { 2 } }",
      after: "fn f(load: f32, idle: bool) -> u8 { if !(load < 0.5 || idle) { 2 } else { 1 } }",
    },
    {
      before: "fn f(a: bool, b: bool) -> u8 { if a { 1 } else if b { 2 } else { 3 } }",
      after: "fn f(a: bool, b: bool) -> u8 { if !(a) { if !(b) { 3 } else { 2 } } else { 1 } }",
    },
  ],
  leavesAlone: [
    "fn f(a: bool) { if a { f(false) } }",
    "fn f(a: Option<u8>) -> u8 { if let Some(x) = a { x } else { 0 } }",
    "fn f(text: &str) -> u8 { if text.parse().unwrap() { 1 } else { 0 } }",
    "fn f(a: String, b: String) -> impl Fn(bool) -> usize { move |c| if c { a.len() } else { b.len() } }",
  ],
  *sites(context) {
    const { crate, skip } = context;
    for (const { file, node } of nodesIn(context, "if_expression", "else")) {
      const otherwise = node.childForFieldName("alternative")?.firstNamedChild;
      if (!otherwise) continue;
      const [condition, body] = [field(node, "condition"), field(node, "consequence")];
      const hazard =
        hazardOf(condition) ??
        (swapReordersCaptures(crate, file, body, otherwise) ? REORDERS_CAPTURES : undefined) ??
        (swapReordersInference(crate, file, body, otherwise) ? REORDERS_INFERENCE : undefined) ??
        (precedesGuard(crate, file, node) ? HIDES_DEAD_CODE : undefined);
      if (hazard !== undefined) {
        skip(file.path, spanOf(condition), hazard);
        continue;
      }
      const { startIndex } = field(node, "alternative");
      const keyword = between(startIndex, startIndex + "else".length);
      const parts = [
        between(node.startIndex, node.startIndex + "if".length),
        commentsOr(" ", file, node.startIndex + "if".length, condition.startIndex),
        "!",
        ...parenthesised(condition),
        between(condition.endIndex, body.startIndex),
        ...(otherwise.type === "block" ? [spanOf(otherwise)] : ["{ ", spanOf(otherwise), " }"]),
        between(body.endIndex, keyword.start),
        // A label on an `else if` belongs to its condition, and must not stay behind with the keyword.
        otherwise.type === "block" ? keyword : "else",
        between(keyword.end, otherwise.startIndex),
        spanOf(body),
      ];
      yield { edits: [replace(file, spanOf(node), parts)] };
    }
  },
};

function hazardOf(condition: Node): string | undefined {
  if (condition.type === "let_condition" || condition.type === "let_chain") {
    return "a condition that binds a pattern has no negation";
  }
  return takesExpectedType(condition) ? "only the `if` tells the compiler that the condition is a `bool`" : undefined;
}

function takesExpectedType(node: Node | null): boolean {
  if (node?.type === "try_expression") return takesExpectedType(node.firstNamedChild);
  const callee = node?.type === "call_expression" ? field(node, "function") : undefined;
  if (callee === undefined || callee.type === "generic_function") return false;
  const name = lastNameOf(callee);
  if (name === "unwrap" || name === "expect") return takesExpectedType(callee.childForFieldName("value"));
  return RETURNS_ANY_TYPE.has(name);
}
