import type { Node } from "web-tree-sitter";
import type { Span } from "../../../text/edit.ts";
import type { Edition, SourceFile } from "../../crate.ts";
import { partnerOf, splitAtCommas } from "../../syntax/brackets.ts";
import type { MacroInput } from "../../syntax/macro-input.ts";
import type { Token } from "../../syntax/tokens.ts";
import type { Scopes } from "../scopes.ts";
import { plainName } from "../symbol.ts";
import type { AssertionReader } from "./assertions.ts";
import { capturesOf } from "./format-string.ts";
import { KNOWN_MACROS, type KnownMacro, PANICKING_MACROS } from "./known-macros.ts";
import { type MacroRules, rulesOf } from "./macro-rules.ts";
import { macrosAround, standsAsValue } from "./token-context.ts";

/** What resolving the variables of one item needs to know of the whole crate. */
export interface CrateFacts {
  readonly edition: Edition;
  readonly macros: MacroRules;
  readonly readsAssertion: AssertionReader;
  /** Names that a pattern may match instead of binding. */
  readonly constants: ReadonlySet<string>;
  /** Whether a lone name may be a function or static, where no variable hides it. */
  mayBeItem(name: string): boolean;
}

export interface FragmentReader {
  /** Parses the text at `span`, between `prefix` and `suffix`, as an expression. False if it is none. */
  readFragment(prefix: string, span: Span, suffix: string, read: (expression: Node) => void): boolean;
  visit(node: Node | null): void;
  spanOf(node: Node): Span;
}

/** Finds variables in macro input, and "pins" those whose role there is unclear, so that they keep their names. */
export class MacroVariables {
  readonly #file: SourceFile;
  readonly #facts: CrateFacts;
  readonly #scopes: Scopes;
  readonly #reader: FragmentReader;

  constructor(file: SourceFile, facts: CrateFacts, scopes: Scopes, reader: FragmentReader) {
    this.#file = file;
    this.#facts = facts;
    this.#scopes = scopes;
    this.#reader = reader;
  }

