import { partnerOf } from "./brackets.ts";
import { macroAt } from "./macro-input.ts";
import type { Token } from "./tokens.ts";

const AFTER_ASYNC = new Set(["fn", "move", "unsafe", "extern", "{", "|", "||"]);
const BEFORE_CONDITION = new Set(["if", "while", "match", "in"]);
const ENDS_BOUNDS = new Set([",", ">", ">>", ";", "=", ")", "where"]);
const PRIMITIVE = /^(?:[iu](?:8|16|32|64|128|size)|f32|f64|bool|str|char)$/;

/**
 * The text that the grammar is given: as long as `text`, with the same lines, and every token in its place. Comments
 * and macro input are blank, and valid code that the grammar rejects is respelled as something of the same shape.
 * `hidden` names further tokens to blank.
 */
export function mask(text: string, code: readonly Token[], hidden: ReadonlySet<Token> = new Set()): string {
  let masked = "";
  let copiedTo = 0;
  let seenTo = 0;
  const replace = (start: number, end: number, standIn: string): void => {
    masked += text.slice(copiedTo, start) + standIn;
    copiedTo = end;
  };
  const blankTo = (end: number): void => {
    if (!isPlainSpace(text, seenTo, end)) replace(seenTo, end, blank(text.slice(seenTo, end)));
  };
  for (let at = 0; at < code.length; at++) {
    const token = code[at];
    if (token === undefined) break;
    blankTo(token.start);
    const standIn = hidden.has(token) ? "" : standInFor(token, code, at);
    if (standIn !== undefined) replace(token.start, token.end, standIn.padEnd(token.text.length));
    seenTo = token.end;
    const macro = token.text.length === 1 ? (macroAt(code, at - 1) ?? macroAt(code, at - 2)) : undefined;
    if (macro?.open === at && macro.close > at) at = macro.close - 1;
  }
  blankTo(text.length);
  return masked + text.slice(copiedTo);
}

function isPlainSpace(text: string, start: number, end: number): boolean {
  for (let offset = start; offset < end; offset++) {
    if (text[offset] !== " " && text[offset] !== "\n") return false;
  }
  return true;
}

function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
}

function standInFor(token: Token, code: readonly Token[], at: number): string | undefined {
  if (token.kind === "identifier") return standInForWord(token.text, code, at);
  if (token.kind === "punctuation") return isIdlePunctuation(token.text, code, at) ? "" : undefined;
  // The grammar knows neither `_` in a `\u{…}` escape nor raw lifetimes.
  if (token.kind === "char" || token.kind === "string") {
    return token.text.includes("\\u{") ? token.text.replace(/(?<=\\u\{[\da-fA-F_]{1,16})_/g, "0") : undefined;
  }
  return token.kind === "lifetime" && token.text.startsWith("'r#") ? token.text.replace("#", "_") : undefined;
}

/** A `+` that ends a list of bounds, the `:` of an empty one, or the sign of a const argument. */
function isIdlePunctuation(text: string, code: readonly Token[], at: number): boolean {
  const next = code[at + 1]?.text ?? "";
  if (text === "+" || text === ":") return ENDS_BOUNDS.has(next);
  return text === "-" && code[at - 1]?.text === "<" && code[at - 2]?.text === "::";
}

function standInForWord(word: string, code: readonly Token[], at: number): string | undefined {
  const next = code[at + 1];
  if (next === undefined) return undefined;
  // `pub` keeps the start of the item where it was.
  if (word === "unsafe" && isExternBlock(code, at + 1)) return "pub";
  if (word === "unsafe" && next.text === "static") return "";
  if (word === "safe" && (next.text === "fn" || next.text === "static")) return "";
  if (word === "dyn" && (next.kind === "lifetime" || next.text === "?")) return "";
  return isMistakenForKeyword(word, code[at - 1], next) ? "x".repeat(word.length) : undefined;
}

function isExternBlock(code: readonly Token[], at: number): boolean {
  if (code[at]?.text !== "extern") return false;
  const open = code[at + 1]?.kind === "string" ? at + 2 : at + 1;
  return code[open]?.text === "{" && partnerOf(code, open) > open;
}

function isMistakenForKeyword(word: string, previous: Token | undefined, next: Token): boolean {
  switch (word) {
    case "async":
      return !AFTER_ASYNC.has(next.text) || BEFORE_CONDITION.has(previous?.text ?? "");
    case "dyn":
      return next.kind === "punctuation" && next.text !== "(" && next.text !== "::";
    case "raw":
      return next.text !== "const" && next.text !== "mut";
    case "default":
    case "union":
      return next.kind === "punctuation";
    case "gen":
    case "try":
      return true;
    default:
      return next.text === "!" && PRIMITIVE.test(word);
  }
}
