import { type RustfmtOptions, rustfmt } from "../../../cargo/rustfmt.ts";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { KNOWN_MACROS } from "../../../rust/symbols/macros/known-macros.ts";
import { isEditable } from "../../../rust/syntax/editable.ts";
import { type MacroInput, outermostMacros } from "../../../rust/syntax/macro-input.ts";
import type { Token } from "../../../rust/syntax/tokens.ts";
import type { Span } from "../../../text/edit.ts";
import type { MutationContext, Site } from "../mutation.ts";
import { lexableFiles } from "../shared/lexical.ts";
import { withinAny } from "../shared/spans.ts";
import { layoutEdits } from "./layout-edits.ts";

/** One site for each file, from a single run of rustfmt. */
export async function formatSites(context: MutationContext, options: RustfmtOptions): Promise<Site[]> {
  const { crate, skip } = context;
  const files = [...lexableFiles(context)];
  const results = await rustfmt(
    files.map(({ text }) => text),
    crate.edition,
    options,
  );
  const isStandard = standardMacros(crate);
  return files.flatMap((file, index) => {
    const result = results[index];
    if (result?.kind === "refused") skip(file.path, { start: 0, end: file.text.length }, result.reason);
    if (result?.kind !== "formatted" || result.text === file.text) return [];
    const edits = layoutEdits(file, result.text, freeLayoutOf(file, isStandard));
    return edits.length > 0 ? [{ edits, cannotFail: true }] : [];
  });
}

/** Layout is free in code, and in the arguments of the standard macros, which read them as code. */
function freeLayoutOf(file: SourceFile, isStandard: StandardMacros): (span: Span) => boolean {
  const { code } = file;
  const inputs: Span[] = [];
  const nestedInputs: Span[] = [];
  for (const macro of outermostMacros(code)) {
    const bang = code[macro.open - 1];
    if (bang === undefined || !isStandard(code, macro) || !isEditable(file, bang)) continue;
    inputs.push(inputOf(code, macro));
    // `assert!` quotes a macro call in its condition token by token, even a standard one.
    const argumentTokens = code.slice(macro.open + 1, macro.close);
    for (const nested of outermostMacros(argumentTokens)) nestedInputs.push(inputOf(argumentTokens, nested));
  }
  const [isArgument, isNested] = [withinAny(inputs), withinAny(nestedInputs)];
  return (span) => (isArgument(span.start) ? !isNested(span.start) : isEditable(file, span));
}

/** With the closing bracket, so that it holds the start of every gap in the input. */
function inputOf(code: SourceFile["code"], { open, close }: MacroInput): Span {
  return { start: code[open]?.end ?? 0, end: code[close]?.end ?? 0 };
}

type StandardMacros = (code: readonly Token[], macro: MacroInput) => boolean;

/** These parse their arguments as code, and never quote them as written. Logging macros may quote a field's name. */
const LAYOUT_BLIND = [...KNOWN_MACROS].filter(([, { kind }]) => kind !== "message").map(([name]) => name);
const STANDARD_CRATES = new Set(["std", "core", "alloc"]);

/** Tells a call of one of those macros, unless the crate defines or imports another of the same name. */
function standardMacros(crate: Crate): StandardMacros {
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
