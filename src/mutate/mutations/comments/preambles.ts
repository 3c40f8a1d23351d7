import type { SourceFile } from "../../../rust/crate.ts";
import { type Attribute, attributesAt, isInnerDoc } from "../../../rust/syntax/attributes.ts";
import { partnerOf } from "../../../rust/syntax/brackets.ts";
import { indexFrom, type Token } from "../../../rust/syntax/tokens.ts";

/** The doc comments and attributes that belong to one owner, and are all inner or all outer. */
export interface Preamble {
  readonly isInner: boolean;
  readonly start: number;
  readonly docs: Token[];
  readonly attributes: Attribute[];
  /** The index in `file.code` of the token that follows. */
  next: number;
}

export function preamblesOf({ tokens, code }: SourceFile): Preamble[] {
  const preambles: Preamble[] = [];
  const preambleAt = ({ start }: Token, isInner: boolean): Preamble => {
    const [last, next] = [preambles.at(-1), indexFrom(code, start)];
    if (last?.next === next && last.isInner === isInner) return last;
    const fresh = { isInner, start, docs: [], attributes: [], next };
    preambles.push(fresh);
    return fresh;
  };
  for (const token of tokens) {
    if (token.kind === "doc-comment") preambleAt(token, isInnerDoc(token)).docs.push(token);
    if (token.text !== "#") continue;
    const hash = indexFrom(code, token.start);
    const open = code[hash + 1]?.text === "!" ? hash + 2 : hash + 1;
    if (code[open]?.text !== "[") continue;
    const preamble = preambleAt(token, open === hash + 2);
    preamble.attributes.push(...attributesAt(code, hash));
    preamble.next = partnerOf(code, open) + 1;
  }
  return preambles;
}
