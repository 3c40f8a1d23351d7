import { posix } from "node:path";
import { memoByObject } from "../../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../../rust/crate.ts";
import { doubtfulDocsOf } from "../../../../rust/symbols/docs/doctests.ts";
import { holdsFence } from "../../../../rust/symbols/docs/documentation.ts";
import { macrosAround, macrosOf, openersAround } from "../../../../rust/symbols/macros/token-context.ts";
import { contentOf } from "../../../../rust/symbols/string-literal.ts";
import { wordsOf } from "../../../../rust/symbols/symbol.ts";
import { attributesAt } from "../../../../rust/syntax/attributes.ts";
import type { MacroInput } from "../../../../rust/syntax/macro-input.ts";
import { indexFrom, type Token, tokensIn } from "../../../../rust/syntax/tokens.ts";

const INDENTED_BLOCK = /(?:^|\n\s*\n)(?: {4}|\t)\s*\S/;

/** The words of doctests that macros or included files put together. The compiler cannot be asked about those. */
export class BuiltDocs {
  readonly #crate: Crate;
  readonly #inStrings = new Set<string>();
  readonly #inFiles = new Set<string>();
  #includesUnknownFile = false;
  /** Macros whose input, and macros whose rules, have been read. */
  readonly #readCalls = new Set<string>();
  readonly #readRules = new Set<string>();

  constructor(crate: Crate) {
    this.#crate = crate;
    for (const file of crate.files) {
      const { texts, expressions } = doubtfulDocsOf(file);
      for (const text of texts) this.#addWords(text);
      for (const expression of expressions) this.#readExpression(file, expression);
      this.#readStrings(file);
      for (const call of macrosOf(file)) if (includesDocs(crate, file, call)) this.#readIncluded(file, call);
    }
  }

  obstacleOf(name: string): string | undefined {
    if (isMadeOf(name, this.#inStrings)) return "a doctest that is built from strings may use it";
    return this.#includesUnknownFile || this.#inFiles.has(name)
      ? "a doctest in an included file may use it"
      : undefined;
  }

  /** A string that opens a code block may become documentation, joined with any other string of its file. */
  #readStrings(file: SourceFile): void {
    const strings = file.code.filter(({ kind }, at) => kind === "string" && !isDocLiteral(file, at));
    const fences = strings.filter(({ text }) => holdsFence(text));
    if (fences.length > 0) for (const string of strings) this.#addToken(string);
    for (const string of strings) {
      const at = indexFrom(file.code, string.start);
      const calls = macrosAround(file, at);
      const joining = calls.findLast(({ name }) => name === "concat");
      const mayBeIndented = calls.length > 0 && mayBeDocumentation(this.#crate, file, at);
      if (!fences.includes(string) && !(mayBeIndented && INDENTED_BLOCK.test(contentOf(string.text).value))) continue;
      // An own macro may spell its other arguments into the block.
      const [call] = calls;
      const isArgument = call && !call.isDefinition && [...openersAround(file, at)][0] === call.open;
      const whole = joining ?? (isArgument ? call : undefined);
      this.#readExpression(file, whole ? inputOf(file, whole) : [string]);
    }
  }

  #readExpression(file: SourceFile, tokens: readonly Token[]): void {
    for (const [offset, token] of tokens.entries()) {
      this.#addToken(token);
      const isCall = token.kind === "identifier" && tokens[offset + 1]?.text === "!";
      if (token.text !== "$" && !isCall) continue;
      const at = indexFrom(file.code, token.start);
      const [call] = macrosAround(file, at + 3);
      if (token.text === "include_str" && call) this.#readIncluded(file, call);
      else if (isCall) this.#readMacro(token.text, true);
      else for (const { name, isDefinition } of macrosAround(file, at)) if (isDefinition) this.#readMacro(name, false);
    }
  }

  /** Reads the rules of a macro, or the input of its calls. */
  #readMacro(name: string, rules: boolean): void {
    const read = rules ? this.#readRules : this.#readCalls;
    if (read.has(name)) return;
    read.add(name);
    for (const file of this.#crate.files) {
      for (const macro of macrosOf(file)) {
        if (macro.name === name && macro.isDefinition === rules) this.#readExpression(file, inputOf(file, macro));
      }
    }
  }

  #readIncluded(file: SourceFile, call: MacroInput): void {
    const argument = file.code.slice(call.open + 1, call.close).map(({ text }) => text);
    const [, fromPackage, name] =
      /^(concat!\(env!\("CARGO_MANIFEST_DIR"\),)?"([^"\\]+)",?\)?,?$/.exec(argument.join("")) ?? [];
    const folder = fromPackage ? "." : posix.dirname(file.path);
    const included = name === undefined ? undefined : this.#crate.readText?.(posix.join(folder, name));
    if (included === undefined) this.#includesUnknownFile = true;
    else for (const word of wordsOf(included)) this.#inFiles.add(word);
  }

  #addToken({ kind, text }: Token): void {
    if (kind !== "comment") this.#addWords(kind === "string" ? contentOf(text).value : text);
  }

  #addWords(text: string): void {
    for (const word of wordsOf(text)) this.#inStrings.add(word);
  }
}

/** With its doc comments. */
function inputOf(file: SourceFile, { open, close }: MacroInput): readonly Token[] {
  return tokensIn(file.tokens, { start: file.code[open]?.end ?? 0, end: file.code[close]?.start ?? 0 });
}

/** The value of `doc = "…"`, which is read with the comments around it. */
function isDocLiteral(file: SourceFile, at: number): boolean {
  return file.code[at - 1]?.text === "=" && file.code[at - 2]?.text === "doc" && isInDocAttribute(file, at);
}

function isInDocAttribute(file: SourceFile, at: number): boolean {
  const { code } = file;
  return [...openersAround(file, at)].some(
    (open) =>
      code[open]?.text === "[" &&
      attributesAt(code, open - (code[open - 1]?.text === "!" ? 2 : 1)).some(({ name }) => name === "doc"),
  );
}

/** Whether the token is in a `doc` attribute, or in the input of a macro that may put it into one. */
function mayBeDocumentation(crate: Crate, file: SourceFile, at: number): boolean {
  const documenting = documentingMacros(crate);
  return (
    isInDocAttribute(file, at) || macrosAround(file, at).some((it) => !it.isDefinition && documenting.has(it.name))
  );
}

const documentingMacros = memoByObject(({ files }: Crate): ReadonlySet<string> => {
  const names = files.flatMap((file) =>
    file.code.flatMap(({ text }, at) => {
      if (text !== "doc" || file.code[at + 1]?.text !== "=" || file.code[at + 2]?.kind === "string") return [];
      return macrosAround(file, at).flatMap(({ name, isDefinition }) => (isDefinition ? name : []));
    }),
  );
  return new Set(["doc_comment", ...names]);
});

/** Any inclusion of Markdown counts, as a macro may turn it into documentation. So does `doctest!` of doc-comment. */
function includesDocs(crate: Crate, file: SourceFile, { name, open, close, isDefinition }: MacroInput): boolean {
  if (isDefinition || (name !== "include_str" && name !== "doctest")) return false;
  const isMarkdown = file.code.slice(open, close).some(({ text }) => /\.md"$/.test(text));
  return isMarkdown || (name === "include_str" && mayBeDocumentation(crate, file, open));
}

/** `concat!` can join words into one name. */
function isMadeOf(name: string, words: ReadonlySet<string>): boolean {
  const starts = new Set([0]);
  for (const start of starts) {
    for (let end = start + 1; end <= name.length; end++) if (words.has(name.slice(start, end))) starts.add(end);
  }
  return starts.has(name.length);
}
