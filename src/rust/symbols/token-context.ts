import { closes, opens } from "../brackets.ts";
import type { SourceFile } from "../crate.ts";
import { type MacroInput, macroAt } from "../macro-input.ts";

interface Nesting {
  /** For each token, the index of the bracket that opens its group, or -1. */
  readonly openers: Int32Array;
  /** By the index of the opening bracket. */
  readonly macros: ReadonlyMap<number, MacroInput>;
  /** The opening brackets that have a `#[cfg(…)]` somewhere inside. */
  readonly conditional: ReadonlySet<number>;
}

const nestings = new WeakMap<SourceFile, Nesting>();

function nestingOf(file: SourceFile): Nesting {
  const known = nestings.get(file);
  if (known !== undefined) return known;
  const { code } = file;
  const openers = new Int32Array(code.length);
  const macros = new Map<number, MacroInput>();
  const conditional = new Set<number>();
  let opener = -1;
  for (const [index, token] of code.entries()) {
    if (closes(token)) opener = openers[opener] ?? -1;
    openers[index] = opener;
    if (opens(token)) opener = index;
    const macro = macroAt(code, index);
    if (macro !== undefined) macros.set(macro.open, macro);
    if (token.text !== "cfg" || code[index - 1]?.text !== "[") continue;
    for (let outer = opener; outer >= 0; outer = openers[outer] ?? -1) conditional.add(outer);
  }
  nestings.set(file, { openers, macros, conditional });
  return { openers, macros, conditional };
}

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
  return nestingOf(file).conditional.has(macro.open);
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
