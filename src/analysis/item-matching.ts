import { isComment, tokenize } from "../rust/tokens.ts";
import type { Answer, FunctionPlace } from "./answer.ts";
import { distinct } from "./collections.ts";
import type { SetCounts } from "./counts.ts";
import { plainPath } from "./near-lines.ts";

/** Rewrites the words of a header before it is compared. */
export type Respell = (words: readonly string[]) => readonly string[];

const ITEM_KEYWORDS = new Set(["fn", "impl", "trait"]);
const OPENERS = new Set(["(", "["]);
const CLOSERS = new Set([")", "]"]);
/** A header is cut short before its generics, its parameters, its return type or its supertraits. */
const CUT_BEFORE = /^ [(<:-]/;

/** Counts guessed functions as items, however their headers are spelled. Each label pays for one guess. */
export function countItems(answer: Answer, labels: readonly FunctionPlace[], respell?: Respell): SetCounts {
  const keysOf = (places: readonly FunctionPlace[]): string[] =>
    distinct(places.map((place) => itemKey(place, respell)));
  const [guessed, labelled] = [keysOf(answer.functions), keysOf(labels)];
  const unused = new Set(guessed);
  // Whole headers first, so that a short one cannot take the label of a full one.
  const missed = labelled
    .filter((label) => !unused.delete(label))
    .filter((label) => {
      const guess = [...unused].find((candidate) => isCutShort(candidate, label) || isCutShort(label, candidate));
      return guess === undefined || !unused.delete(guess);
    });
  return { tp: labelled.length - missed.length, fp: unused.size + answer.strayFunctions, fn: missed.length };
}

function itemKey({ file, signature }: FunctionPlace, respell: Respell = (words) => words): string {
  return `${JSON.stringify(plainPath(file))}\n${respell(headerWords(signature)).join(" ")}`;
}

/** An `impl` has no name, so only the whole of its header tells which one is meant. */
function isCutShort(short: string, full: string): boolean {
  return full.startsWith(short) && CUT_BEFORE.test(full.slice(short.length)) && /\n(fn|trait) \S/.test(short);
}

/** From `fn`, `impl` or `trait` up to the `where` clause or the body, without comments and trailing commas. */
function headerWords(signature: string): string[] {
  // `> >` and `>>` are the same in a type.
  const all = tokenize(signature)
    .filter((token) => !isComment(token))
    .flatMap(({ kind, text }) => (kind === "punctuation" ? [...text] : [text]));
  const words = all.slice(
    Math.max(
      0,
      all.findIndex((word) => ITEM_KEYWORDS.has(word)),
    ),
  );
  const header = words.slice(0, headerLength(words));
  return header.filter((word, index) => word !== "," || ![")", ">", "]", undefined].includes(header[index + 1]));
}

function headerLength(words: readonly string[]): number {
  let depth = 0;
  for (const [index, word] of words.entries()) {
    if (OPENERS.has(word)) depth++;
    else if (CLOSERS.has(word)) depth--;
    // Braces after `<` or `,` hold a const argument, not the body.
    const opensBody = word === "{" && words[index - 1] !== "<" && words[index - 1] !== ",";
    if (depth === 0 && (opensBody || word === ";" || word === "where")) return index;
  }
  return words.length;
}
