import { memoByObject } from "../../../base/memo.ts";
import type { SourceFile } from "../../crate.ts";
import { attributesAt } from "../../syntax/attributes.ts";
import { closes, opens } from "../../syntax/brackets.ts";
import { type MacroInput, macroAt } from "../../syntax/macro-input.ts";

interface Nesting {
  /** For each token, the index of the bracket that opens its group, or -1. */
  readonly openers: Int32Array;
  /** By the index of the opening bracket. */
  readonly macros: ReadonlyMap<number, MacroInput>;
  /** The opening brackets that have an attribute somewhere inside, each with whether one of those is a `cfg`. */
  readonly withAttributes: ReadonlyMap<number, boolean>;
}

const nestingOf = memoByObject(({ code }: SourceFile): Nesting => {
  const openers = new Int32Array(code.length);
  const macros = new Map<number, MacroInput>();
  const withAttributes = new Map<number, boolean>();
  let opener = -1;
  for (let index = 0; index < code.length; index++) {
    const token = code[index];
    if (closes(token)) opener = openers[opener] ?? -1;
    openers[index] = opener;
    if (token?.kind !== "punctuation") continue;
    if (opens(token)) opener = index;
    const macro = macroAt(code, index);
    if (macro !== undefined) macros.set(macro.open, macro);
    if (token.text !== "#") continue;
    const isCondition = attributesAt(code, index).some(({ name }) => name === "cfg");
    for (let outer = opener; outer >= 0; outer = openers[outer] ?? -1) {
      withAttributes.set(outer, isCondition || (withAttributes.get(outer) ?? false));
    }
  }
  return { openers, macros, withAttributes };
});

/** The indexes in `file.code` of the open brackets around a token, innermost first. */
export function* openersAround(file: SourceFile, index: number): Generator<number> {
  const { openers } = nestingOf(file);
  for (let at = openers[index] ?? -1; at >= 0; at = openers[at] ?? -1) yield at;
}

/** Every macro call and definition, nested ones too. */
export function macrosOf(file: SourceFile): Iterable<MacroInput> {
  return nestingOf(file).macros.values();
}

export function macroOpenedAt(file: SourceFile, open: number): MacroInput | undefined {
  return nestingOf(file).macros.get(open);
}

export function holdsCondition(file: SourceFile, macro: MacroInput): boolean {
  return nestingOf(file).withAttributes.get(macro.open) ?? false;
}

export function holdsAttribute(file: SourceFile, open: number): boolean {
  return nestingOf(file).withAttributes.has(open);
}

/** The macro calls and definitions around a token, innermost first. */
export function macrosAround(file: SourceFile, index: number): MacroInput[] {
  return [...openersAround(file, index)].flatMap((open) => macroOpenedAt(file, open) ?? []);
}

const BEFORE_OTHER_NAME = new Set(". :: fn struct enum union trait type mod use const static as".split(" "));

/**
 * Whether the tokens from `first` to `last` can only be a variable's binding or use, judged by their neighbours: no
 * field, method, item, path or named argument. For places where there is no tree to ask.
 */
export function standsAsValue(file: SourceFile, first: number, last = first): boolean {
  const [before = "", after = ""] = [file.code[first - 1]?.text, file.code[last + 1]?.text];
  if (BEFORE_OTHER_NAME.has(before) || after === "::" || after === "!") return false;
  if (after === ":") return before === "let" || before === "mut" || before === "|";
  return !(after === "=" && before === ",") && !mayBeShorthand(file, first, last);
}

/** Whether the tokens could be a whole entry of `Name { … }`. */
export function mayBeShorthand(file: SourceFile, first: number, last = first): boolean {
  const { code } = file;
  const startsEntry = ["{", ",", "]", "ref", "mut"].includes(code[first - 1]?.text ?? "");
  if (!startsEntry || ![",", "}"].includes(code[last + 1]?.text ?? "")) return false;
  const [open = -1] = openersAround(file, first);
  const owner = code[open - 1];
  if (code[open]?.text !== "{" || owner === undefined) return false;
  return (
    owner.text === ">" || (owner.kind === "identifier" && !["else", "unsafe", "loop", "move"].includes(owner.text))
  );
}
