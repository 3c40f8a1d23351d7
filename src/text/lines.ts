import type { Span } from "./edit.ts";
import { firstIndex } from "./search.ts";

/** The lines of a text, counted from 1. As in rustc, only `\n` ends one. */
export interface Lines {
  /** A final `\n` starts no further line. */
  readonly count: number;
  lineAt(offset: number): number;
  /** With the line's ending. Empty, at the end of the text, for a line that is not there. */
  spanOf(line: number): Span;
}

export function linesOf(text: string): Lines {
  const starts = [0];
  for (let at = text.indexOf("\n"); at !== -1 && at + 1 < text.length; at = text.indexOf("\n", at + 1)) {
    starts.push(at + 1);
  }
  return {
    count: text === "" ? 0 : starts.length,
    lineAt: (offset) => firstIndex(starts.length, (index) => (starts[index] ?? 0) > offset),
    spanOf: (line) => ({ start: starts[line - 1] ?? text.length, end: starts[line] ?? text.length }),
  };
}
