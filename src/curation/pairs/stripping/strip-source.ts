import { withoutAdvisoryIds } from "../../../dataset/labels/label-fields.ts";
import { preamblesOf } from "../../../mutate/mutations/comments/preambles.ts";
import { deletion } from "../../../mutate/mutations/shared/lexical.ts";
import type { SourceFile } from "../../../rust/crate.ts";
import type { Attribute } from "../../../rust/syntax/attributes.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import type { Span } from "../../../text/edit.ts";
import { commentBlocksOf, type Paragraph, wordsOf } from "./paragraphs.ts";
import { testItemsOf } from "./strip-tests.ts";

// The labelled lines of the fresh set count lines of this output. Its digests notice any change here.

/** The file without its tests, the attributes that date it, advisory ids, and the comments that `isHint` names. */
export function stripSource(file: SourceFile, isHint: (words: string) => boolean): string {
  const { text } = file;
  const comments = commentBlocksOf(file).flatMap((block) => hintsIn(block, isHint));
  const edits = merged(text, [...testItemsOf(file), ...tellingAttributesOf(file), ...comments])
    .map((span) => deletion(text, span))
    .map((edit) => ({ ...edit, span: withSpareBlankLine(text, edit.span) }));
  return withoutAdvisoryIds(applyEdits(text, edits).text);
}

function hintsIn(block: readonly Paragraph[], isHint: (words: string) => boolean): Span[] {
  const hints = block.filter(({ words }) => words !== "" && isHint(words));
  // A block that lost its end would otherwise stop on an empty line.
  const lastKept = block.findLast((paragraph) => !hints.includes(paragraph));
  const ending = lastKept === block.at(-1) ? [] : (lastKept?.tokens ?? []);
  const emptyEnding = ending.slice(ending.findLastIndex((token) => wordsOf(token) !== "") + 1);
  return [...hints.flatMap(({ tokens }) => tokens), ...emptyEnding];
}

/** Those that name a version, and those that would turn the loss of a doc comment into an error. */
function tellingAttributesOf(file: SourceFile): Span[] {
  const mentions = ({ input }: Attribute, ...words: string[]) => input.some(({ text }) => words.includes(text));
  const isTelling = (attribute: Attribute) =>
    attribute.name === "deprecated" ||
    (attribute.name === "doc" && mentions(attribute, "html_root_url")) ||
    (/^(warn|deny|forbid)$/.test(attribute.name) && mentions(attribute, "missing_docs", "warnings"));
  return preamblesOf(file).flatMap(({ attributes }) =>
    attributes
      .map(({ span }) => span)
      // One `cfg_attr` may hold several.
      .filter(({ start }) => attributes.every((other) => other.span.start !== start || isTelling(other))),
  );
}

/** Joins spans that overlap, or have only whitespace between them. */
function merged(text: string, spans: readonly Span[]): Span[] {
  const joined: { start: number; end: number }[] = [];
  for (const { start, end } of spans.filter((span) => span.start < span.end).sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last !== undefined && text.slice(last.end, start).trim() === "") last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** Two blank lines in a row, or one at the end, would show where something was. */
function withSpareBlankLine(text: string, { start, end }: Span): Span {
  const blankBefore = /\n(\r?\n)$/.exec(text.slice(Math.max(0, start - 3), start))?.[1] ?? "";
  const isSpare = text[end - 1] === "\n" && /^(\r?\n|[ \t]*\}|$)/.test(text.slice(end, end + 80));
  return { start: start - (isSpare ? blankBefore.length : 0), end };
}
