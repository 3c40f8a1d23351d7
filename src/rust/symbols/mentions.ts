import type { Crate, SourceFile } from "../crate.ts";
import { parseSource } from "../syntax/parse.ts";
import { type Doctest, doctestsOf } from "./docs/doctests.ts";
import type { FunctionDefinition } from "./functions.ts";
import { macrosAround, mayBeShorthand, openersAround } from "./macros/token-context.ts";
import { type Occurrence, plainName } from "./symbol.ts";

/** A token that is spelled like a function, whatever it means. */
export interface Mention {
  /** The file, or the code of the doctest. */
  readonly source: SourceFile;
  /** The index of the token in `source.code`. */
  readonly index: number;
  readonly doctest?: Doctest;
}

/** The text of the token `offset` places after a mention. */
export function beside({ source, index }: Mention, offset: number): string {
  return source.code[index + offset]?.text ?? "";
}

export function occurrenceOf({ source, index, doctest }: Mention): Occurrence {
  const { start = 0, end = 0 } = source.code[index] ?? {};
  const shift = doctest?.start ?? 0;
  return { file: source.path, span: { start: start + shift, end: end + shift } };
}

const BEFORE_PATH = new Set(["use", "return", "break", "if", "while", "match", "in", "mut"]);
const CAPITALISED = /^\p{Lu}/u;

/** Where a crate and its doctests spell some names. */
export class Mentions {
  readonly #byName = new Map<string, Mention[]>();
  readonly #modules = new Set<string>();
  /** Names that may stand for any module or type. */
  readonly #aliases = new Set(["crate", "self", "super", "Self", ">", ">>"]);

  constructor(crate: Crate, names: Iterable<string>) {
    for (const name of names) this.#byName.set(name, []);
    if (crate.libraryName !== undefined) this.#aliases.add(crate.libraryName);
    for (const file of crate.files) {
      this.#read(file, undefined);
      // Cargo runs the doctests of libraries only.
      const doctests = crate.libraryName === undefined ? [] : doctestsOf(file);
      for (const doctest of doctests) this.#read(parseSource(file.path, doctest.code), doctest);
    }
  }

  of(name: string): readonly Mention[] {
    return this.#byName.get(name) ?? [];
  }

  isModuleOrMacro(name: string): boolean {
    return this.#modules.has(name) || this.of(name).some((mention) => beside(mention, -2) === "macro_rules");
  }

  /** A test that fails if the neighbours of a token rule out that it is a use of one of `functions`. */
  mayUseAny(functions: readonly FunctionDefinition[]): (mention: Mention) => boolean {
    const owners = new Set(functions.map(({ owner }) => owner));
    const hasFree = owners.has(undefined);
    const hasMethod = functions.some(({ takesSelf }) => takesSelf);
    return (mention) => {
      const [before, after] = [beside(mention, -1), beside(mention, 1)];
      const isTurbofish = after === "::" && beside(mention, 2) === "<";
      if (before === ".") return hasMethod && (after === "(" || isTurbofish);
      if (["fn", "$", "let", "mod"].includes(before) || after === "!" || after === ":") return false;
      if (after === "::" && !isTurbofish) return false;
      if (before !== "::") return hasFree || isLoneArgument(mention);
      const qualifier = beside(mention, -2);
      if (owners.has(qualifier) || this.#aliases.has(qualifier) || beside(mention, -3) === "$") return true;
      // In edition 2015, `::name` starts at the root.
      return hasFree && (this.#modules.has(qualifier) || !/^\w/.test(qualifier) || BEFORE_PATH.has(qualifier));
    };
  }

  #read(source: SourceFile, doctest: Doctest | undefined): void {
    for (const [index, { kind, text }] of source.code.entries()) {
      if (kind !== "identifier") continue;
      this.#byName.get(plainName(text))?.push({ source, index, ...(doctest && { doctest }) });
      const [before, after] = [source.code[index - 1]?.text, source.code[index + 1]?.text];
      if (before === "mod") this.#modules.add(plainName(text));
      const isAlias = before === "as" && (after === ";" || after === "," || after === "}");
      if (isAlias || (before === "type" && CAPITALISED.test(text))) this.#aliases.add(text);
    }
  }
}

/** Whether a name that is known to be a value is also a field's, as in `Hooks { tick }`. */
export function isShorthand({ source, index, doctest }: Mention): boolean {
  if (!mayBeShorthand(source, index)) return false;
  const { start = 0, end = 0 } = source.code[index] ?? {};
  if (doctest === undefined && macrosAround(source, index).length === 0) {
    return source.root.descendantForIndex(start, end)?.parent?.type === "shorthand_field_initializer";
  }
  const [open = 0] = openersAround(source, index);
  return CAPITALISED.test(source.code[open - 1]?.text ?? "") && source.code[open - 2]?.text !== "->";
}

/** Whether the name is part of a `use` declaration. */
export function isImported({ source, index }: Mention): boolean {
  const textBefore = (at: number): string => source.code[at - 1]?.text ?? "";
  let at = index;
  for (const opener of [...openersAround(source, index), -1]) {
    while (textBefore(at) === "::" || textBefore(at) === "$" || source.code[at]?.text === "::") {
      if (["use", "{", ","].includes(textBefore(at))) break;
      at--;
    }
    if (textBefore(at) === "use") return true;
    if (source.code[opener]?.text !== "{" || !["{", ","].includes(textBefore(at))) return false;
    at = opener;
  }
  return false;
}

/** Whether the name is a whole argument of a macro, which may then put it anywhere. */
export function isLoneArgument(mention: Mention): boolean {
  const [call] = macrosAround(mention.source, mention.index);
  if (call === undefined || call.isDefinition) return false;
  const isFirst = mention.index === call.open + 1 || [",", ";", "=>"].includes(beside(mention, -1));
  return isFirst && (mention.index === call.close - 1 || [",", ";", "=>"].includes(beside(mention, 1)));
}

/** Whether it defines or imports something of this name in the crate itself. */
export function declares(mention: Mention): boolean {
  if (mention.doctest !== undefined) return false;
  return beside(mention, -1) === "fn" || (beside(mention, 1) !== "::" && isImported(mention));
}

export function isInMacroBody({ source, index }: Mention): boolean {
  return macrosAround(source, index).some(({ isDefinition }) => isDefinition);
}
