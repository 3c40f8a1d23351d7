import type { Node, Tree } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Span } from "../../text/edit.ts";

export function spanOf(node: Node): Span {
  return { start: node.startIndex, end: node.endIndex };
}

/** A field that the grammar requires. It is there in any node outside the unparsed regions. */
export function field(node: Node, name: string): Node {
  const child = node.childForFieldName(name);
  if (child === null) throw new Error(`A ${node.type} at offset ${node.startIndex} has no ${name}.`);
  return child;
}

export function childOfType(node: Node, type: string): Node | undefined {
  return node.children.find((child) => child.type === type);
}

export function isField(node: Node, parent: Node, name: string): boolean {
  return parent.childForFieldName(name)?.id === node.id;
}

const parentsByTree = memoByObject((_: Tree) => new Map<number, Node>());

/** Tree-sitter searches from the root for each `.parent`. This remembers every step of the search. */
export function parentOf(node: Node): Node | undefined {
  const parents = parentsByTree(node.tree);
  if (parents.has(node.id)) return parents.get(node.id);
  for (let outer: Node | null = node.tree.rootNode; outer !== null && outer.id !== node.id; ) {
    const inner: Node | null = outer.childWithDescendant(node);
    if (inner !== null && !parents.has(inner.id)) parents.set(inner.id, outer);
    outer = inner;
  }
  return parents.get(node.id);
}

/** From the parent out to the file. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let outer = parentOf(node); outer !== undefined; outer = parentOf(outer)) ancestors.push(outer);
  return ancestors;
}

const NOT_STATEMENTS = new Set(["label", "attribute_item", "inner_attribute_item"]);

/** The statements and the tail of a block, without their attributes. */
export function statementsOf(block: Node): Node[] {
  return block.namedChildren.filter(({ type }) => !NOT_STATEMENTS.has(type));
}

/** The expression that gives a block its value. */
export function tailOf(block: Node): Node | undefined {
  const last = statementsOf(block).at(-1);
  if (last === undefined || last.lastChild?.type === ";") return undefined;
  // The grammar takes a final `if`, `match` or block for a statement.
  if (last.type === "expression_statement") return last.firstNamedChild ?? undefined;
  return last.type.endsWith("_item") || last.type === "macro_definition" ? undefined : last;
}

/** `modifier` is `const`, `async`, `unsafe` or `extern_modifier`. */
export function hasModifier(fn: Node, modifier: string): boolean {
  const modifiers = childOfType(fn, "function_modifiers");
  return modifiers !== undefined && childOfType(modifiers, modifier) !== undefined;
}

const CONST_OWNERS = new Set([
  "const_item",
  "static_item",
  "const_block",
  "enum_variant",
  "array_type",
  "type_arguments",
  "const_parameter",
]);

/** Whether the compiler may have to evaluate `node`. */
export function inConstContext(node: Node): boolean {
  let inner = node;
  for (const outer of ancestorsOf(node)) {
    if (outer.type === "closure_expression") return false;
    if (outer.type === "function_item") return hasModifier(outer, "const");
    if (CONST_OWNERS.has(outer.type)) return true;
    if (outer.type === "array_expression" && isField(inner, outer, "length")) return true;
    inner = outer;
  }
  return false;
}

/** The name that a path or a callee ends in: `c` for `a::b::c::<T>` and for `a.b.c`. */
export function lastNameOf(path: Node): string {
  const last = path.childForFieldName("name") ?? path.childForFieldName("field");
  if (last !== null) return last.text;
  return path.type === "generic_function" ? lastNameOf(field(path, "function")) : path.text;
}
