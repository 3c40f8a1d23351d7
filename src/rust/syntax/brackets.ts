import type { Token } from "./tokens.ts";

const CLOSERS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

const ANGLE_STEPS = new Map(Object.entries({ "<": 1, "<<": 2, ">": -1, ">=": -1, ">>": -2, ">>=": -2 }));

/** How many angle brackets a token of a type opens; negative if it closes them. */
export function angleStep(token: Token | undefined): number {
  return ANGLE_STEPS.get(token?.text ?? "") ?? 0;
}

export function opens(token: Token | undefined): boolean {
  return token !== undefined && CLOSERS.has(token.text);
}

export function closes(token: Token | undefined): boolean {
  return token?.text === ")" || token?.text === "]" || token?.text === "}";
}

/** How deep the brackets nest; undefined if they do not pair up. */
export function bracketDepth(tokens: readonly Token[]): number | undefined {
  const awaited: (string | undefined)[] = [];
  let deepest = 0;
  for (const token of tokens) {
    if (token.kind !== "punctuation") continue;
    if (opens(token)) deepest = Math.max(deepest, awaited.push(CLOSERS.get(token.text)));
    else if (closes(token) && awaited.pop() !== token.text) return undefined;
  }
  return awaited.length === 0 ? deepest : undefined;
}

/** The index of the bracket that pairs with the one at `index`, in either direction; `index` for any other token. */
export function partnerOf(tokens: readonly Token[], index: number): number {
  const step = closes(tokens[index]) ? -1 : 1;
  let depth = 0;
  for (let at = index; at >= 0 && at < tokens.length; at += step) {
    if (opens(tokens[at])) depth++;
    else if (closes(tokens[at])) depth--;
    if (depth === 0) return at;
  }
  return index;
}

/** The entries of a list, split at the commas outside brackets. A trailing comma adds no entry. */
export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const entries: Token[][] = [];
  let start = 0;
  for (let at = 0; at < tokens.length; at++) {
    if (opens(tokens[at])) at = partnerOf(tokens, at);
    else if (tokens[at]?.text === ",") {
      entries.push(tokens.slice(start, at));
      start = at + 1;
    }
  }
  return start < tokens.length ? [...entries, tokens.slice(start)] : entries;
}
