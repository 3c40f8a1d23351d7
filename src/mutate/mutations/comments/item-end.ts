import { closes, opens, partnerOf } from "../../../rust/syntax/brackets.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";

const AFTER_CONST_ARGUMENT = new Set([",", ">", ">>"]);

/**
 * The index of the `;` or `}` that ends the item going on at `index`, or else of the bracket that closes its
 * surroundings. Reads tokens, so it works in macro bodies too.
 */
export function itemEnd(code: readonly Token[], index: number): number {
  for (let at = index; at < code.length; at++) {
    const token = code[at];
    if (token?.text === ";" || closes(token)) return at;
    if (!opens(token)) continue;
    at = partnerOf(code, at);
    if (token?.text === "{" && !AFTER_CONST_ARGUMENT.has(code[at + 1]?.text ?? "")) return at;
  }
  return code.length - 1;
}
