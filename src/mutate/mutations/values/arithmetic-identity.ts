import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { isBindingName } from "../../../rust/symbols/declared-names.ts";
import { ancestorsOf, field, isField, parentOf, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { HIDES_DEAD_CODE, isInForgetfulFunction } from "../shared/known-values.ts";
import { nodesIn, replace, tokenAfter } from "../shared/sites.ts";

/** Parents in which a literal is an operand or a receiver, so that a product needs parentheses. */
const TIGHT_PARENTS = new Set([
  "binary_expression",
  "unary_expression",
  "reference_expression",
  "type_cast_expression",
  "range_expression",
  "field_expression",
]);

/** Parents in which a literal is a whole expression: always (null), or as the field named. */
const LOOSE_PARENTS = new Map<string, string | null>([
  ["arguments", null],
  ["array_expression", null],
  ["tuple_expression", null],
  ["parenthesized_expression", null],
  ["block", null],
  ["expression_statement", null],
  ["return_expression", null],
  ["break_expression", null],
  ["index_expression", null],
  ["assignment_expression", "right"],
  ["compound_assignment_expr", "right"],
  ["array_type", "length"],
  ["closure_expression", "body"],
  ["let_declaration", "value"],
  ["let_condition", "value"],
  ["const_item", "value"],
  ["static_item", "value"],
  ["enum_variant", "value"],
  ["field_initializer", "value"],
  ["match_arm", "value"],
  ["match_expression", "value"],
]);

/** Nodes that hand the type they are expected to have, or a minus sign, on to the expression inside. */
const SEE_THROUGH = new Set(["parenthesized_expression", "unary_expression", "block", "unsafe_block", "const_block"]);

export const arithmeticIdentity: Mutation = {
  name: "arithmetic-identity",
  category: "rust-specific",
  summary: "Multiplies each integer literal by one.",
  examples: [
    {
      before: "fn f(n: i8) -> [i8; 2] { [n / 7, -128] }",
      after: "fn f(n: i8) -> [i8; 2 * 1] { [n / (7 * 1), -128 * 1] }",
    },
    { before: "fn f() -> u32 { 2u32.pow(5) }", after: "fn f() -> u32 { (2u32 * 1).pow(5 * 1) }" },
  ],
  leavesAlone: [
    "fn f(pair: (u8, u8)) -> f32 { match pair.0 { 0 | 2..=9 => 1f32, _ => 2.0 } }",
    "fn f() -> char { 97 as char }",
    "const TEN: i32 = i32::BITS as i32; fn f() -> &'static i32 { &(TEN / 2) }",
  ],
  *sites(context) {
    const { crate, skip } = context;
    for (const { file, node: literal } of nodesIn(context, "integer_literal")) {
      const node = withSign(literal);
      const parent = parentOf(node);
      if (parent === undefined || !isIntegerExpression(file, literal, node, parent)) continue;
      const hazard = isInForgetfulFunction(crate, file, spanOf(node))
        ? HIDES_DEAD_CODE
        : hazardOf(crate, literal, node);
      if (hazard !== undefined) {
        skip(file.path, spanOf(node), hazard);
        continue;
      }
      const parts = TIGHT_PARENTS.has(parent.type) ? ["(", spanOf(node), " * 1)"] : [spanOf(node), " * 1"];
      yield { edits: [replace(file, spanOf(node), parts)] };
    }
  },
};

/** `128i8` is in range only directly under its minus sign. */
function withSign(literal: Node): Node {
  const parent = parentOf(literal);
  return parent !== undefined && isNegation(parent) ? parent : literal;
}

function isNegation(node: Node): boolean {
  return node.type === "unary_expression" && node.firstChild?.type === "-";
}

function isIntegerExpression(file: SourceFile, literal: Node, node: Node, parent: Node): boolean {
  // The grammar takes `1f32` for an integer.
  if (tokenAfter(file, literal.startIndex)?.kind !== "integer") return false;
  if (parent.type === "field_expression") return isField(node, parent, "value");
  const role = LOOSE_PARENTS.get(parent.type);
  return TIGHT_PARENTS.has(parent.type) || role === null || (role !== undefined && isField(node, parent, role));
}

function hazardOf(crate: Crate, literal: Node, node: Node): string | undefined {
  let outermost = node;
  for (const outer of ancestorsOf(node)) {
    if (isNegation(outer)) return "the literal may be in range only directly under its minus sign";
    if (!SEE_THROUGH.has(outer.type) && !isBlockStatement(outer)) break;
    outermost = outer;
  }
  const user = parentOf(outermost);
  if (user?.type === "type_cast_expression" && !/[iu](?:\d+|size)$/.test(literal.text)) {
    return "the cast gives the literal its type";
  }
  if (user !== undefined && mayBePromoted(crate, user)) return "only a literal lets this be promoted to a constant";
  return undefined;
}

/** The grammar wraps a block that ends another block. */
function isBlockStatement(node: Node): boolean {
  return node.type === "expression_statement" && node.lastChild?.type !== ";";
}

/** A borrow of a division or an indexing lives for ever only if the compiler can see that it cannot fail. */
function mayBePromoted(crate: Crate, operation: Node): boolean {
  const isDivision = operation.type === "binary_expression" && /^[/%]$/.test(field(operation, "operator").type);
  if (!isDivision && operation.type !== "index_expression") return false;
  const readsVariable = operation.namedChildren.some((operand) => startsWithVariable(crate, operand));
  return !readsVariable && mayBeBorrowed(operation);
}

function startsWithVariable(crate: Crate, operand: Node): boolean {
  let first: Node | null = operand;
  while (first?.type.endsWith("_expression") && first.type !== "call_expression") first = first.firstNamedChild;
  if (first?.type === "call_expression") return startsWithReceiver(crate, field(first, "function"));
  return first?.type === "self" || (first?.type === "identifier" && isBindingName(crate, first.text));
}

function startsWithReceiver(crate: Crate, callee: Node): boolean {
  return callee.type === "field_expression" && startsWithVariable(crate, callee);
}

/** By `&`, as the receiver of a method, or by a `ref` pattern. */
function mayBeBorrowed(node: Node): boolean {
  for (const outer of ancestorsOf(node)) {
    if (["reference_expression", "field_expression", "match_expression", "let_condition"].includes(outer.type))
      return true;
    if (outer.type === "let_declaration") return field(outer, "pattern").type !== "identifier";
    if (outer.type.endsWith("_item")) return false;
  }
  return false;
}
