import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../../../rust/crate.ts";
import { innerAttributesOf } from "../../../rust/syntax/attributes.ts";
import { findEditable } from "../../../rust/syntax/editable.ts";
import { spanOf } from "../../../rust/syntax/nodes.ts";
import { indexFrom, isComment, type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import type { Edit, Span } from "../../../text/edit.ts";
import type { MutationContext } from "../mutation.ts";

export type Parts = Edit["parts"];

/** Every editable node of these types in the crate. A file without the token `needed` is not even parsed. */
export function* nodesIn({ crate, skip }: MutationContext, types: string | string[], needed?: string) {
  for (const file of crate.files) {
    if (needed !== undefined && !file.code.some(({ text }) => text === needed)) continue;
    for (const span of file.unparsed) skip(file.path, span, "the parser cannot read this item");
    for (const node of findEditable(file, types)) yield { file, node };
  }
}

export function replace(file: SourceFile, span: Span, parts: Parts): Edit {
  return { file: file.path, span, parts };
}

export function insert(file: SourceFile, offset: number, parts: Parts): Edit {
  return replace(file, { start: offset, end: offset }, parts);
}

/** Deletes `span` with the whitespace before it, unless that whitespace ends a comment. */
export function remove(file: SourceFile, span: Span): Edit {
  const before = file.tokens[indexFrom(file.tokens, span.start) - 1];
  const start = before === undefined || isComment(before) ? span.start : Math.min(before.end, span.start);
  return replace(file, { start, end: span.end }, []);
}

export function between(start: number, end: number): Span {
  return { start, end };
}

/** `node` in parentheses. A second pair would trip the `unused_parens` lint. */
export function parenthesised(node: Node): Parts {
  return node.type === "parenthesized_expression" ? [spanOf(node)] : ["(", spanOf(node), ")"];
}

/** The text from `start` to `end` if it holds a comment, which must survive; otherwise `plain`. */
export function commentsOr(plain: string, file: SourceFile, start: number, end: number): string | Span {
  return tokensIn(file.tokens, { start, end }).length > 0 ? { start, end } : plain;
}

export function tokenBefore(file: SourceFile, offset: number): Token | undefined {
  return file.code[indexFrom(file.code, offset) - 1];
}

export function tokenAfter(file: SourceFile, offset: number): Token | undefined {
  return file.code[indexFrom(file.code, offset)];
}

/** The inner attributes of a loop's body also cover its header, which a rewrite moves out of their reach. */
export function hasInnerAttributes(file: SourceFile, body: Node): boolean {
  return innerAttributesOf(file, body).length > 0;
}

/** A loop's body for use in another expression. Inner attributes are allowed there only in a block within a block. */
export function loopBody(file: SourceFile, body: Node): Parts {
  return hasInnerAttributes(file, body) ? ["{ ", spanOf(body), " }"] : [spanOf(body)];
}

/** The `for` or `while` of a loop, which follows any label. */
export function keywordOf(loop: Node): Span {
  return spanOf(loop.child(loop.firstChild?.type === "label" ? 2 : 0) ?? loop);
}
