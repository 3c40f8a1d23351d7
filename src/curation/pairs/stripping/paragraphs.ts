import { indentBefore } from "../../../mutate/mutations/shared/lexical.ts";
import type { SourceFile } from "../../../rust/crate.ts";
import { isComment, type Token } from "../../../rust/syntax/tokens.ts";

/** Comment lines up to and with the next empty one. A fenced example is never split. */
export interface Paragraph {
  readonly tokens: Token[];
  /** Without markers or layout, so that re-wrapping does not change it. */
  words: string;
}

/** For each unbroken run of comments of one style, its paragraphs. */
export function commentBlocksOf({ text, tokens }: SourceFile): Paragraph[][] {
  const blocks: Paragraph[][] = [];
  let isFenced = false;
  for (const [at, token] of tokens.entries()) {
    if (!isComment(token)) continue;
    const previous = tokens[at - 1];
    const continues =
      previous !== undefined &&
      markerOf(previous) === markerOf(token) &&
      indentBefore(text, previous.start) !== undefined &&
      !/\n\s*\n/.test(text.slice(previous.end, token.start));
    if (!continues) {
      blocks.push([]);
      isFenced = false;
    }
    const block = blocks.at(-1) ?? [];
    const words = wordsOf(token);
    if (!continues || (!isFenced && words !== "" && wordsOf(previous) === "")) block.push({ tokens: [], words: "" });
    const paragraph = block.at(-1);
    if (paragraph === undefined) continue;
    paragraph.tokens.push(token);
    paragraph.words = `${paragraph.words} ${words}`.trim();
    if (words.startsWith("```")) isFenced = !isFenced;
  }
  return blocks;
}

function markerOf(token: Token): string {
  return isComment(token) ? token.text.slice(0, token.kind === "doc-comment" ? 3 : 2) : "";
}

export function wordsOf(token: Token): string {
  return token.text.slice(markerOf(token).length).replace(/\s+/g, " ").trim();
}
