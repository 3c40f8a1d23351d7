import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../../../rust/crate.ts";
import { attributesOf } from "../../../rust/syntax/attributes.ts";
import { isEditable } from "../../../rust/syntax/editable.ts";
import { parentOf, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Span } from "../../../text/edit.ts";
import type { MutationContext } from "../mutation.ts";
import { between, nodesIn, tokenAfter } from "../shared/sites.ts";

interface GenericItem {
  readonly file: SourceFile;
  readonly item: Node;
  /** Its type and lifetime parameters, but for those with attributes, which may be configured out. */
  readonly parameters: readonly Node[];
}

/** The editable items that declare generic parameters. A `for<'a>` is not an item. */
export function* genericItems(context: MutationContext): Generator<GenericItem> {
  for (const { file, node } of nodesIn(context, "type_parameters", "<")) {
    const item = parentOf(node);
    if (item === undefined || !isItem(item) || !isEditable(file, spanOf(item))) continue;
    const parameters = node.namedChildren.filter(
      (child) => /^(?:type|lifetime)_parameter$/.test(child.type) && attributesOf(file, child).length === 0,
    );
    yield { file, item, parameters };
  }
}

export function isItem({ type }: Node): boolean {
  return type.endsWith("_item") || type === "associated_type";
}

/** The compiler ignores the bounds of a type alias outside an `impl` or a trait, and warns of them. */
export function isFreeAlias(item: Node): boolean {
  return item.type === "type_item" && !["impl_item", "trait_item"].includes(ownerOf(item)?.type ?? "");
}

/** The `impl`, trait, module or function whose body holds `item`. */
export function ownerOf(item: Node): Node | undefined {
  return parentOf(parentOf(item) ?? item);
}

/** A `trait_bounds` node without its colon. */
export function boundsSpan(bounds: Node): Span {
  return between((bounds.firstNamedChild ?? bounds).startIndex, bounds.endIndex);
}

/** After `Fn() -> &dyn A` no further bound can follow: the `+` would be ambiguous. */
export function endsInDyn(bounds: Node | null): boolean {
  return bounds?.descendantsOfType("dynamic_type").some(({ endIndex }) => endIndex === bounds.endIndex) ?? false;
}

/** `end`, or the end of the token after it if that is `text`. The tree does not show a `+` that ends a list. */
export function endPast(file: SourceFile, end: number, text: string): number {
  const next = tokenAfter(file, end);
  return next?.text === text ? next.end : end;
}
