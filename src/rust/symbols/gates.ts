import { memoByObject } from "../../base/memo.ts";
import type { SourceFile } from "../crate.ts";
import { type Attribute, attributesAt } from "../syntax/attributes.ts";
import { angleStep, closes, opens, partnerOf, splitAtCommas } from "../syntax/brackets.ts";
import type { Token } from "../syntax/tokens.ts";
import { type Condition, conditionOf } from "./conditions.ts";
import { macroOpenedAt, openersAround } from "./macros/token-context.ts";

/** Code under `cfg`. It is found from the tokens, so that macro input and what the parser cannot read count too. */
export interface Gate {
  /** Indexes into `file.code`, from after the attributes and any visibility. */
  readonly first: number;
  readonly end: number;
  readonly condition: Condition;
}

const ENDS_WITH_SEMICOLON = new Set(["use", "let", "type", "static"]);
const ENDS_WITH_BRACE = new Set("fn struct enum union impl trait mod unsafe async extern const for".split(" "));

export const gatesOf = memoByObject((file: SourceFile): Gate[] => {
  const { code } = file;
  const gates: Gate[] = [];
  if (!/\bcfg/.test(file.text)) return gates;
  for (let at = 0; at < code.length; at++) {
    if (code[at]?.text !== "#" || attributesAt(code, at).length === 0) continue;
    const [hash, isInner] = [at, code[at + 1]?.text === "!"];
    const attributes: Attribute[] = [];
    do {
      attributes.push(...attributesAt(code, at));
      at = partnerOf(code, at + (isInner ? 2 : 1)) + 1;
    } while (!isInner && code[at]?.text === "#" && code[at + 1]?.text === "[");
    const next = at--;
    const parts = attributes.flatMap((attribute) => conditionIn(file, attribute) ?? []);
    if (parts.length === 0) continue;
    const condition: Condition = { kind: "all", parts };
    if (isInner) gates.push({ ...ownerOfInner(file, hash), condition });
    else if (code[hash - 1]?.text === "if") gates.push(...branchesAt(code, next, condition));
    else gates.push({ ...entryAt(code, next), condition });
  }
  return gates;
});

export function gatesAround(file: SourceFile, index: number): Gate[] {
  return gatesOf(file).filter(({ first, end }) => first <= index && index < end);
}

/** A condition of which we know nothing, and which is like no other. */
export function unknownCondition(file: SourceFile, offset: number): Condition {
  return { kind: "option", name: `${file.path}:${offset}` };
}

/** The items and statements between a pair of brackets, each under `condition`. */
export function entriesIn(code: readonly Token[], open: number, condition: Condition): Gate[] {
  const entries: Gate[] = [];
  for (let at = open + 1, close = partnerOf(code, open); at < close; ) {
    while (code[at]?.text === "#" && code[at + 1]?.text === "[") at = partnerOf(code, at + 1) + 1;
    const entry = entryAt(code, at);
    entries.push({ ...entry, condition });
    at = Math.max(at + 1, entry.end);
  }
  return entries;
}

/** Plain `cfg(test)` is left out, as both of its sides are checked. */
function conditionIn(file: SourceFile, { name, input, conditional, span }: Attribute): Condition | undefined {
  if (conditional) return name === "cfg" ? unknownCondition(file, span.start) : undefined;
  const [predicate = []] = name === "cfg" ? splitAtCommas(input) : [];
  const isTest = predicate.length === 1 && predicate[0]?.text === "test";
  return name === "cfg" && !isTest ? conditionOf(predicate) : undefined;
}

/** An inner attribute takes the whole item with it, or else the block or the file. */
function ownerOfInner(file: SourceFile, hash: number): Omit<Gate, "condition"> {
  const { code } = file;
  const [open] = openersAround(file, hash);
  if (open === undefined) return { first: -1, end: code.length };
  let first = open;
  while (first > 0 && ![";", "{", "}", "]", "pub"].includes(code[first - 1]?.text ?? "")) first--;
  return { first: macroOpenedAt(file, open) ? open : first, end: partnerOf(code, open) + 1 };
}

/** What `cfg_if!` holds in `if #[cfg(…)] { … } else { … }`. The earlier branches of a chain are not counted in. */
function branchesAt(code: readonly Token[], open: number, condition: Condition): Gate[] {
  const after = partnerOf(code, open) + 1;
  const hasElse = code[after]?.text === "else" && code[after + 1]?.text === "{";
  const otherwise = hasElse ? entriesIn(code, after + 1, { kind: "not", parts: [condition] }) : [];
  return [...entriesIn(code, open, condition), ...otherwise];
}

/** The item, statement, field, parameter or arm that starts at `start`, with its `;` or `,`. In doubt it ends early. */
function entryAt(code: readonly Token[], start: number): Omit<Gate, "condition"> {
  const textAt = (at: number): string => code[at]?.text ?? "";
  const first =
    textAt(start) !== "pub" ? start : textAt(start + 1) === "(" ? partnerOf(code, start + 1) + 1 : start + 1;
  const needsSemicolon =
    ENDS_WITH_SEMICOLON.has(textAt(first)) || (textAt(first) === "const" && textAt(first + 2) === ":");
  const isListed = !needsSemicolon && !ENDS_WITH_BRACE.has(textAt(first));
  let angles = 0;
  for (let at = first; at < code.length; at++) {
    if (closes(code[at])) return { first, end: at };
    const text = textAt(at);
    if (opens(code[at])) at = partnerOf(code, at);
    else angles = Math.max(0, angles + angleStep(code[at]));
    const endsWithBrace = text === "{" && !needsSemicolon && ![":", "=", "=>", "else", ";"].includes(textAt(at + 1));
    const endsEntry = isListed && text === "," && (angles === 0 || textAt(first + 1) !== ":");
    if (text === ";" || endsWithBrace || endsEntry) return { first, end: at + 1 };
  }
  return { first, end: code.length };
}
