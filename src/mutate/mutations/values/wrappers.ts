import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { isBindingName, isLocalPlace, macroNames } from "../../../rust/symbols/declared-names.ts";
import { field, lastNameOf, spanOf, tailOf } from "../../../rust/syntax/nodes.ts";
import { REORDERS_CAPTURES, swapReordersCaptures } from "../control-flow/captures.ts";
import type { MutationContext } from "../mutation.ts";
import { type Binding, passableBindings } from "./bindings.ts";

/** Standard macros that expand to a call, which extends nothing. */
const CALLING_MACROS = new Set(["vec", "format"]);

/** The bindings whose initialiser can become the argument of a call. */
export function* wrappableBindings(context: MutationContext): Generator<Binding> {
  const { crate, skip } = context;
  for (const binding of passableBindings(context)) {
    const { file, statement, value } = binding;
    if (extendsTemporary(crate, value)) skip(file.path, spanOf(statement), "the `let` may keep a temporary alive");
    else if (reordersCaptures(crate, file, value)) skip(file.path, spanOf(statement), REORDERS_CAPTURES);
    else yield binding;
  }
}

/** `let x = list[index]` uses `index` first, and `f(list[index])` uses `list` first. */
function reordersCaptures(crate: Crate, file: SourceFile, place: Node | null): boolean {
  if (place === null || !/^(?:index|field|unary|parenthesized)_expression$/.test(place.type)) return false;
  const [base = place, index] = place.namedChildren;
  const isSwapped = place.type === "index_expression" && index && swapReordersCaptures(crate, file, base, index);
  return isSwapped || reordersCaptures(crate, file, place.firstNamedChild);
}

/** `::<T>` for `let x: T`, so that the annotation's coercions still reach the initialiser. */
export function turbofishOf({ statement }: Binding): string {
  const type = statement.childForFieldName("type");
  return type === null ? "" : `::<${type.text}>`;
}

/** Whether a `let` with this initialiser may keep a temporary until the end of its block. In a call it would not. */
function extendsTemporary(crate: Crate, node: Node): boolean {
  if (node.type === "reference_expression") return !isLocalPlace(crate, field(node, "value"));
  if (node.type === "macro_invocation") {
    const name = field(node, "macro").text;
    return !CALLING_MACROS.has(name) || macroNames(crate).has(name);
  }
  return extendingOperands(crate, node).some((operand) => operand && extendsTemporary(crate, operand));
}

function extendingOperands(crate: Crate, node: Node): readonly (Node | null | undefined)[] {
  switch (node.type) {
    case "array_expression":
    case "base_field_initializer":
    case "else_clause":
    case "field_initializer_list":
    case "match_block":
    case "parenthesized_expression":
    case "range_expression":
    case "tuple_expression":
    case "unsafe_block":
      return node.namedChildren;
    case "field_initializer":
    case "match_arm":
    case "type_cast_expression":
      return [field(node, "value")];
    case "match_expression":
    case "struct_expression":
      return [field(node, "body")];
    case "if_expression":
      return [field(node, "consequence"), node.childForFieldName("alternative")];
    case "block":
      // With `#[cfg]`, an earlier statement may turn out to be the tail.
      return node.namedChildren.some(({ type }) => type === "attribute_item")
        ? node.namedChildren.map((child) => (child.type === "expression_statement" ? child.firstNamedChild : child))
        : [tailOf(node)];
    case "call_expression":
      return isConstructor(crate, field(node, "function")) ? field(node, "arguments").namedChildren : [];
    default:
      return [];
  }
}

function isConstructor(crate: Crate, callee: Node): boolean {
  return callee.type !== "field_expression" && !isBindingName(crate, lastNameOf(callee));
}
