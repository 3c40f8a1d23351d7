import { partnerOf } from "../../../rust/syntax/brackets.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";

/** What rustfmt adds and removes all the time, in the order in which we suspect it of a mismatch. */
const OPTIONAL = [",", ";", "{"];
const MAX_SKIP = 48;
const PROOF_LENGTH = 3;

/**
 * For each token of `before`, the index of the same token in `after`, or -1. The two lists must be nearly the same.
 * Greedy with a bounded search, and so linear where a general diff would be quadratic.
 */
export function align(before: readonly Token[], after: readonly Token[]): Int32Array {
  const matches = new Int32Array(before.length).fill(-1);
  const [left, right] = [new Cursor(before), new Cursor(after)];
  while (left.token !== undefined && right.token !== undefined) {
    if (isSame(left.token, right.token)) {
      matches[left.index] = right.index;
      left.advance(1);
      right.advance(1);
    } else if (!OPTIONAL.some((text) => left.drop(text) || right.drop(text))) {
      const [leftSkip, rightSkip] = nearestAgreement(left, right);
      left.advance(leftSkip);
      right.advance(rightSkip);
    }
  }
  return matches;
}

class Cursor {
  index = 0;
  readonly #tokens: readonly Token[];
  readonly #droppedClosers = new Set<number>();

  constructor(tokens: readonly Token[]) {
    this.#tokens = tokens;
  }

  get token(): Token | undefined {
    return this.peek(0);
  }

  peek(distance: number): Token | undefined {
    return this.#tokens[this.index + distance];
  }

  advance(distance: number): void {
    this.index += distance;
    while (this.#droppedClosers.has(this.index)) this.index++;
  }

  /** Passes over the next token if it is `text`. A brace takes its partner with it. */
  drop(text: string): boolean {
    if (this.token?.text !== text) return false;
    if (text === "{") this.#droppedClosers.add(partnerOf(this.#tokens, this.index));
    this.advance(1);
    return true;
  }
}

function nearestAgreement(left: Cursor, right: Cursor): [number, number] {
  for (let total = 1; total <= MAX_SKIP; total++) {
    for (let skip = 0; skip <= total; skip++) {
      let agreed = 0;
      while (agreed < PROOF_LENGTH && isSame(left.peek(skip + agreed), right.peek(total - skip + agreed))) agreed++;
      if (agreed === PROOF_LENGTH) return [skip, total - skip];
    }
  }
  return [1, 1];
}

/** rustfmt re-indents comments, and changes the line endings in strings. */
function isSame(a: Token | undefined, b: Token | undefined): boolean {
  if (a?.text === b?.text) return true;
  if (a === undefined || a.kind !== b?.kind || a.kind === "identifier" || a.kind === "punctuation") return false;
  return a.text.replace(/\s+/g, "") === b.text.replace(/\s+/g, "");
}
