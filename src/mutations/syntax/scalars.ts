import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Crate, SourceFile } from "../../rust/crate.ts";
import { field, lastNameOf, tailOf } from "../../rust/nodes.ts";
import { letsByItem } from "./sites.ts";

// A scalar is a number or a raw pointer. Every bit pattern of one is valid, and moving it invalidates nothing, so it
// may be moved even in unsound code. There are no types here: a scalar is known by declarations and by names.

const NUMBER = /^(?:[iu](?:8|16|32|64|128|size)|f32|f64)$/;
const SCALAR_FUNCTIONS = new Set(
  "align_of as_mut_ptr as_ptr capacity count len null null_mut size_of size_of_val".split(" "),
);
const SCALAR_METHOD = /^(?:(?:wrapping|saturating)_\w+|add|sub|offset|cast|min|max|pow|next_power_of_two)$/;
const WRAPPER = /\b(?:Option::Some|MaybeUninit::new|ManuallyDrop::(?:new|into_inner))$/;
const BINDERS = ["let_declaration", "parameter", "let_condition", "for_expression", "match_arm", "closure_parameters"];

export function isScalarType(type: Node): boolean {
  return type.type === "pointer_type" || NUMBER.test(type.text);
}

/** Tells of each `let` whether it evidently binds a scalar. */
export function scalarLets(crate: Crate): (statement: Node) => boolean {
  return letsByItem((item) => scalarLetsOf(item, scalarMembers(crate)));
}

function scalarLetsOf(item: Node, members: Names): Set<number> {
  const lets = new Set<number>();
  const variables = new Map<string, boolean>();
  for (const binder of item.descendantsOfType(BINDERS)) {
    const pattern = binder.childForFieldName("pattern") ?? binder;
    const [type, value] = [binder.childForFieldName("type"), binder.childForFieldName("value")];
    const isDeclared = pattern.type === "identifier" && (binder.type === "let_declaration" || type !== null);
    const scalar = isDeclared && (type !== null ? isScalarType(type) : isScalar(value, { variables, members }));
    if (scalar) lets.add(binder.id);
    for (const { text } of pattern.descendantsOfType(["identifier", "shorthand_field_identifier"])) {
      declare(variables, text, scalar);
    }
  }
  return lets;
}

/** For each name, whether all its declarations are scalar. Scopes are not told apart. */
type Names = ReadonlyMap<string, boolean>;

function declare(names: Map<string, boolean>, name: string, scalar: boolean): void {
  names.set(name, scalar && names.get(name) !== false);
}

function isScalar(node: Node | null | undefined, known: Readonly<{ variables: Names; members: Names }>): boolean {
  switch (node?.type) {
    case "integer_literal":
    case "float_literal":
      return true;
    case "identifier":
      return known.variables.get(node.text) ?? known.members.get(node.text) ?? false;
    case "field_expression":
      return known.members.get(`.${lastNameOf(node)}`) ?? false;
    case "type_cast_expression":
      return isScalarType(field(node, "type"));
    case "binary_expression":
      return (
        /^(?:[-+*/%^&|]|<<|>>)$/.test(field(node, "operator").type) &&
        node.namedChildren.every((side) => isScalar(side, known))
      );
    case "unary_expression":
      return node.firstChild?.type !== "*" && isScalar(node.firstNamedChild, known);
    case "parenthesized_expression":
    case "unsafe_block":
      return isScalar(node.firstNamedChild, known);
    case "block":
      return node.namedChildCount === 1 && isScalar(tailOf(node), known);
    case "match_expression":
      return isWrapper(field(node, "value")) && isScalar(field(node, "value"), known);
    case "call_expression":
      return isScalarCall(node, known);
    default:
      return false;
  }
}

function isScalarCall(call: Node, known: Parameters<typeof isScalar>[1]): boolean {
  // The wrapping mutations must not hide a scalar from each other.
  if (isWrapper(call)) return isScalar(field(call, "arguments").firstNamedChild, known);
  const callee = field(call, "function");
  const name = lastNameOf(callee);
  const receiver = callee.type === "field_expression" ? field(callee, "value") : undefined;
  const keepsType = SCALAR_METHOD.test(name) || (name === "unwrap" && receiver !== undefined && isWrapper(receiver));
  return (keepsType && isScalar(receiver, known)) || (known.members.get(`${name}()`) ?? SCALAR_FUNCTIONS.has(name));
}

function isWrapper(node: Node): boolean {
  return node.type === "call_expression" && WRAPPER.test(field(node, "function").text);
}

/** Constants as `NAME`, fields as `.name` and functions as `name()`. */
const scalarMembers = memoByObject((crate: Crate): Names => {
  const members = new Map<string, boolean>();
  for (const [name, scalar] of crate.files.flatMap((file) => membersOf(file))) declare(members, name, scalar);
  return members;
});

const membersOf = memoByObject((file: SourceFile) =>
  file.root
    .descendantsOfType(["const_item", "field_declaration", "function_item", "function_signature_item"])
    .map((node) => {
      const name = node.childForFieldName("name")?.text;
      const type = node.childForFieldName("type") ?? node.childForFieldName("return_type");
      const key = node.type === "const_item" ? `${name}` : node.type === "field_declaration" ? `.${name}` : `${name}()`;
      return [key, type !== null && isScalarType(type)] as const;
    }),
);
