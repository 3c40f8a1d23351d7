import type { Node } from "web-tree-sitter";
import type { Span } from "../../text/edit.ts";
import type { SourceFile } from "../crate.ts";
import { attributesBefore } from "../syntax/attributes.ts";
import type { MacroInput } from "../syntax/macro-input.ts";
import { field } from "../syntax/nodes.ts";
import { parseSource } from "../syntax/parse.ts";
import { indexFrom, tokensIn } from "../syntax/tokens.ts";
import { gatesAround } from "./gates.ts";
import { type CrateFacts, type FragmentReader, MacroVariables } from "./macros/macro-variables.ts";
import { macroOpenedAt } from "./macros/token-context.ts";
import { Scopes, type Variable } from "./scopes.ts";
import { type Occurrence, plainName } from "./symbol.ts";

/** Nodes whose identifiers are never variables. Items are left out as well: each has a walk of its own. */
const WITHOUT_VARIABLES = new Set(
  `scoped_identifier scoped_type_identifier generic_type_with_turbofish type_arguments label use_declaration
  extern_crate_declaration string_literal raw_string_literal integer_literal field_identifier self`.split(/\s+/),
);
const WITHOUT_BINDINGS = new Set(["scoped_identifier", "generic_pattern", "range_pattern", "const_block"]);
const VALUE_ITEMS = new Set(
  "function_item const_item static_item struct_item use_declaration foreign_mod_item".split(" "),
);
/** A level takes several frames of the call stack. */
const MAX_DEPTH = 400;
const CAPITALISED = /^_*\p{Lu}/u;

/** The variables that one pattern or parameter list binds. A name that repeats in it is one variable. */
type Bound = Map<string, Variable>;

/** Resolves the variables of one item. */
export class VariableWalk implements FragmentReader {
  readonly #file: SourceFile;
  readonly #facts: CrateFacts;
  readonly #scopes = new Scopes();
  readonly #macros: MacroVariables;
  /** From offsets of the tree being walked to offsets of the file. Macro input is parsed apart from its file. */
  #shift = 0;
  #depth = 0;

  constructor(file: SourceFile, facts: CrateFacts) {
    this.#file = file;
    this.#facts = facts;
    this.#macros = new MacroVariables(file, facts, this.#scopes, this);
  }

  ofItem(item: Node): Variable[] {
    const bound: Bound = new Map();
    for (const parameter of item.childForFieldName("parameters")?.namedChildren ?? []) {
      if (parameter.type !== "parameter") continue;
      this.#bindWhole(field(parameter, "pattern"), bound, this.#isConditional(parameter));
    }
    this.visit(item.childForFieldName("body") ?? item.childForFieldName("value"));
    return this.#scopes.variables;
  }

  readFragment(prefix: string, span: Span, suffix: string, read: (expression: Node) => void): boolean {
    const opening = `const _:()=${prefix}`;
    const fragment = parseSource(this.#file.path, `${opening}${this.#file.text.slice(span.start, span.end)}${suffix};`);
    const outerShift = this.#shift;
    try {
      const expression = fragment.root.hasError ? null : fragment.root.firstChild?.childForFieldName("value");
      this.#shift = span.start - opening.length;
      if (expression) read(expression);
      return Boolean(expression);
    } finally {
      this.#shift = outerShift;
      fragment.dispose();
    }
  }

  spanOf(node: Node): Span {
    return { start: node.startIndex + this.#shift, end: node.endIndex + this.#shift };
  }

  visit(node: Node | null): void {
    if (node === null) return;
    const { type } = node;
    if (WITHOUT_VARIABLES.has(type) || type.endsWith("_item")) return;
    const visitSpecially = this.#visitors[type];
    if (++this.#depth > MAX_DEPTH) this.#scopes.pinAll("code in its scope nests too deeply");
    else if (visitSpecially !== undefined) visitSpecially(node);
    else for (const child of node.namedChildren) this.visit(child);
    this.#depth--;
  }

  readonly #visitors: Readonly<Record<string, (node: Node) => void>> = {
    identifier: (node) => this.#use(node, false),
    shorthand_field_initializer: (node) => this.#use(node.lastNamedChild ?? node, true),
    type_cast_expression: (node) => this.#visitFields(node, "value"),
    macro_invocation: (node) => this.#withMacro(node, (call) => this.#macros.readCall(call)),
    macro_definition: (node) => this.#withMacro(node, (definition) => this.#macros.readDefinition(definition)),
    block: (node) => this.#scopes.within(() => this.#visitBlock(node)),
    let_declaration: (node) => {
      this.#visitFields(node, "value", "alternative");
      this.#bindWhole(field(node, "pattern"), new Map(), this.#isConditional(node));
    },
    // Its bindings last until the `if`, `while` or match arm closes the scope.
    let_condition: (node) => {
      this.#visitFields(node, "value");
      this.#bind(field(node, "pattern"), new Map());
    },
    if_expression: (node) => {
      this.#scopes.within(() => this.#visitFields(node, "condition", "consequence"));
      this.#visitFields(node, "alternative");
    },
    while_expression: (node) => this.#scopes.within(() => this.#visitFields(node, "condition", "body")),
    for_expression: (node) => {
      this.#visitFields(node, "value");
      this.#scopes.within(() => {
        this.#bind(field(node, "pattern"), new Map());
        this.#visitFields(node, "body");
      });
    },
    match_arm: (node) => this.#scopes.within(() => this.#visitArm(node)),
    closure_expression: (node) => this.#scopes.within(() => this.#visitClosure(node)),
  };

