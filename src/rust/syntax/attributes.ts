import type { Node } from "web-tree-sitter";
import type { Span } from "../../text/edit.ts";
import type { SourceFile } from "../crate.ts";
import { partnerOf, splitAtCommas } from "./brackets.ts";
import { indexFrom, isComment, type Token } from "./tokens.ts";

/** One attribute. `#[cfg_attr(c, a, b)]` counts as the two conditional attributes `a` and `b`. */
export interface Attribute {
  /** The path, such as `derive` or `rustfmt::skip`. `#[unsafe(no_mangle)]` is named `no_mangle`. */
  readonly name: string;
  /** The tokens inside its brackets, or after its `=`. */
  readonly input: readonly Token[];
  readonly conditional: boolean;
  /** The whole `#[…]`. */
  readonly span: Span;
}

/** The attributes written before a node. An expression shares those of the statement that it starts. */
export function attributesOf(file: SourceFile, node: Node): Attribute[] {
  // A match arm and a field initialiser hold their attributes; other nodes follow them.
  let at = indexFrom(file.code, node.startIndex);
  while (file.code[at]?.text === "#" && file.code[at + 1]?.text === "[") at = partnerOf(file.code, at + 1) + 1;
  return node.type === "source_file" ? [] : attributesBefore(file.code, at);
}

/** The outer attributes that end just before the token at `index`. `code` holds no comments. */
export function attributesBefore(code: readonly Token[], index: number): Attribute[] {
  const groups: Attribute[][] = [];
  for (let close = index - 1; code[close]?.text === "]"; ) {
    const open = partnerOf(code, close);
    if (code[open - 1]?.text !== "#") break;
    groups.push(attributesAt(code, open - 1));
    close = open - 2;
  }
  return groups.reverse().flat();
}

/** The `#![…]` attributes of a block, of an item's body, or with no node of the file. */
export function innerAttributesOf(file: SourceFile, node?: Node): Attribute[] {
  const { code } = file;
  let at = 0;
  if (node !== undefined && node.type !== "source_file") {
    const body = node.type === "block" ? node : node.childForFieldName("body");
    const brace = body?.child(body.firstChild?.type === "label" ? 2 : 0);
    if (brace?.type !== "{") return [];
    at = indexFrom(code, brace.startIndex) + 1;
  }
  const attributes: Attribute[] = [];
  for (; code[at]?.text === "#" && code[at + 1]?.text === "!"; at = partnerOf(code, at + 2) + 1) {
    attributes.push(...attributesAt(code, at));
  }
  return attributes;
}

/** The attributes in the `#[…]` or `#![…]` whose `#` is at `hash`. */
export function attributesAt(code: readonly Token[], hash: number): Attribute[] {
  const open = code[hash + 1]?.text === "!" ? hash + 2 : hash + 1;
  if (code[hash]?.text !== "#" || code[open]?.text !== "[") return [];
  const close = partnerOf(code, open);
  const span = { start: code[hash].start, end: (code[close] ?? code[hash]).end };
  return expand(code.slice(open + 1, close), span, false);
}

function expand(tokens: readonly Token[], span: Span, conditional: boolean): Attribute[] {
  const stop = tokens.findIndex(({ kind, text }) => kind !== "identifier" && text !== "::");
  const path = stop < 0 ? tokens : tokens.slice(0, stop);
  const name = path.map(({ text }) => text).join("");
  const input = tokens.slice(path.length + 1, tokens[stop]?.text === "=" ? undefined : -1);
  if (name === "unsafe") return expand(input, span, conditional);
  if (name !== "cfg_attr") return [{ name, input, conditional, span }];
  return splitAtCommas(input)
    .slice(1)
    .flatMap((entry) => expand(entry, span, true));
}

/** A node with the attributes and doc comments before it. Nothing may be inserted between them. */
export function spanWithAttributes(file: SourceFile, node: Node): Span {
  const { tokens } = file;
  let start = node.startIndex;
  for (let at = indexFrom(tokens, start) - 1; at >= 0; at--) {
    const token = tokens[at];
    if (token?.text === "]") {
      const hash = file.code[partnerOf(file.code, indexFrom(file.code, token.start)) - 1];
      if (hash?.text !== "#") break;
      start = hash.start;
      at = indexFrom(tokens, start);
    } else if (token === undefined || !isComment(token) || isInnerDoc(token)) break;
    else if (token.kind === "doc-comment") start = token.start;
  }
  return { start, end: node.endIndex };
}

export function isInnerDoc({ kind, text }: Token): boolean {
  return kind === "doc-comment" && text[2] === "!";
}
