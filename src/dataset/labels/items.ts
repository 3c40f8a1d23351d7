import { closes, opens } from "../../rust/syntax/brackets.ts";
import { isComment, type Token, tokenize } from "../../rust/syntax/tokens.ts";
import type { Span } from "../../text/edit.ts";

/** What a function label can name. Items are read from tokens, so those inside macros are found too. */
export interface Item {
  readonly kind: "fn" | "impl" | "trait";
  /** Empty for an `impl`. */
  readonly name: string;
  /** From the visibility up to the `where` clause or the body. */
  readonly header: Span;
  readonly whereClause: Span | undefined;
  /** From the header to the end of the body, without attributes. */
  readonly span: Span;
}

const QUALIFIERS = new Set(["pub", "const", "async", "unsafe", "safe", "default", "auto", "extern"]);
const ANGLE_STEPS = new Map(Object.entries({ "<": 1, "<<": 2, ">": -1, ">>": -2 }));

/** Every function, `impl` and `trait` of a file, in order. Any text is accepted. */
export function findItems(text: string): Item[] {
  const code = codeTokens(text);
  const partners = bracketPartners(code);
  const starts = new Map<number, number>();
  for (const [index, token] of code.entries()) {
    if (!isItemKeyword(token.text)) continue;
    const start = qualifiersStart(code, partners, index);
    if (token.text === "impl" ? canOpenItem(code, start) : nameAfter(code, index) !== "") starts.set(start, index);
  }
  return [...starts].map(([start, keyword]) => {
    const { end, where } = headerEnd(code, partners, keyword, starts);
    const closing =
      code[end]?.text === "{" ? (partners.get(end) ?? code.length - 1) : end - Number(code[end]?.text !== ";");
    const spanOf = (first: number, last: number): Span => ({
      start: code[first]?.start ?? 0,
      end: code[last]?.end ?? 0,
    });
    const kind = code[keyword]?.text as Item["kind"];
    return {
      kind,
      name: kind === "impl" ? "" : nameAfter(code, keyword),
      header: spanOf(start, (where ?? end) - 1),
      whereClause: where === undefined ? undefined : spanOf(where, end - 1),
      span: spanOf(start, closing),
    };
  });
}

/** The header as a label spells it: on one line, without comments or the `where` clause. */
export function headerOf(text: string, item: Item): string {
  return onOneLine(text.slice(item.header.start, item.header.end));
}

/** Rust code as it would be written had it fitted on one line. */
export function onOneLine(source: string): string {
  const code = codeTokens(source);
  const pieces = code.map((token, index) => {
    const [previous, next] = [code[index - 1], code[index + 1]];
    const isCloser = (other: Token): boolean => /^[)\]>]+$/.test(other.text);
    const isBroken = (from: Token, to: Token): boolean => source.slice(from.end, to.start).includes("\n");
    if (token.text === "," && (next === undefined || (isCloser(next) && isBroken(token, next)))) return "";
    if (previous === undefined || previous.end === token.start) return token.text;
    const hugs = isBroken(previous, token) && (/^[([<]$/.test(previous.text) || isCloser(token) || token.text === ",");
    return hugs ? token.text : ` ${token.text}`;
  });
  return pieces.join("");
}

export function codeTokens(text: string): Token[] {
  return tokenize(text).filter((token) => !isComment(token) && token.kind !== "shebang");
}

export function isItemKeyword(word: string): boolean {
  return word === "fn" || word === "impl" || word === "trait";
}

/** The index of each bracket's partner, in both directions. */
function bracketPartners(code: readonly Token[]): Map<number, number> {
  const partners = new Map<number, number>();
  const open: number[] = [];
  for (const [index, token] of code.entries()) {
    if (opens(token)) open.push(index);
    const opener = closes(token) ? open.pop() : undefined;
    if (opener !== undefined) partners.set(opener, index).set(index, opener);
  }
  return partners;
}

/** Empty for the `fn` of a pointer type. In a macro the name may be `$name`. */
function nameAfter(code: readonly Token[], keyword: number): string {
  const isVariable = code[keyword + 1]?.text === "$";
  const name = code[keyword + (isVariable ? 2 : 1)];
  return name?.kind === "identifier" ? `${isVariable ? "$" : ""}${name.text}` : "";
}

function qualifiersStart(code: readonly Token[], partners: ReadonlyMap<number, number>, keyword: number): number {
  for (let start = keyword; ; ) {
    const [previous, before] = [code[start - 1], code[start - 2]?.text];
    const restriction = previous?.text === ")" ? (partners.get(start - 1) ?? 0) : 0;
    const isMacroVisibility = previous?.kind === "identifier" && before === "$" && code[keyword]?.text !== "impl";
    if (isMacroVisibility || (previous?.kind === "string" && before === "extern")) start -= 2;
    else if (QUALIFIERS.has(previous?.text ?? "")) start -= 1;
    else if (code[restriction - 1]?.text === "pub") start = restriction - 1;
    else return start;
  }
}

/** Tells an `impl` block from the type `impl Trait`. */
function canOpenItem(code: readonly Token[], start: number): boolean {
  const [previous = ";", before = ""] = [code[start - 1]?.text, code[start - 2]?.text];
  if (previous === "(") return ["$", "!", "=>"].includes(before);
  const followsRepetition = before === ")" && ["*", "+", "?"].includes(previous);
  return followsRepetition || [";", "{", "}", "]"].includes(previous);
}

/** The index of the first token after the header and its `where` clause, and that of the `where`. */
function headerEnd(
  code: readonly Token[],
  partners: ReadonlyMap<number, number>,
  keyword: number,
  itemStarts: ReadonlyMap<number, number>,
): Readonly<{ end: number; where: number | undefined }> {
  let where: number | undefined;
  let angles = 0;
  let end = keyword + 1;
  for (; end < code.length && !itemStarts.has(end); end++) {
    const text = code[end]?.text ?? "";
    // A brace between angle brackets is a const argument, not the body.
    if (text === ";" || closes(code[end]) || (text === "{" && angles <= 0)) break;
    if (text === "where") where ??= end;
    angles += ANGLE_STEPS.get(text) ?? 0;
    if (opens(code[end])) end = partners.get(end) ?? end;
  }
  return { end, where };
}
