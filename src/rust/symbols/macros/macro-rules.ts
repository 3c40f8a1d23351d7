import type { Crate, SourceFile } from "../../crate.ts";
import { partnerOf, splitAtCommas } from "../../syntax/brackets.ts";
import type { MacroInput } from "../../syntax/macro-input.ts";
import { gatesAround } from "../gates.ts";
import { plainName } from "../symbol.ts";
import { KNOWN_MACROS, STRINGIFYING_MACROS } from "./known-macros.ts";
import { holdsCondition, macrosAround, macrosOf, standsAsValue } from "./token-context.ts";

/** What a macro may do with the names in its input, from the most to the least predictable. */
const TRUSTS = [
  /** Every name is a variable's binding or use. */
  "values",
  /** Expressions stay code, but a lone name may become a field, an item or text. */
  "expressions",
  /** It may take expressions apart. */
  "tokens",
  /** It makes text of expressions. */
  "text",
] as const;
type Trust = (typeof TRUSTS)[number];

/** Token indexes, without the brackets. */
type Range = Readonly<{ first: number; end: number }>;
type Rule = Readonly<{ file: SourceFile; matcher: Range; body: Range }>;

const FRAGMENTS_WITHOUT_VARIABLES = new Set(["ty", "lifetime", "literal", "vis", "meta"]);

/** The crate's own `macro_rules!`. Macros of one name are judged together, so that scoping need not be known. */
export class MacroRules {
  readonly #rules = new Map<string, Rule[]>();
  readonly #keywords = new Map<string, ReadonlySet<string>>();
  readonly #callees = new Map<string, ReadonlySet<string>>();
  readonly #conditional = new Set<string>();
  readonly #trusts = new Map<string, Trust>();

  constructor(crate: Crate) {
    const gated = new Set<string>();
    for (const file of crate.files) {
      if (!file.text.includes("macro_rules")) continue;
      for (const macro of macrosOf(file)) {
        if (!macro.isDefinition) continue;
        const name = plainName(macro.name);
        const gates = gatesAround(file, macro.open);
        if (gates.length > 0) gated.add(name);
        // Where a definition is configured out, the name means another one, or perhaps another crate's macro.
        const hasStandIn =
          (gated.has(name) && this.defines(name)) || gates.some(({ first }) => first === macro.open - 3);
        if (holdsCondition(file, macro) || hasStandIn) this.#conditional.add(name);
        this.#rules.set(name, [...(this.#rules.get(name) ?? []), ...rulesOf(file, macro)]);
      }
    }
    for (const [name, rules] of this.#rules) {
      this.#keywords.set(name, new Set(rules.flatMap(keywordsOf)));
      this.#callees.set(name, new Set(rules.flatMap(calleesOf)));
    }
    this.#settleTrusts();
  }

  get names(): Iterable<string> {
    return this.#rules.keys();
  }

