import type { Crate } from "../../../rust/crate.ts";
import { KNOWN_MACROS } from "../../../rust/symbols/macros/known-macros.ts";
import type { MacroInput } from "../../../rust/syntax/macro-input.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";

export type StandardMacros = (code: readonly Token[], macro: MacroInput) => boolean;

/** These parse their arguments as code, and never quote them as written. Logging macros may quote a field's name. */
const LAYOUT_BLIND = [...KNOWN_MACROS].filter(([, { kind }]) => kind !== "message").map(([name]) => name);
const STANDARD_CRATES = new Set(["std", "core", "alloc"]);

/** Tells a call of one of those macros, unless the crate defines or imports another of the same name. */
export function standardMacros(crate: Crate): StandardMacros {
  const names = new Set(LAYOUT_BLIND);
  for (const { code } of crate.files) {
    let isForeignImport = false;
    for (const [at, { text }] of code.entries()) {
      if (text === "use") isForeignImport = !STANDARD_CRATES.has(code[at + 1]?.text ?? "");
      else if (text === ";") isForeignImport = false;
      else if (isForeignImport || code[at - 2]?.text === "macro_rules" || code[at - 1]?.text === "as")
        names.delete(text);
    }
  }
  return (code, { name, open, isDefinition }) => !isDefinition && names.has(name) && code[open - 3]?.text !== "::";
}
