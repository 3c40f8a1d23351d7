import type { Node } from "web-tree-sitter";
import type { Crate } from "../crate.ts";
import { ancestorsOf, field, hasModifier } from "../syntax/nodes.ts";
import { resolve, segmentsOf } from "./names.ts";
import { type Type, typeNamed } from "./type.ts";

/** The types that generic parameters stand for, by name. */
export type Arguments = ReadonlyMap<string, Type | undefined>;

const NONE: Arguments = new Map();
/** Aliases and constants that are configured out may form a circle. */
const MAX_DEPTH = 12;
const C_NUMBER = /^(?:c_u?(?:char|short|int|long|longlong)|s?size_t)$/;

/** The type that `node` spells, in type or in expression position. */
export function writtenType(crate: Crate, node: Node | null, given = NONE, depth = 0): Type | undefined {
  if (node === null || depth > MAX_DEPTH) return undefined;
  const inner = (child: Node | null) => writtenType(crate, child, given, depth + 1);
  switch (node.type) {
    case "reference_type":
      return typeNamed("&", inner(field(node, "type")));
    case "pointer_type":
      return typeNamed("*", inner(field(node, "type")));
    case "function_type":
      return node.childForFieldName("trait") === null ? typeNamed("fn") : undefined;
    case "unit_type":
    case "tuple_type":
      if (node.childCount === 3) return inner(node.firstNamedChild);
      return typeNamed("tuple", ...node.namedChildren.map(inner));
    case "array_type": {
      const [element, length] = [inner(field(node, "element")), node.childForFieldName("length")];
      return length === null ? typeNamed("slice", element) : arrayOf(element, constantValue(crate, length));
    }
    default:
      return typeAtPath(crate, node, given, depth);
  }
}

export function arrayOf(element: Type | undefined, length: bigint | undefined): Type {
  return { name: "array", args: [element], length: length === undefined ? undefined : Number(length) };
}

function typeAtPath(crate: Crate, node: Node, given: Arguments, depth: number): Type | undefined {
  if (!/identifier$|^generic_type|^primitive_type$/.test(node.type)) return undefined;
  const path = segmentsOf(node);
  if (given.has(path.join())) return given.get(path.join());
  if (path.join() === "Self") return selfType(crate, node, given, depth);
  const args = typeArgumentsOf(node).map((argument) => writtenType(crate, argument, given, depth + 1));
  const { item, standard } = resolve(crate, node, path, "type") ?? {};
  if (standard !== undefined) {
    const name = standard.at(-1) ?? "";
    if (name === "Result" && standard.at(-2) === "io") return typeNamed(name, args[0], typeNamed("Error"));
    return C_NUMBER.test(name) ? typeNamed("{integer}") : typeNamed(name, ...args);
  }
  if (item?.type === "type_item") return writtenType(crate, field(item, "type"), argumentsFor(item, args), depth + 1);
  return item && /^(?:struct|enum|union)_item$/.test(item.type) ? { name: "item", args, item } : undefined;
}

export function selfType(crate: Crate, place: Node, given = NONE, depth = 0): Type | undefined {
  const owner = ancestorsOf(place).find(({ type }) => /^(?:impl|trait|struct|enum|union)_item$/.test(type));
  return owner?.type === "impl_item" ? writtenType(crate, field(owner, "type"), given, depth + 1) : undefined;
}

export function typeArgumentsOf(node: Node): Node[] {
  return (node.childForFieldName("type_arguments")?.namedChildren ?? []).filter(({ type }) => type !== "lifetime");
}

function argumentsFor(item: Node, args: Type["args"]): Arguments {
  const parameters = item.childForFieldName("type_parameters")?.namedChildren ?? [];
  const names = parameters.filter(({ type }) => type === "type_parameter" || type === "const_parameter");
  return new Map(names.map((parameter, index) => [field(parameter, "name").text, args[index]]));
}

/** The fields of a struct or an enum's variant, by name or by position. A field declared under several `cfg`s has an entry for each. */
export function fieldsOf(crate: Crate, { item, args }: Type, variant = item): [string, Type | undefined][] {
  const body = variant?.childForFieldName("body");
  if (!item || !body) return [];
  const typeOf = (node: Node) => writtenType(crate, node, argumentsFor(item, args));
  if (body.type === "ordered_field_declaration_list") {
    // A position depends on the configuration if a field has attributes.
    const prefix = body.namedChildren.some(({ type }) => type === "attribute_item") ? "?" : "";
    return body.childrenForFieldName("type").map((type, index) => [`${prefix}${index}`, typeOf(type)]);
  }
  return body.namedChildren
    .filter(({ type }) => type === "field_declaration")
    .map((declaration) => [field(declaration, "name").text, typeOf(field(declaration, "type"))]);
}

export function resultOf(crate: Crate, fn: Node, given = NONE): Type | undefined {
  if (hasModifier(fn, "async")) return undefined;
  const returned = fn.childForFieldName("return_type");
  return returned === null ? typeNamed("tuple") : writtenType(crate, returned, given);
}

function integerValue(literal: string): bigint | undefined {
  const digits = literal.replace(/[iu](?:\d+|size)$/, "").replaceAll("_", "");
  return /^(?:\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.test(digits) ? BigInt(digits) : undefined;
}

/** The value of simple arithmetic on literals and the crate's constants. `definitionOf` may define further names. */
export function constantValue(
  crate: Crate,
  node: Node | null,
  definitionOf?: (name: Node) => Node | undefined,
  depth = 0,
): bigint | undefined {
  if (node === null || depth > MAX_DEPTH) return undefined;
  const inner = (child: Node | null) => constantValue(crate, child, definitionOf, depth + 1);
  const definition = node.type === "identifier" ? definitionOf?.(node) : undefined;
  if (definition !== undefined) return inner(definition);
  if (node.type === "integer_literal") return integerValue(node.text);
  if (node.type === "parenthesized_expression") return inner(node.firstNamedChild);
  if (node.type === "identifier" || node.type === "scoped_identifier") {
    const item = resolve(crate, node, segmentsOf(node), "value")?.item;
    return item?.type === "const_item" ? inner(item.childForFieldName("value")) : undefined;
  }
  if (node.type !== "binary_expression") return undefined;
  const [left, right] = [inner(field(node, "left")), inner(field(node, "right"))];
  if (left === undefined || right === undefined) return undefined;
  const operator = field(node, "operator").type;
  if (operator === "<<") return right >= 0n && right < 128n ? left << right : undefined;
  return { "+": left + right, "-": left - right, "*": left * right }[operator];
}
