import { angleStep, opens, partnerOf } from "./brackets.ts";
import { type MacroInput, macroAt } from "./macro-input.ts";
import type { Token } from "./tokens.ts";

const AFTER_ASYNC = new Set(["fn", "move", "unsafe", "extern", "{", "|", "||"]);
const BEFORE_CONDITION = new Set(["if", "while", "match", "in"]);
const ENDS_BOUNDS = new Set([",", ">", ">>", ";", "=", ")", "where"]);
const BEFORE_STATEMENT = new Set([";", "{", "}", "]"]);
const STARTS_OR_CONTINUES = new Set("- * & && | || ( [ < .. ..=".split(" "));
const TAKES_PARAMETER_TYPES = new Set("fn Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce".split(" "));
const MAX_ARGUMENT_TOKENS = 200;
const PRIMITIVE = /^(?:[iu](?:8|16|32|64|128|size)|f32|f64|bool|str|char)$/;

/**
 * The text that the grammar is given: as long as `text`, with every token in its place. Comments
 * and macro input are blank, and valid code that the grammar rejects is respelled as something of the same shape.
 * `hidden` names further tokens to blank.
 */
export function mask(text: string, code: readonly Token[], hidden: ReadonlySet<Token> = new Set()): string {
  let masked = "";
  let copiedTo = 0;
  for (const { start, text: standIn } of standIns(text, code, hidden)) {
    masked += text.slice(copiedTo, start) + standIn;
    copiedTo = start + standIn.length;
  }
  return masked + text.slice(copiedTo);
}

/** Tokens that only a type can explain: the `::` of `Matrix::<T>`, and a `+` that ends the bounds before a body. */
export function suspectsIn(tokens: readonly Token[]): Token[] {
  return tokens.filter(({ text }, at) => {
    if (text === "+") return tokens[at + 1]?.text === "{";
    if (text !== "::" || tokens[at + 1]?.text !== "<" || !/^(?!None$)[A-Z]/.test(tokens[at - 1]?.text ?? ""))
      return false;
    let after = at + 2;
    for (let depth = 1; depth > 0 && after < at + MAX_ARGUMENT_TOKENS; after++) depth += angleStep(tokens[after]);
    return tokens[after]?.text !== "(" && tokens[after]?.text !== "::";
  });
}

function* standIns(text: string, code: readonly Token[], hidden: ReadonlySet<Token>) {
  let seenTo = 0;
  let nextStatement = -1;
  let parameterTypesEnd = -1;
  for (let at = 0; at <= code.length; at++) {
    const token = code[at];
    const start = token?.start ?? text.length;
    if (at === nextStatement && seenTo < start) yield { start: seenTo++, text: ";" };
    if (!isPlainSpace(text, seenTo, start)) yield { start: seenTo, text: blank(text.slice(seenTo, start)) };
    if (token === undefined) return;
    if (at > parameterTypesEnd && TAKES_PARAMETER_TYPES.has(token.text) && code[at + 1]?.text === "(") {
      parameterTypesEnd = partnerOf(code, at + 1);
    }
    // In `fn(&_)` the grammar takes `&_` for a pattern, and then misses its type.
    const isInferredType = at < parameterTypesEnd && token.text === "_";
    const standIn = hidden.has(token) ? "" : isInferredType ? "x" : standInFor(token, code, at);
    if (standIn !== undefined) yield { start, text: standIn.padEnd(token.text.length) };
    seenTo = token.end;
    const macro = opens(token) ? (macroAt(code, at - 1) ?? macroAt(code, at - 2)) : undefined;
    if (macro?.open !== at || macro.close <= at) continue;
    if (needsSemicolon(code, macro)) nextStatement = macro.close + 1;
    at = macro.close - 1;
  }
}

/** In `m! {} -1` the macro is a whole statement, but the grammar would read on. */
function needsSemicolon(code: readonly Token[], { open, close, isDefinition }: MacroInput): boolean {
  if (isDefinition || code[open]?.text !== "{" || !STARTS_OR_CONTINUES.has(code[close + 1]?.text ?? "")) return false;
  let before = open - 3;
  while (code[before]?.text === "::") before -= code[before - 1]?.kind === "identifier" ? 2 : 1;
  return BEFORE_STATEMENT.has(code[before]?.text ?? "");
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
  if (token.kind === "integer") return isFieldNumber(code, at) ? "x".repeat(token.text.length) : undefined;
  // The grammar knows neither `_` in a `\u{…}` escape nor raw lifetimes.
  if (token.kind === "char" || token.kind === "string") {
    return token.text.includes("\\u{") ? token.text.replace(/(?<=\\u\{[\da-fA-F_]{1,16})_/g, "0") : undefined;
  }
  return token.kind === "lifetime" && token.text.startsWith("'r#") ? token.text.replace("#", "_") : undefined;
}

/** The `0` of `Pair { 0: first, .. }`, which the grammar knows in expressions only. */
function isFieldNumber(code: readonly Token[], at: number): boolean {
  return code[at + 1]?.text === ":" && (code[at - 1]?.text === "{" || code[at - 1]?.text === ",");
}

/**
 * A `+` that ends a list of bounds, the `:` of an empty one, the sign of a const argument, or the `..` of the
 * assignment `S { a, .. } = b`.
 */
function isIdlePunctuation(text: string, code: readonly Token[], at: number): boolean {
  const next = code[at + 1]?.text ?? "";
  if (text === "+" || text === ":") return ENDS_BOUNDS.has(next);
  if (text === "..") return next === "}" && code[at + 2]?.text === "=" && isAssignee(code, partnerOf(code, at + 1));
  return text === "-" && code[at - 1]?.text === "<" && code[at - 2]?.text === "::";
}

/** Whether the path before the brace at `open` starts a statement. */
function isAssignee(code: readonly Token[], open: number): boolean {
  let before = open - 2;
  while (code[before]?.text === "::") before -= 2;
  return BEFORE_STATEMENT.has(code[before]?.text ?? "");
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
  return code[open]?.text === "{";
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
