import { readFileSync } from "node:fs";
import wordListFile from "word-list";
import { DASH, isEverydayInCode } from "../scan/recall.ts";

const QUOTE = "[`'\"*_\u2018\u2019\u201c\u201d]{0,3}";
const HEDGE = "(?:(?:most |very |almost )?(?:probably|likely|possibly|perhaps|maybe|certainly|clearly|just) )?";
/** Enough of the text around a mention to tell how it is used. */
const CONTEXT = 60;

const after = (pattern: string) => new RegExp(`^${QUOTE}(?:${pattern})`, "i");
const before = (pattern: string) => new RegExp(`(?:${pattern})${QUOTE}$`, "i");

const CRATE_AFTER = after(String.raw` (?:rust )?(?:crate|package)\b| \(?(?:v|version )?\d+\.\d+\b|-rs\b`);
const CRATE_BEFORE = before(
  String.raw`\b(?:crate|library|package)(?: name)?(?: (?:is|was) ${HEDGE}|[*_]{0,2}: ${HEDGE}| called | named | (?=[\x60'"*]))|(?:crates\.io/crates|docs\.rs)/`,
);
/** "An image crate" describes one. */
const ARTICLE = /\b(?:an?|some|any|small|simple) $/i;
const CLAIM = before(
  String.raw`(?:\b(?:this|it|code|sample)(?: is|'s|\u2019s| (?:looks|seems) like| comes| (?:appears|seems) to be)|\brecogni[sz]e (?:this|it) as) ${HEDGE}(?:(?:taken )?from )?`,
);
const ITEM_START = before(String.raw`(?:^|[,;/]|\bor)\s*${HEDGE}(?:the )?`);
const ITEM_END = after(String.raw`\s*(?:$|\n|[,;:/(!?]|\.(?!\w))| (?:or|and|by|with|[-\u2013\u2014]) `);
const DENIAL = before(
  String.raw`(?:\b(?:not|nor|neither|unlike|rather than|instead of)|n['\u2019]t) (?:be |from )?(?:the )?`,
);

export interface Mention {
  readonly start: number;
  readonly end: number;
  /** Written as Cargo writes it, and not as a type or a phrase. */
  readonly isLiteral: boolean;
  /** With spaces between its parts, or a word of the language: it may be there by chance. */
  readonly isPlainWords: boolean;
  /** As in "the image crate" and "image 0.23". */
  readonly isCalledCrate: boolean;
  /** As in "This is image.", or as all that the text says. */
  readonly isAnswer: boolean;
  /** One of some items with commas or the like between them. */
  readonly isItem: boolean;
}

/** Where `text` has the name, in any case, with `-`, `_`, a space or nothing between its parts. Denials are left out. */
export function mentionsOf(crateName: string, text: string): Mention[] {
  const parts = crateName.replace(/[-_]rs$/i, "").match(/[\p{L}\p{N}]+/gu);
  if (parts === null) return [];
  const name = `(?:rust${DASH})?${parts.join(`(?:${DASH}| )?`)}(?:${DASH}rs)?`;
  // "arc-swap" is not named by "arc-swap-ext", nor "arr" by "arr_len".
  const pattern = new RegExp(String.raw`(?<![\p{L}\p{N}]${DASH}?)${name}(?!${DASH}?[\p{L}\p{N}])`, "giu");
  return [...text.matchAll(pattern)].flatMap(({ 0: written, index: start }) => {
    const end = start + written.length;
    const [left, right] = [text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT)];
    if (DENIAL.test(left)) return [];
    const isAll = !/[\p{L}\p{N}]/u.test(left) && ITEM_END.test(right);
    return {
      start,
      end,
      isLiteral: written.replaceAll("-", "_") === crateName.replaceAll("-", "_"),
      isPlainWords: written.includes(" ") || isWord(written.toLowerCase()),
      isCalledCrate: (CRATE_AFTER.test(right) && !ARTICLE.test(left)) || CRATE_BEFORE.test(left),
      isAnswer: isAll || (CLAIM.test(left) && ITEM_END.test(right)),
      isItem: ITEM_START.test(left) && ITEM_END.test(right),
    };
  });
}

let words: ReadonlySet<string> | undefined;

function isWord(text: string): boolean {
  words ??= new Set(readFileSync(wordListFile, "utf8").split("\n"));
  return isEverydayInCode(text) || words.has(text);
}