  /** Whether it may drop its input or part of its body in some configurations. */
  isConditional(name: string): boolean {
    return this.mayCall(name, this.#conditional);
  }

  defines(name: string): boolean {
    return this.#rules.has(plainName(name));
  }

  /** Whether an expansion of the macro may hold a call of one of `callees`. */
  mayCall(name: string, callees: ReadonlySet<string>): boolean {
    const reached = new Set([plainName(name)]);
    for (const macro of reached) for (const callee of this.#callees.get(macro) ?? []) reached.add(callee);
    return [...callees].some((callee) => reached.has(callee));
  }

  /** Whether a rule of the macro asks for this very word. */
  hasKeyword(name: string, word: string): boolean {
    return this.#keywords.get(plainName(name))?.has(word) ?? false;
  }

  /** Whether every rule that takes so many arguments takes an `$x:expr` after `position` commas. */
  takesExpressionAt(name: string, position: number): boolean {
    return (this.#rules.get(plainName(name)) ?? []).every(({ file, matcher }) => {
      const entries = splitAtCommas(file.code.slice(matcher.first, matcher.end)).slice(0, position + 1);
      const isPlain = entries.every((entry) => entry.length === 4 && entry[2]?.text === ":");
      return isPlain && (entries[position]?.[3]?.text ?? "expr") === "expr";
    });
  }

  trustOf(macroName: string): Trust {
    const name = plainName(macroName);
    if (STRINGIFYING_MACROS.has(name)) return "text";
    return this.#trusts.get(name) ?? (KNOWN_MACROS.has(name) ? "values" : "tokens");
  }

  /** The least trust among the calls around a token, out to the nearest definition. */
  trustAround(file: SourceFile, index: number): Trust {
    const macros = macrosAround(file, index);
    const definition = macros.findIndex(({ isDefinition }) => isDefinition);
    return least(macros.slice(0, definition < 0 ? undefined : definition).map(({ name }) => this.trustOf(name)));
  }

  /** Macros call each other and themselves, so all start trusted and lose trust until nothing changes. */
  #settleTrusts(): void {
    for (const name of this.#rules.keys()) this.#trusts.set(name, "values");
    for (let changed = true; changed; ) {
      changed = false;
      for (const [name, rules] of this.#rules) {
        const trust = least(rules.map((rule) => this.#trustOfRule(rule)));
        changed ||= trust !== this.#trusts.get(name);
        this.#trusts.set(name, trust);
      }
    }
  }

  #trustOfRule(rule: Rule): Trust {
    const { file, body } = rule;
    const fragments = fragmentsOf(rule);
    const trusts = new Set<Trust>();
    for (let at = body.first; at < body.end; at++) {
      const fragment = file.code[at]?.text === "$" ? fragments.get(file.code[at + 1]?.text ?? "") : undefined;
      if (fragment === undefined || FRAGMENTS_WITHOUT_VARIABLES.has(fragment)) continue;
      trusts.add(trustOfUse(fragment, this.trustAround(file, at), standsAsValue(file, at, at + 1)));
    }
    return least([...trusts]);
  }
}

function trustOfUse(fragment: string, passedTo: Trust, isValue: boolean): Trust {
  if (fragment === "ident" || fragment === "path") return passedTo === "values" && isValue ? "values" : "expressions";
  if (fragment === "tt") return least([passedTo, isValue ? "values" : "tokens"]);
  return passedTo === "expressions" ? "values" : passedTo;
}

function least(trusts: readonly Trust[]): Trust {
  return TRUSTS.findLast((trust) => trusts.includes(trust)) ?? "values";
}

export function rulesOf(file: SourceFile, definition: MacroInput): Rule[] {
  const rules: Rule[] = [];
  for (let at = definition.open + 1; at < definition.close; ) {
    const arrow = partnerOf(file.code, at) + 1;
    if (file.code[arrow]?.text !== "=>") break;
    const end = partnerOf(file.code, arrow + 1);
    rules.push({ file, matcher: { first: at + 1, end: arrow - 1 }, body: { first: arrow + 2, end } });
    at = end + 2;
  }
  return rules;
}

/** The kind of each `$name:kind`. */
function fragmentsOf({ file: { code }, matcher }: Rule): Map<string, string> {
  const fragments = new Map<string, string>();
  for (let at = matcher.first; at < matcher.end; at++) {
    if (code[at]?.text !== "$" || code[at + 2]?.text !== ":") continue;
    fragments.set(code[at + 1]?.text ?? "", code[at + 3]?.text ?? "");
  }
  return fragments;
}

function calleesOf({ file: { code }, body }: Rule): string[] {
  return code
    .slice(body.first, body.end)
    .flatMap(({ text }, offset) => (code[body.first + offset + 1]?.text === "!" ? plainName(text) : []));
}

function keywordsOf({ file: { code }, matcher }: Rule): string[] {
  const isFragment = (at: number): boolean =>
    code[at - 1]?.text === "$" || (code[at - 1]?.text === ":" && code[at - 3]?.text === "$");
  return code
    .slice(matcher.first, matcher.end)
    .filter(({ kind }, offset) => kind === "identifier" && !isFragment(matcher.first + offset))
    .map(({ text }) => plainName(text));
}
