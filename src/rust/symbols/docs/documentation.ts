import type { SourceFile } from "../../crate.ts";
import { attributesAt } from "../../syntax/attributes.ts";
import { partnerOf, splitAtCommas } from "../../syntax/brackets.ts";
import { indexFrom, type Token } from "../../syntax/tokens.ts";
import { ALWAYS, type Condition, conditionOf } from "../conditions.ts";
import { contentOf } from "../string-literal.ts";

/** A line of documentation, from a comment or a `doc` attribute. */
export interface Line {
  readonly start: number;
  readonly text: string;
  /** Whether the file holds `text` at `start`. */
  readonly isVerbatim: boolean;
  readonly condition: Condition;
  /** The tokens from which a macro makes the text. */
  readonly expression?: readonly Token[];
}

/** Macros whose output can be read from their input. */
const PLAIN_MACROS = new Set(["concat", "stringify", "env", "line", "file", "module_path"]);

/** The lines of each item's documentation. Comments and attributes with nothing else between them are one text. */
export function documentationOf(file: SourceFile): Line[][] {
  const { tokens, code } = file;
  const texts: Line[][] = [[]];
  let wasInner = false;
  const add = (lines: readonly Line[], isInner: boolean): void => {
    if (isInner !== wasInner) texts.push([]);
    wasInner = isInner;
    for (const line of lines) texts.at(-1)?.push(line);
  };
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at];
    if (token === undefined || token.kind === "comment") continue;
    const hash = token.text === "#" || token.text === "$" ? indexFrom(code, token.start) : -1;
    const [attribute] = attributesAt(code, hash);
    if (token.kind === "doc-comment") add(linesOfComment(token), token.text[2] === "!");
    else if (attribute !== undefined) {
      const isInner = code[hash + 1]?.text === "!";
      const content = code.slice(hash + (isInner ? 3 : 2), indexFrom(code, attribute.span.end) - 1);
      add(linesOfAttribute(content, ALWAYS), isInner);
      at = indexFrom(tokens, attribute.span.end) - 1;
    } else if (token.text === "$" && code[hash + 1]?.text === "(" && code[hash + 2]?.text === "#") {
      // `$(#[$attribute])*` in a macro rule.
      const close = partnerOf(code, hash + 1);
      if (code[close - 1]?.text !== "]") continue;
      add([computed(code.slice(hash + 2, close), ALWAYS)], false);
      at = indexFrom(tokens, code[close + 1]?.start ?? file.text.length);
    } else if (texts.at(-1)?.length) texts.push([]);
  }
  return texts.filter((lines) => lines.length > 0);
}

export function holdsFence(text: string): boolean {
  return /```|~~~/.test(text);
}

export function mayHoldFence(expression: readonly Token[]): boolean {
  return expression.some(({ kind, text }, at) => {
    if (kind === "string") return holdsFence(text);
    if (expression[at + 1]?.text === "!") return !PLAIN_MACROS.has(text);
    return text === "$" && expression[at - 3]?.text !== "stringify";
  });
}

function linesOfAttribute(content: readonly Token[], condition: Condition): Line[] {
  const [name, next, value] = content;
  if (name?.text === "cfg_attr") {
    const [predicate = [], ...entries] = splitAtCommas(content.slice(2, -1));
    const inner: Condition = { kind: "all", parts: [condition, conditionOf(predicate)] };
    return entries.flatMap((entry) => linesOfAttribute(entry, inner));
  }
  if (name?.text === "$") return [computed(content, condition)];
  if (name?.text !== "doc" || next?.text !== "=") return [];
  return value?.kind === "string" && content.length === 3
    ? linesOfString(value, condition)
    : [computed(content.slice(2), condition)];
}

function computed(expression: readonly Token[], condition: Condition): Line {
  return { start: expression[0]?.start ?? 0, text: "", isVerbatim: false, condition, expression };
}

function linesOfString(literal: Token, condition: Condition): Line[] {
  const { value, offsets } = contentOf(literal.text);
  return [...value.matchAll(/(?<=^|\n)[^\n]*/g)].map(({ 0: text, index }) => {
    const offset = offsets[index] ?? 0;
    return { start: literal.start + offset, text, isVerbatim: literal.text.startsWith(text, offset), condition };
  });
}

function linesOfComment({ start, text }: Token): Line[] {
  const plain = { isVerbatim: true, condition: ALWAYS };
  if (text.startsWith("//")) return [{ start: start + 3, text: text.slice(3), ...plain }];
  const body = text.slice(3, -2);
  const isStarred = !/\n[ \t]*[^\s*]/.test(body);
  return [...body.matchAll(/(?<=^|\n)([ \t]*\*)?([^\n]*)/g)].map((line) => {
    const margin = isStarred ? (line[1]?.length ?? 0) : 0;
    return { start: start + 3 + line.index + margin, text: line[0].slice(margin), ...plain };
  });
}
