import type { SourceFile } from "../../../../rust/crate.ts";
import { PROBE_PREFIX } from "../../../../rust/mir/mir-text.ts";
import type { Doctest } from "../../../../rust/symbols/docs/doctests.ts";
import { partnerOf } from "../../../../rust/syntax/brackets.ts";
import { parseSource } from "../../../../rust/syntax/parse.ts";
import { indexFrom, tokenize } from "../../../../rust/syntax/tokens.ts";
import type { Span } from "../../../../text/edit.ts";

type Placed = Span & Readonly<{ doctest: Doctest; codeAt: number }>;

/** Doctests as the modules of one test, so that one compiler run reads them all. */
export class DoctestProgram {
  readonly source: string;
  readonly #placed: Placed[] = [];

  /** `witnessOf` gives the items to put in each doctest. */
  constructor(doctests: readonly Doctest[], libraryName: string, witnessOf: (doctest: Doctest) => string) {
    const crates = new Map([[libraryName, "#[macro_use]"]]);
    let source = "#![allow(warnings)]\n";
    for (const [number, doctest] of doctests.entries()) {
      const code = withoutCrateItems(doctest.code, crates);
      // The closure takes the type of a final `Ok::<…>(())`, as the `main` that rustdoc adds does.
      const [opening, closing] = /\bfn\s+main\s*\(/.test(code) ? ["", ""] : ["fn main() { let _ = || {", "}; }"];
      if (!parses(`${opening}${code}\n${closing}`)) continue;
      const start = source.length;
      source += `mod ${PROBE_PREFIX}${number} { use super::*; ${witnessOf(doctest)} ${opening}`;
      const codeAt = source.length;
      source += `${code}\n${closing} }\n`;
      this.#placed.push({ start, end: source.length, doctest, codeAt });
    }
    this.source = source + [...crates].map(([name, attribute]) => `${attribute} extern crate ${name};\n`).join("");
  }

  /** The doctest at a span of the program, and the same span in that doctest's file. */
  locate(span: Span): { doctest: Doctest; span: Span } | undefined {
    const placed = this.#placed[indexFrom(this.#placed, span.start + 1) - 1];
    if (placed === undefined || span.start >= placed.end) return undefined;
    const shift = placed.doctest.start - placed.codeAt;
    return { doctest: placed.doctest, span: { start: span.start + shift, end: span.end + shift } };
  }
}

function parses(code: string): boolean {
  const source: SourceFile = parseSource("doctest", code);
  try {
    return source.unparsed.length === 0;
  } finally {
    source.dispose();
  }
}

/** Blanks what only the root of a crate may hold, and adds the crates that it names to `crates`. */
function withoutCrateItems(code: string, crates: Map<string, string>): string {
  const tokens = tokenize(code);
  const textAt = (at: number): string => tokens[at]?.text ?? "";
  let blanked = code;
  const blank = (first: number, last: number): void => {
    const [start, end] = [tokens[first]?.start ?? 0, tokens[last]?.end ?? 0];
    blanked = blanked.slice(0, start) + " ".repeat(end - start) + blanked.slice(end);
  };
  for (let at = 0; at < tokens.length; at = partnerOf(tokens, at) + 1) {
    if (textAt(at) === "#" && textAt(at + 1) === "!") blank(at, partnerOf(tokens, at + 2));
    const last = textAt(at + 3) === "as" ? at + 5 : at + 3;
    if (textAt(at) !== "extern" || textAt(at + 1) !== "crate" || textAt(last) !== ";") continue;
    const first = textAt(at - 1) === "]" ? partnerOf(tokens, at - 1) - 1 : at;
    const name = last === at + 3 ? textAt(at + 2) : `${textAt(at + 2)} as ${textAt(at + 4)}`;
    const attribute = textAt(first + 2) === "macro_use" ? "#[macro_use]" : (crates.get(name) ?? "");
    if (name !== "std") crates.set(name, attribute);
    blank(first, last);
  }
  return blanked;
}
