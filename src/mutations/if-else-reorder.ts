import { field, spanOf } from "../rust/nodes.ts";
import type { Mutation } from "./mutation.ts";
import { between, commentsOr, nodesIn, parenthesised, replace } from "./syntax/sites.ts";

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
  ],
  *sites({ crate, skip }) {
    for (const { file, node } of nodesIn(crate, "if_expression", "else")) {
      const otherwise = node.childForFieldName("alternative")?.firstNamedChild;
      if (!otherwise) continue;
      const [condition, body] = [field(node, "condition"), field(node, "consequence")];
      if (condition.type === "let_condition" || condition.type === "let_chain") {
        skip(file.path, spanOf(condition), "a condition that binds a pattern has no negation");
        continue;
      }
      const parts = [
        between(node.startIndex, node.startIndex + "if".length),
        commentsOr(" ", file, node.startIndex + "if".length, condition.startIndex),
        "!",
        ...parenthesised(condition),
        between(condition.endIndex, body.startIndex),
        ...(otherwise.type === "block" ? [spanOf(otherwise)] : ["{ ", spanOf(otherwise), " }"]),
        between(body.endIndex, otherwise.startIndex),
        spanOf(body),
      ];
      yield { edits: [replace(file, spanOf(node), parts)] };
    }
  },
};
