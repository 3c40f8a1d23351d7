import { WorkError } from "../base/errors.ts";
import { fromByteOffsets } from "../cargo/check/byte-offsets.ts";
import type { SourceFile } from "../rust/crate.ts";
import { isShorthand } from "../rust/symbols/mentions.ts";
import { plainName, wordsOf } from "../rust/symbols/symbol.ts";
import { parentOf } from "../rust/syntax/nodes.ts";
import { loadParser, parseSource } from "../rust/syntax/parse.ts";
import { applyEdits } from "../text/apply-edits.ts";
import type { Dependencies } from "./dependencies.ts";
import { holderOf, markOf, type RenamedItem, spelling, withOriginalNames } from "./original-crate.ts";
import { type Diagnostic, type DiagnosticSpan, PROGRAM_FILE, type Program, withDiagnoser } from "./run-programs.ts";
import type { CheckerProfile } from "./sandbox-profile.ts";
import type { SubjectCrate } from "./subject-crate.ts";

// A trigger is stored as it was written, and gets a mutated sample's names only when it runs. So no mutation reads it.
// Only the compiler can tell whether `v.len()` means the crate's `len`, so it is asked, with the trigger's own settings.

/** Those of a sample's `originalNames` that a program may use. One that has a new name already was written for it. */
export function renamesFor(text: string, originalNames: Readonly<Record<string, string>>): Program["renames"] {
  const words = new Set(wordsOf(text).map(plainName));
  const used = Object.entries(originalNames).filter(([to, from]) => words.has(from) && !words.has(to));
  return used.length > 0 ? used : undefined;
}

/** The text of each of `programs` that has renames, in the names that `crate` has now. Else why it has none. */
export async function followRenames(
  profile: CheckerProfile,
  crate: SubjectCrate,
  dependencies: Dependencies,
  programs: readonly Program[],
): Promise<Map<Program, string | WorkError>> {
  const texts = new Map<Program, string | WorkError>();
  const affected = programs.filter(({ renames }) => renames !== undefined);
  if (affected.length === 0) return texts;
  await loadParser();
  const { files, items } = withOriginalNames(crate.files, new Map(affected.flatMap(({ renames = [] }) => renames)));
  await withDiagnoser(profile, { ...crate, files }, dependencies, async (diagnose) => {
    for (const program of affected) {
      try {
        texts.set(program, respelled(program.text, await diagnose(program), items));
      } catch (error) {
        if (!(error instanceof WorkError)) throw error;
        texts.set(program, new WorkError(`it cannot follow the sample's renames: ${error.message}`));
      }
    }
  });
  return texts;
}

/** The index of a token of the program, and what it names. */
type Use = readonly [index: number, item: RenamedItem];

function respelled(text: string, diagnostics: readonly Diagnostic[], items: readonly RenamedItem[]): string {
  const file = parseSource(PROGRAM_FILE, text);
  try {
    const uses = new Map<number, string>();
    for (const [index, { from, to }] of [...reportedUses(file, diagnostics, items), ...silentUses(file, items)]) {
      if ((uses.get(index) ?? to) !== to) throw new WorkError(`one "${from}" in a macro stands for two functions`);
      uses.set(index, to);
    }
    const edits = file.code.flatMap((token, index) => {
      const to = uses.get(index);
      if (to === undefined) return [];
      const field = isShorthand({ source: file, index }) ? `${token.text}: ` : "";
      return { span: { start: token.start, end: token.end }, parts: [field + spelling(to)] };
    });
    return applyEdits(text, edits).text;
  } finally {
    file.dispose();
  }
}

function reportedUses(file: SourceFile, diagnostics: readonly Diagnostic[], items: readonly RenamedItem[]): Use[] {
  const offsetOf = fromByteOffsets(file.text);
  /** A name that a macro is given lies in the macro's call. */
  const tokenAt = (span: DiagnosticSpan | undefined, name: string): number => {
    if (span === undefined) return -1;
    const [start, end] =
      span.file_name === PROGRAM_FILE ? [offsetOf(span.byte_start), offsetOf(span.byte_end)] : [0, 0];
    const index = file.code.findLastIndex(
      (token) => start <= token.start && token.end <= end && plainName(token.text) === name,
    );
    return index >= 0 ? index : tokenAt(span.expansion?.span, name);
  };
  return diagnostics.flatMap((diagnostic) => {
    const primary = diagnostic.spans.find(({ is_primary }) => is_primary);
    const uses = items
      .filter((item) => isAbout(diagnostic, item))
      .map((item): Use => [tokenAt(primary, item.from), item]);
    return uses.filter(([index]) => index >= 0).slice(0, 1);
  });
}

/** A fix may make a method private or give it a bound. The call is then an error, and draws no warning. */
function isAbout(diagnostic: Diagnostic, item: RenamedItem): boolean {
  const { code, message } = diagnostic;
  switch (code?.code) {
    case "deprecated":
      // What lies inside a deprecated item inherits its note.
      return message.endsWith(`${item.from}\`: ${markOf(item)}`);
    case "E0603":
    case "E0624":
      return JSON.stringify(diagnostic).includes(markOf(item));
    case "E0599":
      return message.includes("trait bounds") && item.owners.some((owner) => wordsOf(message).includes(owner));
    default:
      return false;
  }
}

/** The compiler says nothing where a program implements a deprecated member of a trait, or goes through a module. */
function silentUses(file: SourceFile, items: readonly RenamedItem[]): Use[] {
  return file.code.flatMap(({ text, start, end }, index) => {
    const isMeant = ({ from, isModule, isInTrait, owners }: RenamedItem): boolean => {
      if (from !== plainName(text)) return false;
      if (isModule) return file.code[index + 1]?.text === "::";
      const name = isInTrait ? file.root.namedDescendantForIndex(start, end) : null;
      const member = name && parentOf(name);
      const trait = member && holderOf(member)?.childForFieldName("trait");
      return owners.includes(wordsOf(trait?.text.replace(/<.*/s, "") ?? "").at(-1) ?? "");
    };
    return items.filter(isMeant).map((item): Use => [index, item]);
  });
}
