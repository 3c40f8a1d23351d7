import type { Span } from "../../text/edit.ts";
import { firstIndex } from "../../text/search.ts";

/** Keywords and `_` are identifiers, labels are lifetimes, and a string or char may be of any form (`br#"…"#`, `b'x'`). */
type TokenKind =
  | "identifier"
  | "lifetime"
  | "integer"
  | "float"
  | "char"
  | "string"
  | "punctuation"
  | "comment"
  | "doc-comment"
  | "shebang"
  | "unknown";

export interface Token extends Span {
  readonly kind: TokenKind;
  readonly text: string;
}

type Lexeme = readonly [kind: TokenKind, end: number];

const WHITESPACE = /[\t-\r \u0085\u200e\u200f\u2028\u2029]*/y;
const NAME = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
const RAW_STRING_OPENER = /[bc]?r#*"/y;
const CHAR = /'(?:\\.[^'\n]{0,16}|[^\\])'/suy;
const INTEGER_WITH_BASE = /0x[\da-fA-F_]*|0[ob][\d_]*/y;
const DIGITS = /[\d_]*/y;
// The dot of `1..2` or `1.max(2)` is not a decimal point.
const FRACTION = /\.(?![._\p{XID_Start}])[\d_]*/uy;
const EXPONENT = /[eE][+-]?_*\d[\d_]*/y;
const PUNCTUATION = /<<=|>>=|\.\.[.=]?|::|->|=>|&&|\|\||<<|>>|[-+*/%^&|=!<>]=?|[@.,;:#$?~(){}[\]]/y;
const DOC_OPENER = /\/\/!|\/\*!|\/\/\/(?!\/)|\/\*\*(?![*/])/y;

/** Every token and comment, in order. Only whitespace and a BOM lie between them. Any text is accepted. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let start = text.startsWith("\ufeff") ? 1 : 0;
  if (hasShebang(text, start)) {
    const end = lineEnd(text, start);
    tokens.push({ kind: "shebang", start, end, text: text.slice(start, end) });
    start = end;
  }
  for (start = skip(WHITESPACE, text, start); start < text.length; ) {
    const [kind, end] = lexeme(text, start);
    tokens.push({ kind, start, end, text: text.slice(start, end) });
    start = skip(WHITESPACE, text, end);
  }
  return tokens;
}

export function isComment({ kind }: Token): boolean {
  return kind === "comment" || kind === "doc-comment";
}

/** The index of the first span that starts at or after `offset`, or the length of the sorted list. */
export function indexFrom(sorted: readonly Span[], offset: number): number {
  return firstIndex(sorted.length, (index) => (sorted[index]?.start ?? offset) >= offset);
}

/** The tokens that start within `span`. */
export function tokensIn(tokens: readonly Token[], span: Span): Token[] {
  return tokens.slice(indexFrom(tokens, span.start), indexFrom(tokens, span.end));
}

/** Where a match of the sticky `pattern` at `offset` ends; `offset` itself if there is none. */
function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

/** `#!` opens an inner attribute instead if the next token, past any plain comments, is `[`. */
function hasShebang(text: string, start: number): boolean {
  if (!text.startsWith("#!", start)) return false;
  let offset = skip(WHITESPACE, text, start + 2);
  while (text[offset] === "/") {
    const [kind, end] = lexeme(text, offset);
    if (kind !== "comment") break;
    offset = skip(WHITESPACE, text, end);
  }
  return text[offset] !== "[";
}

function lexeme(text: string, start: number): Lexeme {
  const first = text.charAt(start);
  if (first === "/" && (text[start + 1] === "/" || text[start + 1] === "*")) return comment(text, start);
  if (first === '"') return string(text, start);
  if (first === "'") return charOrLifetime(text, start);
  if (first >= "0" && first <= "9") return number(text, start);
  const nameEnd = skip(NAME, text, start);
  if (nameEnd > start) return prefixedLiteral(text, start, nameEnd) ?? ["identifier", rawNameEnd(text, start, nameEnd)];
  const end = skip(PUNCTUATION, text, start);
  if (end > start) return ["punctuation", end];
  return ["unknown", start + String.fromCodePoint(text.codePointAt(start) ?? 0).length];
}

function comment(text: string, start: number): Lexeme {
  const kind = skip(DOC_OPENER, text, start) > start ? "doc-comment" : "comment";
  if (text[start + 1] === "/") return [kind, lineEnd(text, start)];
  let depth = 1;
  for (let offset = start + 2; offset < text.length; offset++) {
    if (text.startsWith("/*", offset)) depth++;
    else if (text.startsWith("*/", offset)) depth--;
    else continue;
    offset++;
    if (depth === 0) return [kind, offset + 1];
  }
  return ["unknown", text.length];
}

/** Only `\n` ends a line. The `\r` of a CRLF is left to the whitespace. */
function lineEnd(text: string, start: number): number {
  const newline = text.indexOf("\n", start);
  if (newline < 0) return text.length;
  return text[newline - 1] === "\r" ? newline - 1 : newline;
}

function string(text: string, quote: number): Lexeme {
  for (let offset = quote + 1; offset < text.length; offset++) {
    if (text[offset] === "\\") offset++;
    else if (text[offset] === '"') return ["string", skip(NAME, text, offset + 1)];
  }
  return ["unknown", text.length];
}

function prefixedLiteral(text: string, start: number, nameEnd: number): Lexeme | undefined {
  const next = text[nameEnd];
  if (nameEnd - start > 2 || (next !== '"' && next !== "#" && next !== "'")) return undefined;
  const openerEnd = skip(RAW_STRING_OPENER, text, start);
  if (openerEnd > start) return rawString(text, openerEnd, openerEnd - nameEnd - 1);
  const prefix = text.slice(start, nameEnd);
  if (next === '"' && (prefix === "b" || prefix === "c")) return string(text, nameEnd);
  const charEnd = prefix === "b" ? skip(CHAR, text, nameEnd) : nameEnd;
  return charEnd > nameEnd ? ["char", skip(NAME, text, charEnd)] : undefined;
}

function rawString(text: string, contentStart: number, hashes: number): Lexeme {
  for (let quote = text.indexOf('"', contentStart); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let closing = 0;
    while (closing < hashes && text[quote + 1 + closing] === "#") closing++;
    if (closing === hashes) return ["string", skip(NAME, text, quote + 1 + hashes)];
  }
  return ["unknown", text.length];
}

/** Takes in the rest of `r#name`. */
function rawNameEnd(text: string, start: number, nameEnd: number): number {
  if (nameEnd !== start + 1 || !text.startsWith("r#", start)) return nameEnd;
  const end = skip(NAME, text, start + 2);
  return end > start + 2 ? end : nameEnd;
}

function charOrLifetime(text: string, quote: number): Lexeme {
  const charEnd = skip(CHAR, text, quote);
  if (charEnd > quote) return ["char", skip(NAME, text, charEnd)];
  const nameEnd = skip(NAME, text, quote + 1);
  return nameEnd > quote + 1 ? ["lifetime", rawNameEnd(text, quote + 1, nameEnd)] : ["unknown", quote + 1];
}

function number(text: string, start: number): Lexeme {
  const basedEnd = skip(INTEGER_WITH_BASE, text, start);
  if (basedEnd > start) return ["integer", skip(NAME, text, basedEnd)];
  const wholeEnd = skip(DIGITS, text, start);
  const valueEnd = skip(EXPONENT, text, skip(FRACTION, text, wholeEnd));
  const isFloat = valueEnd > wholeEnd || text[valueEnd] === "f";
  return [isFloat ? "float" : "integer", skip(NAME, text, valueEnd)];
}
