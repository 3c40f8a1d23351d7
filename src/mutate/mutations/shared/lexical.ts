import type { SourceFile } from "../../../rust/crate.ts";
import { bracketDepth } from "../../../rust/syntax/brackets.ts";
import type { TextEdit } from "../../../text/apply-edits.ts";
import type { Span } from "../../../text/edit.ts";
import type { MutationContext } from "../mutation.ts";

/** The files that are made of token trees. Comments can be edited in these without a parse. */
export function* lexableFiles({ crate, skip }: MutationContext): Generator<SourceFile> {
  for (const file of crate.files) {
    if (bracketDepth(file.code) !== undefined && file.code.every(({ kind }) => kind !== "unknown")) yield file;
    else skip(file.path, { start: 0, end: file.text.length }, "the file is not made of Rust tokens");
  }
}

/** The line ending that new lines in this text should have. */
export function newlineOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

/** The blanks before `offset`, if nothing else comes before it on its line. */
export function indentBefore(text: string, offset: number): string | undefined {
  const start = startOfBlanks(text, offset);
  const startsLine = start === 0 || text[start - 1] === "\n" || (start === 1 && text[0] === "\ufeff");
  return startsLine ? text.slice(start, offset) : undefined;
}

const REST_OF_LINE = /([ \t]*)(\r?\n)?/y;

/** Deletes a run of whole tokens or comments, with the blanks and the lines that it would leave empty. */
export function deletion(text: string, { start, end }: Span): TextEdit {
  const blanksStart = startOfBlanks(text, start);
  const startsLine = indentBefore(text, start) !== undefined;
  REST_OF_LINE.lastIndex = end;
  const [rest = "", blanks = "", lineEnd] = REST_OF_LINE.exec(text) ?? [];

  if (lineEnd !== undefined || end + blanks.length === text.length) {
    return { span: { start: blanksStart, end: end + (startsLine ? rest : blanks).length }, parts: [] };
  }
  if (startsLine || blanksStart < start) return { span: { start, end: end + blanks.length }, parts: [] };
  // With nothing in its place, the tokens on both sides would fuse.
  return { span: { start, end }, parts: blanks === "" ? [" "] : [] };
}

function startOfBlanks(text: string, end: number): number {
  let start = end;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start;
}
