import type { Random } from "../../base/random.ts";
import { partnerOf } from "../../rust/brackets.ts";
import type { SourceFile } from "../../rust/crate.ts";
import type { Token } from "../../rust/tokens.ts";
import { linesOf } from "../../text/lines.ts";
import { itemEnd } from "../comments/item-end.ts";
import { indentBefore, lexableFiles, newlineOf } from "../lexical.ts";
import type { MutationContext, Site } from "../mutation.ts";
import { compose, type Grammar } from "./grammar.ts";
import { spacedOut } from "./spacing.ts";

/** After any other token, `impl` starts a type. `*` and `+` end the repetitions of a macro rule. */
const BEFORE_ITEM = new Set([undefined, ";", "{", "}", "]", "unsafe", "default", "*", "+"]);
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
function placesIn(file: SourceFile, stepRandom: Random): Map<Token, Random> {
  const { code, text } = file;
  const lines = linesOf(text);
  const places = new Map<Token, Random>();
  let lineLeader: Token | undefined;
  let coveredTo = 0;
  let count = 0;
  for (const [index, token] of code.entries()) {
    if (indentBefore(text, token.start) !== undefined) lineLeader = token;
    if (!startsItem(code, index)) continue;
    const random = stepRandom.fork(file.path, count++, code[index + 1]?.text ?? "");
    const above = lineLeader ?? firstOfFile(file);
    if (above !== undefined) places.set(above, random);
    if (token.text !== "fn" || index < coveredTo) continue;
    coveredTo = itemEnd(code, index);
    const steps = stepsOf(file, coveredTo);
    const lineOf = ({ start }: Token) => lines.lineAt(start);
    for (const step of spacedOut(steps, lineOf, lineOf(token), random)) places.set(step, random);
  }
  return places;
}

/** For a file whose first line has a comment before its code. Nothing may go above a shebang. */
function firstOfFile({ tokens }: SourceFile): Token | undefined {
  return tokens.find(({ kind }) => kind !== "shebang");
}

function startsItem(code: readonly Token[], index: number): boolean {
  const [previous, keyword, next] = [code[index - 1]?.text, code[index]?.text, code[index + 1]];
  if (keyword === "impl") return BEFORE_ITEM.has(previous) || (previous === "(" && code[index - 2]?.text === "$");
  return (keyword === "fn" || keyword === "trait") && (next?.kind === "identifier" || next?.text === "$");
}

/** The lines of the body ending at `close` on which a statement, an arm or a list entry starts. */
function stepsOf({ code, text }: SourceFile, close: number): Token[] {
  const open = code[close]?.text === "}" ? partnerOf(code, close) : close;
  return code
    .slice(open + 1, close)
    .filter((token, at) => BEFORE_STEP.has(code[open + at]?.text ?? "") && token.text !== "}" && token.text !== "else")
    .filter(({ start }) => indentBefore(text, start) !== undefined);
}