  #visitFields(node: Node, ...names: string[]): void {
    for (const name of names) this.visit(node.childForFieldName(name));
  }

  #visitBlock(block: Node): void {
    const statements = block.namedChildren;
    for (const item of statements.filter(({ type }) => VALUE_ITEMS.has(type))) {
      const names = tokensIn(this.#file.code, this.spanOf(item.childForFieldName("name") ?? item));
      for (const { text } of names) this.#scopes.pin(plainName(text), "an item of an inner block has the same name");
      // The MIR shows what a glob import hides, but only in the configurations that are checked.
      const isGlob = item.type === "use_declaration" && names.find(({ text }) => text === "*");
      if (isGlob && gatesAround(this.#file, indexFrom(this.#file.code, isGlob.start)).length > 0) {
        this.#scopes.pinAll("a glob import under `cfg` may hide it", this.#facts.mayBeItem);
      }
    }
    for (const statement of statements) this.visit(statement);
  }

  #visitArm(arm: Node): void {
    const guarded = field(arm, "pattern");
    this.#bind(guarded.firstChild ?? guarded, new Map());
    this.#visitFields(guarded, "condition");
    this.#visitFields(arm, "value");
  }

  #visitClosure(closure: Node): void {
    const bound: Bound = new Map();
    for (const parameter of field(closure, "parameters").namedChildren) {
      this.#bind(parameter.type === "parameter" ? field(parameter, "pattern") : parameter, bound);
    }
    this.#visitFields(closure, "body");
  }

  #use(identifier: Node, isShorthand: boolean): void {
    const span = this.spanOf(identifier);
    this.#scopes.find(this.#nameAt(span))?.occurrences.push(this.#occurrence(span, isShorthand ? span : undefined));
  }

  /** The pattern of a `let` or parameter. There, even a capitalised name is likely enough a variable to be reported. */
  #bindWhole(pattern: Node, bound: Bound, isConditional = false): void {
    if (pattern.type === "identifier") this.#declare(pattern, undefined, bound, isConditional);
    else this.#bind(pattern, bound, isConditional);
  }

  #bind(pattern: Node, bound: Bound, isConditional = false): void {
    const { type } = pattern;
    if (WITHOUT_BINDINGS.has(type)) return;
    if (type === "identifier") {
      if (!CAPITALISED.test(pattern.text)) this.#declare(pattern, undefined, bound, isConditional);
    } else if (type === "field_pattern" && pattern.childForFieldName("pattern") === null) {
      this.#declare(field(pattern, "name"), pattern, bound, isConditional);
    } else if (type === "macro_invocation") {
      this.#withMacro(pattern, (call) => this.#macros.pinNames(call, "a macro in a pattern may bind the same name"));
    } else {
      const hasPath = type === "tuple_struct_pattern" || type === "struct_pattern";
      for (const part of pattern.namedChildren.slice(hasPath ? 1 : 0)) this.#bind(part, bound, isConditional);
    }
  }

  #declare(identifier: Node, shorthand: Node | undefined, bound: Bound, isConditional: boolean): void {
    const span = this.spanOf(identifier);
    const name = this.#nameAt(span);
    const occurrence = this.#occurrence(span, shorthand && this.spanOf(shorthand));
    // Where a `let` is configured out, later uses read the earlier variable. So the two must keep one name.
    const existing = bound.get(name) ?? (isConditional ? this.#scopes.find(name) : undefined);
    existing?.occurrences.push(occurrence);
    const variable = existing ?? this.#scopes.declare(name, occurrence);
    bound.set(name, variable);
    if (CAPITALISED.test(name) || this.#facts.constants.has(name)) {
      variable.obstacle ??= "the name may be a constant or unit struct that the pattern matches";
    }
    if (isConditional && existing === undefined && this.#facts.mayBeItem(name)) {
      variable.obstacle ??= "where its `cfg` is off, the name may mean a function";
    }
  }

  #isConditional(statement: Node): boolean {
    const { code } = this.#file;
    return attributesBefore(code, indexFrom(code, this.spanOf(statement).start)).some(({ name }) => name === "cfg");
  }

  #withMacro(node: Node, read: (macro: MacroInput) => void): void {
    const bracket = node.children.find(({ type }) => ["token_tree", "(", "[", "{"].includes(type));
    const macro = bracket && macroOpenedAt(this.#file, indexFrom(this.#file.code, this.spanOf(bracket).start));
    if (macro !== undefined) read(macro);
    else this.#scopes.pinAll("it is in scope of a macro that could not be read");
  }

  #nameAt({ start, end }: Span): string {
    return plainName(this.#file.text.slice(start, end));
  }

  #occurrence(span: Span, shorthand: Span | undefined): Occurrence {
    return { file: this.#file.path, span, ...(shorthand && { shorthandAt: shorthand.start }) };
  }
}
