import { bracketDepth } from "../rust/brackets.ts";
import type { SourceFile } from "../rust/crate.ts";
import type { MutationContext } from "./mutation.ts";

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
  let start = offset;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  const startsLine = start === 0 || text[start - 1] === "\n" || (start === 1 && text[0] === "\ufeff");
  return startsLine ? text.slice(start, offset) : undefined;
}
