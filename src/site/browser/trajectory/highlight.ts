import { isComment, type Token, tokenize } from "../../../rust/syntax/tokens.ts";
import { type Child, h } from "../dom.ts";

const KEYWORDS = new Set(
  `as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub
  ref return self Self static struct super trait true type use where while`.split(/\s+/),
);

/** Rust source, line by line, with its comments, literals and keywords set off. */
export function highlightedLines(source: string): Child[][] {
  const lines: Child[][] = [[]];
  const add = (text: string, look?: string): void => {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (piece !== "") lines.at(-1)?.push(look === undefined ? piece : h("span", { class: look }, piece));
    }
  };
  let done = 0;
  for (const token of tokenize(source)) {
    const look = lookOf(token);
    if (look === undefined) continue;
    add(source.slice(done, token.start));
    add(token.text, look);
    done = token.end;
  }
  add(source.slice(done));
  return source.endsWith("\n") ? lines.slice(0, -1) : lines;
}

function lookOf(token: Token): string | undefined {
  if (isComment(token)) return "comment";
  if (["string", "char", "integer", "float"].includes(token.kind)) return "literal";
  if (token.text === "unsafe") return "unsafe";
  return KEYWORDS.has(token.text) ? "keyword" : undefined;
}