  readCall(call: MacroInput): void {
    const name = plainName(call.name);
    const { macros, readsAssertion } = this.#facts;
    const known = KNOWN_MACROS.get(name);
    const unclear = `its role in the input of ${name}! is unclear`;
    if (name === "include") this.#scopes.pinAll("an included file may use it");
    else if (macros.trustOf(name) === "text") this.pinNames(call, `${name}! makes text of its name`);
    else if (readsAssertion(this.#file, call)) this.pinNames(call, "the crate reads the message of an assertion on it");
    else if (macros.defines(name) && macros.trustOf(name) !== "tokens") this.#readOwnCall(call, unclear);
    else if (macros.defines(name) || !known || !this.#readKnownCall(call, known)) this.pinNames(call, unclear);
  }

  /** A local macro sees the variables that are in scope where it is defined. */
  readDefinition(definition: MacroInput): void {
    const file = this.#file;
    const unclear = `its role in the body of ${definition.name}! is unclear`;
    for (const { body } of rulesOf(file, definition)) {
      for (const [offset, token] of file.code.slice(body.first, body.end).entries()) {
        const at = body.first + offset;
        if (file.code[at - 1]?.text === "$") continue;
        const variable = token.kind === "identifier" ? this.#scopes.find(plainName(token.text)) : undefined;
        if (variable === undefined || !this.#isValueInBody(at, variable.name)) this.#pinTokens([token], unclear);
        else {
          variable.occurrences.push({ file: file.path, span: { start: token.start, end: token.end } });
          variable.isCertain = false;
        }
      }
    }
  }

  pinNames(call: MacroInput, obstacle: string): void {
    this.#pinTokens(this.#inputOf(call), obstacle);
  }

  #isValueInBody(at: number, word: string): boolean {
    const { macros, readsAssertion } = this.#facts;
    const calls = macrosAround(this.#file, at).filter(({ isDefinition }) => !isDefinition);
    const isHarmless = (call: MacroInput): boolean =>
      macros.trustOf(call.name) === "values" &&
      !macros.hasKeyword(call.name, word) &&
      !readsAssertion(this.#file, call);
    return standsAsValue(this.#file, at) && calls.every(isHarmless);
  }

  #readKnownCall(call: MacroInput, known: KnownMacro): boolean {
    const input = this.#inputOf(call);
    if (known.kind === "matches") return this.#readMatches(input);
    if (known.kind === "message" && input[0]?.kind !== "string") return false;
    return this.#readList(input, (entries) => {
      const formatAt = known.kind === "format" ? known.formatAt : known.kind === "message" ? 0 : entries.length;
      for (const entry of entries.slice(0, formatAt)) this.#reader.visit(entry);
      this.#readFormat(call, entries.slice(formatAt));
    });
  }

  #readMatches(input: readonly Token[]): boolean {
    const [value = []] = splitAtCommas(input);
    const arm = input.slice(value.length + 1, input.at(-1)?.text === "," ? -1 : undefined);
    if (arm.length === 0 || !this.#readList(value, (entries) => this.#visitAll(entries))) return false;
    return this.#reader.readFragment("match(){", spanOfAll(arm), "=>()}", (match) => this.#reader.visit(match));
  }

  #readFormat(call: MacroInput, [format, ...values]: readonly Node[]): void {
    if (format === undefined) return;
    const named = new Set<string>();
    for (const value of values) {
      const name = value.type === "assignment_expression" ? value.childForFieldName("left") : null;
      if (name?.type === "identifier") named.add(plainName(name.text));
      this.#reader.visit(name?.type === "identifier" ? value.childForFieldName("right") : value);
    }
    this.#reader.visit(format);
    const isPlainText = this.#facts.edition < 2021 && values.length === 0 && PANICKING_MACROS.has(call.name);
    if (isPlainText || !format.type.endsWith("string_literal")) return;
    for (const { name, span } of capturesOf(this.#file.text, this.#reader.spanOf(format))) {
      if (!named.has(plainName(name)))
        this.#scopes.find(plainName(name))?.occurrences.push({ file: this.#file.path, span });
    }
  }

  /**
   * It does not matter whether the macro binds a name or reads it: either way, all that spell it in this call get one
   * new name. What matters is that the name is no field, keyword or text.
   */
  #readOwnCall(call: MacroInput, unclear: string): void {
    const { macros } = this.#facts;
    const input = this.#inputOf(call);
    const keywords = input.filter(({ text }) => macros.hasKeyword(call.name, plainName(text)));
    this.#pinTokens(keywords, unclear);
    for (const { text } of input) {
      const variable = this.#scopes.find(plainName(text));
      if (variable !== undefined) variable.isCertain = false;
    }
    for (const [number, list] of splitAtSeparators(input).entries()) {
      // A comma between `<…>` or `|…|` separates no arguments, so that they cannot be counted.
      const canCount = number === 0 && !list.some(({ text }) => text === "<" || text === "|");
      for (const [position, entry] of splitAtCommas(list).entries()) {
        const isCode =
          macros.trustOf(call.name) === "values" || (canCount && macros.takesExpressionAt(call.name, position));
        // A string may end up as a format string, and `name = …` as a named argument.
        const isDoubtful = entry[0]?.kind === "string" || entry[1]?.text === "=";
        const mayBeName = !isCode && (entry.length === 1 || entry[1]?.text === "(");
        if (isDoubtful || mayBeName) this.#pinTokens(entry.slice(0, 1), unclear);
      }
      if (!this.#readList(list, (entries) => this.#visitAll(entries))) this.#pinTokens(list, unclear);
    }
  }

  #readList(tokens: readonly Token[], read: (entries: Node[]) => void): boolean {
    if (!tokens.some((token) => this.#mayHoldVariable(token))) return true;
    return this.#reader.readFragment("[", spanOfAll(tokens), "]", (array) => read(array.namedChildren));
  }

  /** Spares the parse of most calls in tests. Only a closure, a block or `matches!` can declare a variable. */
  #mayHoldVariable({ kind, text }: Token): boolean {
    if (kind === "string") return text.includes("{") || text.includes("\\");
    if (kind === "identifier") return text === "matches" || this.#scopes.find(plainName(text)) !== undefined;
    return text === "|" || text === "{";
  }

  #visitAll(nodes: readonly Node[]): void {
    for (const node of nodes) this.#reader.visit(node);
  }

  #pinTokens(tokens: readonly Token[], obstacle: string): void {
    for (const token of tokens) {
      if (token.kind === "identifier") this.#scopes.pin(plainName(token.text), obstacle);
      if (token.kind !== "string") continue;
      for (const { name } of capturesOf(this.#file.text, token)) this.#scopes.pin(plainName(name), obstacle);
    }
  }

  #inputOf({ open, close }: MacroInput): Token[] {
    return this.#file.code.slice(open + 1, close);
  }
}

function spanOfAll(tokens: readonly Token[]): Span {
  return { start: tokens[0]?.start ?? 0, end: tokens.at(-1)?.end ?? 0 };
}

/** Splits at what may follow an `$x:expr`, other than a comma. */
function splitAtSeparators(tokens: readonly Token[]): Token[][] {
  const lists: Token[][] = [];
  let start = 0;
  for (let at = 0; at < tokens.length; at = partnerOf(tokens, at) + 1) {
    if (tokens[at]?.text !== ";" && tokens[at]?.text !== "=>") continue;
    lists.push(tokens.slice(start, at));
    start = at + 1;
  }
  return [...lists, tokens.slice(start)];
}
