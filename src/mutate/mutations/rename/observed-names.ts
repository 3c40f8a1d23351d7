import type { Crate, SourceFile } from "../../../rust/crate.ts";
import type { FunctionDefinition } from "../../../rust/symbols/functions.ts";
import { type AssertionReader, assertionReader } from "../../../rust/symbols/macros/assertions.ts";
import type { MacroRules } from "../../../rust/symbols/macros/macro-rules.ts";
import { macrosAround } from "../../../rust/symbols/macros/token-context.ts";
import { beside, isImported, isLoneArgument, type Mention } from "../../../rust/symbols/mentions.ts";
import { wordsOf } from "../../../rust/symbols/symbol.ts";
import { attributesAt } from "../../../rust/syntax/attributes.ts";
import { field, hasModifier, spanOf } from "../../../rust/syntax/nodes.ts";
import { type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import { BuiltDocs } from "./functions/built-docs.ts";

/** Attributes whose words are conditions, lints, traits or prose, and never name a function. */
const ATTRIBUTES_WITHOUT_PATHS = new Set(
  `cfg allow warn deny forbid expect derive deprecated must_use should_panic ignore path inline repr feature macro_use
  link link_name export_name target_feature crate_name crate_type`.split(/\s+/),
);
const TYPE_NAME = /\btype_name(?:_of_val\b|\s*::\s*<|\s+as\b)/;
/** What has a type named after the function around it. */
const NAMED_AFTER_FUNCTION = new Set(["|", "||", "fn", "struct", "enum", "union", "trait", "async"]);

/** The ways in which the name of a function can matter although the compiler reports no such use. */
export class ObservedNames {
  readonly #macros: MacroRules;
  readonly #readsAssertion: AssertionReader;
  readonly #inAttributes = new Set<string>();
  readonly #docs: BuiltDocs;
  readonly #printsTypes: boolean;

  constructor(crate: Crate, macros: MacroRules) {
    this.#macros = macros;
    this.#readsAssertion = assertionReader(crate, macros);
    this.#printsTypes = crate.files.some(({ text }) => TYPE_NAME.test(text));
    this.#docs = new BuiltDocs(crate);
    for (const file of crate.files) this.#readAttributes(file);
  }

  ofDefinition({ file, node, name, isPublic }: FunctionDefinition): string | undefined {
    if (this.#inAttributes.has(name)) return "an attribute names it";
    const inDocs = isPublic ? this.#docs.obstacleOf(name) : undefined;
    if (inDocs !== undefined || !this.#printsTypes) return inDocs;
    const hasNamedPart = ({ text }: Token): boolean => NAMED_AFTER_FUNCTION.has(text) || this.#macros.defines(text);
    const isShown = hasModifier(node, "async") || tokensIn(file.code, spanOf(field(node, "body"))).some(hasNamedPart);
    return isShown ? "`type_name` may show its name" : undefined;
  }

  ofUse(use: Mention): string | undefined {
    if (this.#printsTypes && !isImported(use) && beside(use, 1) !== "(") return "`type_name` may show its name";
    for (const call of macrosAround(use.source, use.index)) {
      if (call.isDefinition) break;
      const trust = this.#macros.trustOf(call.name);
      if (trust === "text") return `${call.name}! makes text of its name`;
      if (this.#readsAssertion(use.source, call)) return "the crate reads the message of an assertion on it";
      const isUnclear = this.#macros.defines(call.name) && trust !== "values" && isLoneArgument(use);
      if (isUnclear) return `its role in the input of ${call.name}! is unclear`;
    }
    return undefined;
  }

  #readAttributes({ code }: SourceFile): void {
    for (let at = 0; at < code.length; at++) {
      if (code[at]?.text !== "#") continue;
      for (const { name, input } of attributesAt(code, at)) {
        if (name === "doc" || ATTRIBUTES_WITHOUT_PATHS.has(name)) continue;
        for (const word of input.flatMap(({ text }) => wordsOf(text))) this.#inAttributes.add(word);
      }
    }
  }
}
