import { opens, partnerOf } from "./brackets.ts";
import type { Token } from "./tokens.ts";

/** Keywords that an expression or a type can follow, so that `if !(a)` is not a call of a macro named `if`. */
const BEFORE_NEGATION = new Set("as break const else for if impl in match mut return while yield".split(" "));

export interface MacroInput {
  /** The last part of the macro's path; for a definition, the name that it defines. */
  readonly name: string;
  readonly isDefinition: boolean;
  /** The indexes of the brackets around the input. */
  readonly open: number;
  readonly close: number;
}

/** The macro call or `macro_rules!` definition whose `!` is at `bang`. `code` holds no comments. */
export function macroAt(code: readonly Token[], bang: number): MacroInput | undefined {
  const before = code[bang - 1];
  if (code[bang]?.text !== "!" || before?.kind !== "identifier" || BEFORE_NEGATION.has(before.text)) return undefined;
  const after = code[bang + 1];
  const isDefinition = before.text === "macro_rules" && after?.kind === "identifier";
  const open = bang + (isDefinition ? 2 : 1);
  if (!opens(code[open])) return undefined;
  return { name: isDefinition ? after.text : before.text, isDefinition, open, close: partnerOf(code, open) };
}

/** The macro calls and definitions that are not inside another. */
export function* outermostMacros(code: readonly Token[]): Generator<MacroInput> {
  for (let at = 0; at < code.length; at++) {
    const macro = macroAt(code, at);
    if (macro === undefined) continue;
    yield macro;
    at = macro.close;
  }
}
