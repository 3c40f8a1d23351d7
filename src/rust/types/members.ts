import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Crate } from "../crate.ts";
import { field, hasModifier, parentOf } from "../syntax/nodes.ts";
import { type Arguments, fieldsOf, resultOf, typeArgumentsOf, writtenType } from "./declared.ts";
import { methodsFromMacros } from "./macro-items.ts";
import { type Call, dereferenced, hasStandardMethod, standardMethod } from "./standard.ts";
import { type Type, typeNamed } from "./type.ts";

/** Methods that a smart pointer has itself, so that a call does not reach what it points to. */
const OF_POINTERS = /^(?:as_ref|as_mut|borrow|borrow_mut|deref|deref_mut|into|try_into|into_iter|to_owned)$/;
const NOT_CLONED = /^(?:&|array|Ref|RefMut|\w+Guard)$/;

export function fieldType(crate: Crate, owner: Type | undefined, name: string): Type | undefined {
  if (owner === undefined) return undefined;
  if (owner.name === "tuple") return owner.args[Number(name)];
  if (owner.name === "Range") return owner.args[0];
  if (owner.item === undefined) return fieldType(crate, dereferenced(owner), name);
  const [only, second] = fieldsOf(crate, owner).filter(([own]) => own === name);
  return second === undefined ? only?.[1] : undefined;
}

export function methodResult(crate: Crate, receiver: Type | undefined, call: Call): Type | undefined {
  const { name } = call;
  const declared = membersOf(crate).get(name) ?? [];
  // A method of one of the crate's traits may be found before the one that the type has itself.
  const rivals = declared.filter(({ owner }) => owner?.type !== "impl_item");
  for (let type = receiver; type !== undefined; type = dereferenced(type)) {
    if (type.item !== undefined) {
      const member = memberOf(crate, type, name);
      if (member === undefined && name === "clone" && derivesClone(type.item)) return type;
      if (member === undefined) break;
      const isHidden = rivals.some((rival) => rival.takesSelf && rival.returns !== member.returns);
      return isHidden ? undefined : typeOfMember(crate, type, name);
    }
    if (name === "clone" && !NOT_CLONED.test(type.name)) return unlessRivalled(type, rivals, type);
    if (name === "clone" && type.name === "array") return type;
    if (hasStandardMethod(type, name)) return unlessRivalled(standardMethod(type, call), rivals, type);
    if (type.name !== "&" && OF_POINTERS.test(name)) return undefined;
  }
  return unlessRivalled(standardMethod(typeNamed("any"), call), declared);
}

export function declaresMember(crate: Crate, name: string): boolean {
  return membersOf(crate).has(name);
}

/** The result of an associated function, or the type of an associated constant, of one of the crate's types. */
export function typeOfMember(crate: Crate, owner: Type, name: string): Type | undefined {
  const { node, owner: block } = memberOf(crate, owner, name) ?? {};
  if (node === undefined || block === undefined) return undefined;
  const given = argumentsOf(block, owner);
  return node.type === "const_item" ? writtenType(crate, field(node, "type"), given) : resultOf(crate, node, given);
}

function unlessRivalled(result: Type | undefined, rivals: readonly Member[], receiver?: Type): Type | undefined {
  const agrees = ({ returns }: Member) =>
    returns === result?.name ||
    (returns === "Self" && result === receiver) ||
    (returns[0] === "*" && result?.name === "*");
  return rivals.every(agrees) ? result : undefined;
}

function memberOf(crate: Crate, { item }: Type, name: string): Member | undefined {
  const found = (membersOf(crate).get(name) ?? []).filter(
    ({ owner }) => owner?.type === "impl_item" && implementedItem(crate, owner) === item?.id,
  );
  return found.every(({ returns }) => returns === found[0]?.returns) ? found[0] : undefined;
}

const implementedItems = memoByObject((_: Crate) => new Map<number, number | undefined>());

function implementedItem(crate: Crate, impl: Node): number | undefined {
  const known = implementedItems(crate);
  if (!known.has(impl.id)) known.set(impl.id, writtenType(crate, field(impl, "type"))?.item?.id);
  return known.get(impl.id);
}

function argumentsOf(impl: Node, { args }: Type): Arguments {
  const parameters = impl.childForFieldName("type_parameters")?.namedChildren ?? [];
  const names = new Set(parameters.map((parameter) => parameter.childForFieldName("name")?.text));
  const written = typeArgumentsOf(field(impl, "type"));
  return new Map(written.flatMap(({ text }, index) => (names.has(text) ? [[text, args[index]] as const] : [])));
}

function derivesClone(item: Node): boolean {
  for (let node = item.previousSibling; node?.type === "attribute_item"; node = node.previousSibling) {
    if (/^#\[derive\(.*\bClone\b/s.test(node.text)) return true;
  }
  return false;
}

/** An item of an `impl` or a trait. One from a macro has no nodes. */
interface Member {
  readonly node?: Node;
  readonly owner?: Node;
  /** The text of its result type. */
  readonly returns: string;
  /** Whether it takes `self` by value. The compiler tries such methods first. */
  readonly takesSelf?: boolean;
}

const membersOf = memoByObject((crate: Crate): ReadonlyMap<string, readonly Member[]> => {
  const members = new Map<string, Member[]>();
  const add = (name: string, member: Member) => (members.get(name) ?? members.set(name, []).get(name))?.push(member);
  for (const { name, returns } of methodsFromMacros(crate)) add(name, { returns });
  for (const { root } of crate.files) {
    for (const node of root.descendantsOfType(["function_item", "function_signature_item", "const_item"])) {
      const owner = parentOf(parentOf(node) ?? node);
      if (owner?.type !== "impl_item" && owner?.type !== "trait_item") continue;
      const result = node.childForFieldName("return_type") ?? node.childForFieldName("type");
      const returns = hasModifier(node, "async") ? "async" : (result?.text ?? "()");
      const takesSelf = /^(?:mut\s+)?self\b/.test(node.childForFieldName("parameters")?.firstNamedChild?.text ?? "");
      add(node.childForFieldName("name")?.text ?? "", { node, owner, returns, takesSelf });
    }
  }
  return members;
});
