import type { Random } from "../../../base/random.ts";
import { findItems } from "../../../dataset/labels/items.ts";
import type { SourceFile } from "../../../rust/crate.ts";
import { indexFrom, type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import { linesOf } from "../../../text/lines.ts";
import type { MutationContext, Site } from "../mutation.ts";
import { indentBefore, lexableFiles, newlineOf } from "../shared/lexical.ts";
import { compose, type Grammar } from "./grammar.ts";
import { spacedOut } from "./spacing.ts";

const BEFORE_STEP = new Set([";", "{", "}", ","]);

/** A comment above every function, `impl` and trait, and about every ten lines of a body; in macro bodies too. */
export function* commentSites(context: MutationContext, grammar: Grammar): Generator<Site> {
  for (const file of lexableFiles(context)) {
    const newline = newlineOf(file.text);
    for (const [{ start }, random] of placesIn(file, context.random)) {
      const indent = indentBefore(file.text, start) ?? "";
      const cue = compose(grammar, random);
      const span = { start: start - indent.length, end: start - indent.length };
      yield { edits: [{ file: file.path, span, parts: [`${indent}// ${cue}${newline}`] }], cannotFail: true, cue };
    }
  }
}

/** Each place is the first token of its line, so the line's start lies in no literal or comment. */
function placesIn({ path, text, tokens, code }: SourceFile, stepRandom: Random): Map<Token, Random> {
  const startsLine = ({ kind, start }: Token) => kind !== "shebang" && indentBefore(text, start) !== undefined;
  const leaders = tokens.filter(startsLine);
  const steps = code.filter((token, at) => startsStep(code[at - 1], token) && startsLine(token));
  const { lineAt } = linesOf(text);
  const lineOf = ({ start }: Token) => lineAt(start);
  const places = new Map<Token, Random>();
  let coveredTo = 0;
  for (const [index, { kind, name, header, whereClause, span }] of findItems(text).entries()) {
    const random = stepRandom.fork(path, index, name);
    const above = leaders[indexFrom(leaders, header.start + 1) - 1];
    if (above !== undefined) places.set(above, random);
    if (kind !== "fn" || span.start < coveredTo) continue;
    coveredTo = span.end;
    const body = tokensIn(steps, { start: (whereClause ?? header).end, end: span.end });
    for (const step of spacedOut(body, lineOf, lineAt(header.start), random)) places.set(step, random);
  }
  return places;
}

/** A statement, an arm or an entry of a list. */
function startsStep(previous: Token | undefined, { text }: Token): boolean {
  return BEFORE_STEP.has(previous?.text ?? "") && !/^([{})\]]|else)$/.test(text);
}
