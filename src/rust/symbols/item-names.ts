import { memoByObject } from "../../base/memo.ts";
import type { Crate, SourceFile } from "../crate.ts";
import type { Token } from "../syntax/tokens.ts";
import { macrosOf } from "./macros/token-context.ts";
import { plainName } from "./symbol.ts";

/** What one entry of a `use` brings in. For a glob, `name` is `*` and `target` is the module. */
export type Import = Readonly<{ name: string; target: string; root: string }>;

const PRELUDE_FUNCTIONS = new Set(["drop", "size_of", "size_of_val", "align_of", "align_of_val"]);
const PRELUDE_TYPES = new Set(["Box", "Option", "Result", "String", "Vec"]);
const DECLARES_TYPE = new Set(["struct", "enum", "union", "type", "mod"]);

/** The entries of the `use` declaration whose keyword is at `start`. */
export function importsAt(code: readonly Token[], start: number): Import[] {
  const imports: Import[] = [];
  const prefixes: string[][] = [];
  let path: string[] = [];
  for (let at = start + 1; at < code.length && code[at]?.text !== ";"; at++) {
    const [text, next] = [plainName(code[at]?.text ?? ""), code[at + 1]?.text ?? ";"];
    if (text === "{") prefixes.push(path);
    else if (text === "}") prefixes.pop();
    else if (text === ",") path = prefixes.at(-1) ?? [];
    else if (text !== "::" && text !== "$" && next === "::") path = [...path, text];
    else if (text !== "::" && text !== "$") {
      const target = text === "*" || text === "self" ? (path.at(-1) ?? "") : text;
      const name = next === "as" ? plainName(code[at + 2]?.text ?? "") : text === "*" ? text : target;
      imports.push({ name, target, root: path[0] ?? target });
      if (next === "as") at += 2;
    }
  }
  return imports;
}

export const itemNamesOf = memoByObject((crate: Crate) => new ItemNames(crate));

/** The names that a crate declares or imports, in any scope and configuration, and in macros too. */
class ItemNames {
  readonly imports: Import[] = [];
  readonly #functions = new Map<string, number>();
  readonly #types = new Map<string, number>();
  readonly #ownRoots = new Set(["crate", "self", "super", "Self"]);
  readonly #otherValues: ReadonlySet<string>;
  readonly #hasForeignGlob: boolean;

  constructor(crate: Crate) {
    for (const file of crate.files) this.#read(file);
    if (crate.libraryName !== undefined) this.#ownRoots.add(crate.libraryName);
    for (const { name, target } of this.imports) if (name !== target) count(this.#types, name);
    this.#otherValues = new Set([...this.imports.map(({ name }) => name), ...namesGivenToMacros(crate)]);
    // The variants of an enum are capitalised, and the preludes of the standard library add only traits.
    const bringsFunctions = ({ target, root }: Import): boolean =>
      !/^\p{Lu}/u.test(target) && !(/^(?:std|core)$/.test(root) && /^(?:prelude|v1)$/.test(target));
    this.#hasForeignGlob = this.imports.some((use) => use.name === "*" && this.isForeign(use) && bringsFunctions(use));
  }

  isForeign({ root }: Import): boolean {
    return !this.#ownRoots.has(root) && !this.#types.has(root);
  }

  mayBeValue(name: string): boolean {
    return this.mayHaveRivalFunction(name, 0) || this.#otherValues.has(name);
  }

  /** Whether more than `known` functions without a receiver may have this name. */
  mayHaveRivalFunction(name: string, known: number): boolean {
    const isImported = this.imports.some((use) => use.name === name && (use.target !== name || this.isForeign(use)));
    return (
      (this.#functions.get(name) ?? 0) > known || isImported || PRELUDE_FUNCTIONS.has(name) || this.#hasForeignGlob
    );
  }

  /** Whether several types or modules have this name. */
  hasRivalType(name: string): boolean {
    const isImported = this.imports.some((use) => use.name === name && this.isForeign(use));
    return (this.#types.get(name) ?? 0) + Number(isImported || PRELUDE_TYPES.has(name)) > 1;
  }

  #read({ code }: SourceFile): void {
    for (const [at, { text }] of code.entries()) {
      const next = code[at + 1];
      if (text === "use" && next?.text !== "<") this.imports.push(...importsAt(code, at));
      if (next?.kind !== "identifier") continue;
      if (DECLARES_TYPE.has(text)) count(this.#types, plainName(next.text));
      if (text === "fn" && !takesSelf(code, at)) count(this.#functions, plainName(next.text));
    }
  }
}

function count(counts: Map<string, number>, name: string): void {
  counts.set(name, (counts.get(name) ?? 0) + 1);
}

function takesSelf(code: readonly Token[], keyword: number): boolean {
  return code[keyword + 2]?.text === "(" && /^(?:& )?(?:'\w+ )?(?:mut )?self\b/.test(textOf(code, keyword + 3, 4));
}

function textOf(code: readonly Token[], first: number, length: number): string {
  return code
    .slice(first, first + length)
    .map(({ text }) => text)
    .join(" ");
}

/** The words in the calls of macros that hold `fn $name`. */
function namesGivenToMacros({ files }: Crate): string[] {
  const macros = files.flatMap((file) =>
    [...macrosOf(file)].map((macro) => ({ ...macro, input: () => file.code.slice(macro.open, macro.close) })),
  );
  const declares = ({ text }: Token, at: number, all: Token[]): boolean => text === "fn" && all[at + 1]?.text === "$";
  const declaring = new Set(
    macros.filter((it) => it.isDefinition && it.input().some(declares)).map(({ name }) => name),
  );
  const calls = macros.filter(({ name, isDefinition }) => !isDefinition && declaring.has(name));
  return calls.flatMap(({ input }) => input().map(({ text }) => plainName(text)));
}
