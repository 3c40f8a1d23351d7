import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { isLocalPlace } from "../../../rust/symbols/declared-names.ts";
import { attributesOf } from "../../../rust/syntax/attributes.ts";
import { diverges } from "../../../rust/syntax/divergence.ts";
import { field, spanOf, tailOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { nodesIn, replace } from "../shared/sites.ts";

export const explicitReturn: Mutation = {
  name: "explicit-return",
  category: "rust-specific",
  summary: "Writes `return` before the tail expression of each function.",
  examples: [
    { before: "fn f(n: u8) -> Option<u8> { Some(n) }", after: "fn f(n: u8) -> Option<u8> { return Some(n); }" },
    {
      before: "fn f(text: &str) -> usize { text.to_lowercase().len() }",
      after: "fn f(text: &str) -> usize { return text.to_lowercase().len() }",
    },
  ],
  leavesAlone: [
    "fn f() -> u8 { todo!() }",
    "fn f() -> u8 { #[cfg(test)] { 1 } #[cfg(not(test))] { 2 } }",
    "fn f() { for _ in 0..2 {} }",
  ],
  *sites(context) {
    const { crate, skip } = context;
    for (const { file, node } of nodesIn(context, "function_item", "fn")) {
      const tail = tailOf(field(node, "body"));
      const returnType = node.childForFieldName("return_type");
      // Without a return type, a final loop or `if` is read as a statement, not as a value.
      if (tail === undefined || (returnType === null && tail.lastChild?.text.endsWith("}"))) continue;
      const hazard =
        returnType?.type === "never_type" ? "the function never returns" : hazardOf(crate, file, node, tail);
      if (hazard !== undefined) {
        skip(file.path, spanOf(tail), hazard);
        continue;
      }
      // Before 2024 a tail's temporaries outlive the locals, and a semicolon would drop them first.
      const end = crate.edition >= 2024 || leavesNoTemporary(crate, tail) ? ";" : "";
      yield { edits: [replace(file, spanOf(tail), ["return ", spanOf(tail), end])] };
    }
  },
};

function hazardOf(crate: Crate, file: SourceFile, fn: Node, tail: Node): string | undefined {
  if (attributesOf(file, fn).some(({ name }) => name === "naked")) return "the function is naked";
  if (attributesOf(file, tail).length > 0) return "the tail has attributes";
  if (tail.type === "macro_invocation" && tail.text.endsWith("}")) return "a macro in braces may expand to statements";
  return diverges(crate, tail) ? "the tail gives no value" : undefined;
}

function leavesNoTemporary(crate: Crate, node: Node): boolean {
  const isOperand = (operand: Node) => operand.type.endsWith("_literal") || isLocalPlace(crate, operand);
  if (node.type === "binary_expression") return node.namedChildren.every(isOperand);
  if (node.type !== "call_expression") return isOperand(node);
  const callee = field(node, "function");
  const isNamed = callee.type === "identifier" || callee.type === "scoped_identifier" || isLocalPlace(crate, callee);
  return isNamed && field(node, "arguments").namedChildren.every(isOperand);
}
