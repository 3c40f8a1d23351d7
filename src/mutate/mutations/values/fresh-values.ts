import type { Node } from "web-tree-sitter";
import type { Crate } from "../../../rust/crate.ts";
import { field, lastNameOf, parentOf } from "../../../rust/syntax/nodes.ts";
import { typesOf } from "../../../rust/types/infer.ts";
import { declaresMember } from "../../../rust/types/members.ts";
import { segmentsOf } from "../../../rust/types/names.ts";
import { isScalar } from "../../../rust/types/type.ts";

const MAKERS = /^(?:new|with_capacity|default|to_string|to_vec|collect)$/;
const HANDLES = /^(?:Vec|String|Box|Rc|Arc|VecDeque|HashMap|HashSet|BTreeMap|BTreeSet)$/;
const WRAPPER = /\b(?:Option|MaybeUninit|Cell)(?:::<.*>)?::(?:Some|new)$/s;

/**
 * Whether the expression makes its value on the spot, from parts that cannot spoil it. Such a value is valid, and
 * nothing points into it, however unsound the code around it is. A part whose type `isHarmless` may come from anywhere.
 */
export function isFresh(crate: Crate, node: Node | null, isHarmless = isScalar): boolean {
  if (node === null) return false;
  const type = typesOf(crate).of(node);
  if (isHarmless(type) || node.type.endsWith("_literal")) return true;
  const inner = (child: Node | null) => isFresh(crate, child, isHarmless);
  switch (node.type) {
    case "binary_expression":
      return (
        /^[=!<>]=?$/.test(field(node, "operator").type) || (type?.name === "bool" && node.namedChildren.every(inner))
      );
    case "parenthesized_expression":
    case "tuple_expression":
    case "range_expression":
    case "array_expression":
    case "field_initializer_list":
    case "shorthand_field_initializer":
      return node.namedChildren.every(inner);
    case "struct_expression":
      return inner(field(node, "body"));
    case "field_initializer":
      return inner(field(node, "value"));
    case "macro_invocation":
      return type !== undefined;
    case "reference_expression":
      return field(node, "value").type === "identifier" && !mayBeCoerced(node);
    case "match_expression":
      return (
        isWrapper(field(node, "value")) &&
        field(node, "body").text.includes(".assume_init()") &&
        inner(field(node, "value"))
      );
    case "call_expression":
      return isFreshCall(crate, node, type?.name ?? "", inner);
    default:
      return false;
  }
}

/** Where a type is expected, `&boxed` may stand for the pointer inside the box. */
function mayBeCoerced(reference: Node): boolean {
  const user = parentOf(reference);
  return user?.type === "let_declaration" ? user.childForFieldName("type") !== null : user?.type !== "arguments";
}

function isFreshCall(crate: Crate, call: Node, typeName: string, inner: (part: Node | null) => boolean): boolean {
  // The wrapping mutations must not hide a fresh value from each other.
  if (isWrapper(call)) return inner(field(call, "arguments").firstNamedChild);
  const callee = field(call, "function");
  const receiver = callee.childForFieldName("value");
  const name = lastNameOf(callee);
  if (name === "unwrap" && receiver !== null) return isWrapper(receiver) && inner(receiver);
  if (name === "into_inner" && receiver !== null)
    return /::Cell\b.*\.unwrap\(\)$/s.test(receiver.text) && inner(receiver);
  const isStandard = receiver === null ? segmentsOf(callee).at(-2) === typeName : !declaresMember(crate, name);
  if (!isStandard) return false;
  return HANDLES.test(typeName) && (MAKERS.test(name) || callee.text === "String::from");
}

function isWrapper(node: Node): boolean {
  return node.type === "call_expression" && WRAPPER.test(field(node, "function").text);
}
