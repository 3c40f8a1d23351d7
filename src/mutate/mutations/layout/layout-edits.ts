import type { SourceFile } from "../../../rust/crate.ts";
import { closes, opens } from "../../../rust/syntax/brackets.ts";
import { isComment, type Token, tokenize } from "../../../rust/syntax/tokens.ts";
import type { Edit, Span } from "../../../text/edit.ts";
import { newlineOf } from "../shared/lexical.ts";
import { align } from "./align.ts";

/** Where a trailing comma means nothing. */
const LISTS = new Set(
  `arguments array_expression enum_variant_list field_declaration_list field_initializer_list match_block
  ordered_field_declaration_list parameters slice_pattern struct_pattern tuple_struct_pattern type_arguments
  type_parameters use_list`.split(/\s+/),
);
/** With one element, the comma is what makes these a tuple. */
const TUPLES = new Set(["tuple_expression", "tuple_pattern", "tuple_type"]);

/** Spacing for punctuation that rustfmt would have removed. */
const SPACE_BEFORE = new Map([
  ["{", " "],
  ["}", " "],
  [",", ""],
  [";", ""],
]);

interface Comparison {
  readonly file: SourceFile;
  readonly formatted: string;
  readonly theirs: readonly Token[];
  readonly matches: Int32Array;
}

/**
 * Edits that give `file` the layout of `formatted`, where `isFree` allows. Whatever `formatted` holds, they change
 * only the whitespace between tokens and the trailing commas of lists.
 */
export function layoutEdits(file: SourceFile, formatted: string, isFree: (span: Span) => boolean): Edit[] {
  const theirs = tokenize(formatted);
  const comparison = { file, formatted, theirs, matches: align(file.tokens, theirs) };
  const newline = newlineOf(file.text);
  const edits: Edit[] = [];
  const propose = (span: Span, text: string): void => {
    if (isFree(span)) edits.push({ file: file.path, span, parts: [text] });
  };
  for (const { span, text } of commaChanges(comparison)) propose(span, text);
  for (const [index, token] of file.tokens.entries()) {
    const previous = file.tokens[index - 1];
    if (previous === undefined) continue;
    const space = spaceBefore(comparison, index, previous, token)?.replaceAll("\n", newline);
    if (space === undefined || space === file.text.slice(previous.end, token.start)) continue;
    if (space.includes("\n") || !runsToLineEnd(previous)) propose({ start: previous.end, end: token.start }, space);
  }
  return edits;
}

function spaceBefore({ formatted, theirs, matches }: Comparison, index: number, previous: Token, token: Token) {
  const match = matches[index] ?? -1;
  const [theirPrevious, theirToken] = [theirs[match - 1], theirs[match]];
  const space =
    theirPrevious && theirToken ? formatted.slice(theirPrevious.end, theirToken.start) : SPACE_BEFORE.get(token.text);
  // Tokens may touch only if they did before, if they do in the formatted text, or if nothing can fuse with them.
  const areNeighbours = theirPrevious !== undefined && matches[index - 1] === match - 1;
  return space !== "" || areNeighbours || standsAlone(previous) || standsAlone(token) ? space : undefined;
}

function standsAlone(token: Token): boolean {
  return opens(token) || closes(token) || token.text === "," || token.text === ";";
}

function runsToLineEnd({ kind, text }: Token): boolean {
  return kind === "shebang" || text.startsWith("//");
}

function* commaChanges({ file, theirs, matches }: Comparison): Generator<{ span: Span; text: string }> {
  const ours = file.tokens;
  for (const [index, closer] of ours.entries()) {
    const match = matches[index] ?? -1;
    if (match < 0 || !(closes(closer) || closer.text === ">")) continue;
    const [ourLast, theirLast] = [codeBefore(ours, index), codeBefore(theirs, match)];
    const last = ours[ourLast];
    if (last === undefined || (last.text === ",") === (theirs[theirLast]?.text === ",")) continue;
    if (last.text !== "," && matches[ourLast] !== codeBefore(theirs, theirLast)) continue;
    if (!closesList(file, closer)) continue;
    const { start, end } = last;
    yield last.text === "," ? { span: { start, end }, text: "" } : { span: { start: end, end }, text: "," };
  }
}

function codeBefore(tokens: readonly Token[], index: number): number {
  let at = index - 1;
  for (let token = tokens[at]; token !== undefined && isComment(token); token = tokens[at]) at--;
  return at;
}

function closesList({ root, text }: SourceFile, closer: Token): boolean {
  const node = root.namedDescendantForIndex(closer.start, closer.end);
  if (node === null || node.endIndex !== closer.end) return false;
  if (node.type === "token_tree") return text.endsWith("vec!", node.startIndex);
  return LISTS.has(node.type) || (TUPLES.has(node.type) && node.namedChildCount > 1);
}
