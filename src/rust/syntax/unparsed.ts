import type { Node } from "web-tree-sitter";
import type { Span } from "../../text/edit.ts";
import { bracketDepth } from "./brackets.ts";
import { spanOf } from "./nodes.ts";
import { type Token, tokensIn } from "./tokens.ts";

/** The items that hold a syntax error, in order. All of an item is distrusted, as recovery may misread any of it. */
export function unparsedSpans(root: Node, code: readonly Token[]): Span[] {
  if (!root.hasError) return [];
  return root.isError ? [spanOf(root)] : brokenItems(root, code);
}

function brokenItems(list: Node, code: readonly Token[]): Span[] {
  const items = list.children.filter(({ type }) => type !== "{" && type !== "}");
  const broken = items.filter((item) => item.hasError);
  const isWhole = (item: Node) => bracketDepth(tokensIn(code, spanOf(item))) !== undefined;
  // Once recovery has paired brackets wrongly, the items after it may belong anywhere.
  if (!broken.every(isWhole)) return [spanOf(list)];
  return items.flatMap((item, index) => {
    // Stray tokens are often the start or end of the item beside them.
    if (items[index - 1]?.isError || items[index + 1]?.isError) return [spanOf(item)];
    if (!item.hasError) return [];
    const body = item.childForFieldName("body");
    const onlyInBody = item.children.every((child) => !child.hasError || child.id === body?.id);
    return body?.type === "declaration_list" && onlyInBody ? brokenItems(body, code) : [spanOf(item)];
  });
}
