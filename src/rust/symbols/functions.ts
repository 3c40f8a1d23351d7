import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../crate.ts";
import { type Attribute, attributesOf } from "../syntax/attributes.ts";
import { isEditable } from "../syntax/editable.ts";
import { childOfType, field, parentOf, spanOf } from "../syntax/nodes.ts";
import { indexFrom } from "../syntax/tokens.ts";
import { plainName } from "./symbol.ts";

export interface FunctionDefinition {
  readonly file: SourceFile;
  readonly node: Node;
  readonly name: string;
  /** The index of its name in `file.code`. */
  readonly index: number;
  /** The name of the type whose `impl` holds it. */
  readonly owner: string | undefined;
  /** Names its scope. Two functions with one name and one home must be alternatives under `cfg`. */
  readonly home: string;
  readonly takesSelf: boolean;
  readonly isPublic: boolean;
  readonly attributes: readonly Attribute[];
  /** Why it keeps its name, whatever its uses are. */
  readonly obstacle: string | undefined;
}

const FIXED_BY_ATTRIBUTE: readonly (readonly [RegExp, string])[] = [
  [/(?:^|::|_)(?:test|bench|quickcheck)$/, "tests keep their names"],
  [/^(?:no_mangle|export_name)$/, "its name is a symbol for the linker"],
  [/^proc_macro/, "it defines a procedural macro"],
];

/** Every function and method of the file that lies outside macros and that the parser could read. */
export function functionsOf(file: SourceFile): FunctionDefinition[] {
  return file.root
    .descendantsOfType(["function_item", "function_signature_item"])
    .filter((node) => !file.unparsed.some(({ start, end }) => start < node.endIndex && node.startIndex < end))
    .map((node) => describe(file, node));
}

function describe(file: SourceFile, node: Node): FunctionDefinition {
  const identifier = field(node, "name");
  const name = plainName(identifier.text);
  const list = parentOf(node);
  const holder = list?.type === "declaration_list" ? parentOf(list) : undefined;
  const owner = holder?.type === "impl_item" ? typeName(field(holder, "type")) : undefined;
  const attributes = attributesOf(file, node);
  const receiver = field(node, "parameters").namedChildren.find(({ type }) => type !== "attribute_item");
  return {
    file,
    node,
    name,
    index: indexFrom(file.code, identifier.startIndex),
    owner,
    home: owner ?? `${file.path}:${list?.startIndex}:${list?.type}`,
    takesSelf: receiver?.type === "self_parameter" || receiver?.childForFieldName("pattern")?.type === "self",
    isPublic: childOfType(node, "visibility_modifier")?.text === "pub",
    attributes,
    obstacle: obstacleOfPlace(holder) ?? obstacleOfHeader(file, node, name, attributes),
  };
}

function obstacleOfPlace(holder: Node | undefined): string | undefined {
  if (holder?.type === "foreign_mod_item") return "its name is a symbol for the linker";
  const isOfTrait = holder?.type === "trait_item" || holder?.childForFieldName("trait");
  return isOfTrait ? "it is a method of a trait" : undefined;
}

function obstacleOfHeader(file: SourceFile, node: Node, name: string, attributes: Attribute[]): string | undefined {
  if (name === "main") return "it is an entry point";
  const fixed = FIXED_BY_ATTRIBUTE.find(([pattern]) => attributes.some((attribute) => pattern.test(attribute.name)));
  if (fixed !== undefined) return fixed[1];
  if (!isEditable(file, spanOf(node))) return "it is the input of an attribute macro";
  if (node.type === "function_signature_item") return "it has no body";
  const isSometimesDeprecated = attributes.some(({ name, conditional }) => name === "deprecated" && conditional);
  return isSometimesDeprecated ? "it is deprecated under a condition, which hides its uses" : undefined;
}

function typeName(type: Node): string {
  const inner = type.childForFieldName("type") ?? type.childForFieldName("name") ?? type.childForFieldName("trait");
  return inner === null ? type.text : typeName(inner);
}
