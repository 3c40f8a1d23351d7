import { isComment, tokenize } from "../../rust/syntax/tokens.ts";
import { linesOf } from "../../text/lines.ts";
import { NEW_TEXT } from "../../text/position-map.ts";
import { type DraftFile, originalLines, originOf } from "./draft.ts";

/** For one line of a draft, the original lines of what it holds. Words are all tokens but punctuation. */
type LineContent = Readonly<Record<"words" | "punctuation" | "comments", Set<number>>>;

/** Where a labelled line is now. `note` is set if nothing of the line itself is left to point at. */
type MovedLine = Readonly<{ lines: readonly number[]; note?: string }>;

/** Index 0 is line 1. */
export function contentOfLines(file: DraftFile): LineContent[] {
  const lines = linesOf(file.text);
  const contents = Array.from({ length: lines.count }, () => ({
    words: new Set<number>(),
    punctuation: new Set<number>(),
    comments: new Set<number>(),
  }));
  let line = 1;
  for (const token of tokenize(file.text)) {
    const kind = isComment(token) ? "comments" : token.kind === "punctuation" ? "punctuation" : "words";
    // A string or a comment may run over several lines.
    for (let at = token.start; at < token.end; at = lines.spanOf(line).end) {
      while (lines.spanOf(line).end <= at) line++;
      const origin = originOf(file, at);
      if (origin !== NEW_TEXT) contents[line - 1]?.[kind].add(originalLines(file.original).lineAt(origin));
    }
  }
  return contents;
}

/** The original lines that each line stands for: those of its words, or else of whatever it has. */
export function lineOrigins(contents: readonly LineContent[]): number[][] {
  return contents.map(({ words, punctuation, comments }) =>
    [...([words, punctuation].find(({ size }) => size > 0) ?? comments)].sort((a, b) => a - b),
  );
}

/** Where an original line is now: wherever its words went; if none is left, its punctuation; failing that, its comment. */
export function moveLine(file: DraftFile, contents: readonly LineContent[], line: number): MovedLine {
  const holding = (kind: keyof LineContent, wanted: number): number[] =>
    contents.flatMap((content, index) => (content[kind].has(wanted) ? index + 1 : []));
  const { count } = originalLines(file.original);
  if (line > count) return { lines: [line - count + contents.length], note: "lies past the end of the file" };
  for (const kind of ["words", "punctuation", "comments"] as const) {
    const lines = holding(kind, line);
    if (lines.length > 0) return { lines };
  }
  // A comment describes the code below it.
  const surviving = contents.flatMap(({ words, punctuation }) => [...words, ...punctuation]).sort((a, b) => a - b);
  const neighbour = surviving.find((other) => other > line) ?? surviving.at(-1);
  const [first = 1] = neighbour === undefined ? [] : moveLine(file, contents, neighbour).lines;
  return { lines: [first], note: "holds no token that is left, so its label went to the nearest code" };
}
