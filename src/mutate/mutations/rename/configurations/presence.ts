import { memoByObject } from "../../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../../rust/crate.ts";
import { inclusionsOf } from "../../../../rust/modules.ts";
import { ALWAYS, type Condition, implies, optionsOf } from "../../../../rust/symbols/conditions.ts";
import { entriesIn, type Gate, gatesOf, unknownCondition } from "../../../../rust/symbols/gates.ts";
import type { MacroRules } from "../../../../rust/symbols/macros/macro-rules.ts";
import { macrosAround, macrosOf } from "../../../../rust/symbols/macros/token-context.ts";
import type { Mention } from "../../../../rust/symbols/mentions.ts";
import { partnerOf } from "../../../../rust/syntax/brackets.ts";
import { indexFrom } from "../../../../rust/syntax/tokens.ts";

const OTHER_TARGETS = /^(?:tests|examples|benches)\//;

/** The condition under which a token of a crate is compiled. */
export class Presence {
  /** The gates of a file, and what is given to one of the crate's macros that adds a `cfg`. */
  readonly gatesOf: (file: SourceFile) => readonly Gate[];
  readonly #crate: Crate;
  readonly #ofFile = new Map<SourceFile, Condition>();

  constructor(crate: Crate, macros: MacroRules) {
    this.#crate = crate;
    this.gatesOf = memoByObject((file: SourceFile) => {
      const calls = [...macrosOf(file)].filter(({ name, isDefinition }) => !isDefinition && macros.isConditional(name));
      const given = calls.flatMap(({ name, open }) => entriesIn(file.code, open, { kind: "option", name: `${name}!` }));
      return [...gatesOf(file), ...given];
    });
  }

  /** Whether one of `uses` may be compiled where `condition` does not hold. */
  hasUseOutside(uses: Iterable<Mention>, condition: Condition): boolean {
    const options = optionsOf(condition);
    if (options.length === 0) return false;
    // Tests and examples often need a feature without saying so. They are built in both profiles, though.
    const counts = (use: Mention): boolean =>
      options.includes("debug_assertions") || !(use.doctest || OTHER_TARGETS.test(use.source.path));
    return [...uses].some((use) => counts(use) && !implies(this.of(use), condition));
  }

  of({ source, index, doctest }: Mention): Condition {
    const file = doctest && this.#crate.files.find(({ path }) => path === doctest.file);
    if (doctest && file) return this.at(file, afterAttributes(file, indexFrom(file.code, doctest.start)));
    const own = this.at(source, index);
    const macro = macrosAround(source, index).find(({ isDefinition }) => isDefinition);
    if (macro === undefined) return own;
    // The body of a macro is compiled where the macro is called.
    const calls = this.#crate.files.flatMap((file) =>
      [...macrosOf(file)]
        .filter(({ name, isDefinition }) => !isDefinition && name === macro.name)
        .map(({ open }) => this.at(file, open)),
    );
    return { kind: "all", parts: [own, { kind: "any", parts: calls }] };
  }

  at(file: SourceFile, index: number): Condition {
    const gates = this.gatesOf(file).filter(({ first, end }) => first <= index && index < end);
    return { kind: "all", parts: [this.#conditionOfFile(file), ...gates.map(({ condition }) => condition)] };
  }

  #conditionOfFile(file: SourceFile): Condition {
    if (!this.#ofFile.has(file)) {
      // A file may include itself.
      this.#ofFile.set(file, ALWAYS);
      const parts = inclusionsOf(this.#crate, file).map(({ file: outer, token, attributes }): Condition => {
        const condition = this.at(outer, indexFrom(outer.code, token.start));
        // `cfg_attr(…, path = …)` chooses between files, so the `mod` is there where this file is not.
        const isChosen = attributes.some(({ name, conditional }) => name === "path" && conditional);
        return isChosen ? { kind: "all", parts: [condition, unknownCondition(file, 0)] } : condition;
      });
      if (parts.length > 0) this.#ofFile.set(file, { kind: "any", parts });
    }
    return this.#ofFile.get(file) ?? ALWAYS;
  }
}

function afterAttributes({ code }: SourceFile, index: number): number {
  let at = index;
  while (code[at]?.text === "#" && code[at + 1]?.text === "[") at = partnerOf(code, at + 1) + 1;
  return code[at]?.text === "pub" ? at + 1 : at;
}
