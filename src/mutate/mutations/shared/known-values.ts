import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../../base/memo.ts";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { isBindingName, macroNames } from "../../../rust/symbols/declared-names.ts";
import { partnerOf } from "../../../rust/syntax/brackets.ts";
import { field, lastNameOf, spanOf, tailOf } from "../../../rust/syntax/nodes.ts";
import { type Token, tokensIn } from "../../../rust/syntax/tokens.ts";
import { constantValue } from "../../../rust/types/declared.ts";
import { typesOf } from "../../../rust/types/infer.ts";
import { itemAround } from "../../../rust/types/locals.ts";
import { withoutReferences } from "../../../rust/types/type.ts";
import type { Span } from "../../../text/edit.ts";

// A build rejects `pixel[3]` or `LEN - 1` where it must panic, unless it sees that the code is never reached. It sees
// through `let n = 0; if n > 0`, but not through a call. It forgets the value of a variable that is assigned twice at
// the next call, branch or overflow check, and any other once it has followed one path to the end of the variable's
// scope. `cargo check` does not run these lints, so no check would notice.

export const HIDES_DEAD_CODE = "a build may need to see that an operation which would panic is never reached";

const ASSIGNMENTS = ["assignment_expression", "compound_assignment_expr"];
const DEFINITIONS = ["let_declaration", "let_condition", "match_expression", ...ASSIGNMENTS];
const BRANCHES = ["if_expression", "while_expression", "match_expression", "match_pattern", "let_declaration"];
const OPERATIONS = ["binary_expression", "compound_assignment_expr", "index_expression", "unary_expression"];
const LOOPS = new Set(["for", "while", "loop"]);
const BRANCHING_WORDS = new Set(["if", "match", "while", "&&", "||"]);
const DOES_NOT_BRANCH = /^(?:e?print(?:ln)?|write(?:ln)?|format|vec|panic)$/;

/** Whether the compiler may need the value of this `let`, or of one near it, to see that code is dead. */
export function mayGuardDeadCode(crate: Crate, file: SourceFile, statement: Node): boolean {
  const { lets, isForgetful } = guardsOf(crate, file, itemAround(statement));
  return isForgetful || lets.has(statement.id);
}

/** Whether a call, a branch or an overflow check that is added at `place` may hide that code is dead. */
export function isInForgetfulFunction(crate: Crate, file: SourceFile, place: Span): boolean {
  return forgetfulFunctions(crate)(file).some(({ start, end }) => start <= place.start && place.end <= end);
}

/** Whether to visit the branches of `node` in another order may hide that code is dead. */
export function precedesGuard(crate: Crate, file: SourceFile, node: Node): boolean {
  const item = itemAround(node);
  const tokens = tokensIn(file.code, spanOf(item));
  // Tokens rule out most functions cheaply.
  if (!tokens.some(({ text }, at) => text === "let" && !takesResultOfCall(tokens, at))) return false;
  return node.startIndex < guardsOf(crate, file, item).lastTestStart;
}

/** Whether the `let` at `from` has a call or a field of `self` outside all brackets. */
function takesResultOfCall(tokens: readonly Token[], from: number): boolean {
  for (
    let at = from + 1;
    at < tokens.length && tokens[at]?.text !== ";";
    at = Math.max(at, partnerOf(tokens, at)) + 1
  ) {
    const [text = "", next] = [tokens[at]?.text, tokens[at + 1]?.text];
    if (text === "{") return false;
    if (text === "self" ? next === "." : next === "(" && /^(?!mut$|if$|match$)[a-z]/.test(text)) return true;
  }
  return false;
}

const forgetfulFunctions = memoByObject((crate: Crate) =>
  memoByObject((file: SourceFile) =>
    file.root
      .descendantsOfType("function_item")
      // Tokens rule out most functions cheaply.
      .filter((fn) => mayTestAssigned(tokensIn(file.code, spanOf(fn))) && guardsOf(crate, file, fn).isForgetful)
      .map(spanOf),
  ),
);

/** Whether a variable that is assigned again may get a known value and be read before the next loop. */
function mayTestAssigned(tokens: readonly Token[]): boolean {
  const [known, read, assigned] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (let at = 0; at < tokens.length; at++) {
    const { kind, text } = tokens[at] ?? {};
    if (kind !== "identifier" || text === undefined || tokens[at - 1]?.text === ".") continue;
    if (LOOPS.has(text)) known.clear();
    const isDeclared = tokens[at - 1]?.text === "mut" && tokens[at - 2]?.text !== "&";
    const operator = tokens[tokens[at + 1]?.text === "." ? at + 3 : at + 1]?.text ?? "";
    const isAssigned = !isDeclared && tokens[at - 1]?.text !== "let" && /^(?:[-+*/%^&|]|<<|>>)?=$/.test(operator);
    if (isAssigned) assigned.add(text);
    else if (known.has(text)) read.add(text);
    if ((isDeclared || (isAssigned && operator === "=")) && !callsBeforeSemicolon(tokens, at)) known.add(text);
  }
  return [...read].some((name) => assigned.has(name));
}

function callsBeforeSemicolon(tokens: readonly Token[], from: number): boolean {
  for (let at = from; at < tokens.length && !/^[;{}]$/.test(tokens[at]?.text ?? ""); at++) {
    const text = tokens[at]?.text ?? "";
    if (text === "self" || (tokens[at + 1]?.text === "(" && /^(?!if$|match$)[a-z]/.test(text))) return true;
  }
  return false;
}

interface Guards {
  readonly lets: ReadonlySet<number>;
  readonly isForgetful: boolean;
  /** Of the last test of a variable that is assigned only once. Negative if there is none. */
  readonly lastTestStart: number;
}

const guardsByCrate = memoByObject((_: Crate) => new Map<number, Guards>());

function guardsOf(crate: Crate, file: SourceFile, item: Node): Guards {
  const known = guardsByCrate(crate);
  const guards = known.get(item.id) ?? new KnownValues(crate, file, item).guards();
  known.set(item.id, guards);
  return guards;
}

/** The variables of one function whose values the compiler may know. Scopes are not told apart. */
class KnownValues {
  readonly #crate: Crate;
  readonly #file: SourceFile;
  readonly #item: Node;
  /** For each name, the statements that give it a known value. */
  readonly #definitions = new Map<string, Node[]>();
  /** Those assigned again, and those computed from them. */
  readonly #reassigned = new Set<string>();

  constructor(crate: Crate, file: SourceFile, item: Node) {
    [this.#crate, this.#file, this.#item] = [crate, file, item];
    // The first assignment after `let name;` only gives the variable its value.
    const unset = new Set(
      item
        .descendantsOfType("let_declaration")
        .filter((node) => node.childForFieldName("value") === null)
        .flatMap(targetsOf),
    );
    for (const node of item.descendantsOfType(ASSIGNMENTS)) {
      for (const name of targetsOf(node)) if (!unset.delete(name)) this.#reassigned.add(name);
    }
    const definitions = item
      .descendantsOfType(DEFINITIONS)
      .map((node) => ({ node, value: node.childForFieldName("value") ?? node.childForFieldName("right") }));
    // A block's own variables come before the one that takes its value.
    for (const { node, value } of definitions.sort((a, b) => (a.value?.endIndex ?? 0) - (b.value?.endIndex ?? 0))) {
      if (value === null || node.type === "compound_assignment_expr" || !this.#isKnown(value)) continue;
      const isDerived = namesIn(value).some((name) => this.#reassigned.has(name));
      for (const name of targetsOf(node)) {
        this.#definitions.set(name, [...(this.#definitions.get(name) ?? []), node]);
        if (isDerived) this.#reassigned.add(name);
      }
    }
  }

  guards(): Guards {
    const tests = this.#definitions.size === 0 ? [] : this.#knownTests();
    const start = Math.min(...tests.map(({ node }) => node.startIndex));
    const mayPanic = (node: Node) => node.endIndex > start && this.#mayPanic(node);
    if (tests.length === 0 || !this.#item.descendantsOfType([...OPERATIONS, "macro_invocation"]).some(mayPanic)) {
      return { lets: new Set(), isForgetful: false, lastTestStart: -1 };
    }
    const lasting = tests.filter(({ names }) => names.some((name) => !this.#reassigned.has(name)));
    return {
      // A macro's rules run wherever it is called.
      lastTestStart: Math.max(
        -1,
        ...lasting.map(({ node }) => (node.type === "macro_definition" ? this.#item.endIndex : node.startIndex)),
      ),
      lets: new Set([...this.#definitions.values()].flat().map(({ id }) => id)),
      isForgetful: tests.some(({ names }) => names.some((name) => this.#reassigned.has(name))),
    };
  }

  /** The conditions, and the macros that may hold one, that depend on known variables alone. */
  #knownTests(): { node: Node; names: string[] }[] {
    const conditions = this.#item.descendantsOfType(BRANCHES).flatMap(conditionsOf);
    const operands = this.#item.descendantsOfType("binary_expression").filter(isLazy).flatMap(atomsOf);
    const macros = this.#item
      .descendantsOfType(["macro_invocation", "macro_definition"])
      .filter(
        (node) =>
          node.type === "macro_definition" ||
          !DOES_NOT_BRANCH.test(lastNameOf(field(node, "macro"))) ||
          this.#wordsIn(node).some((word) => BRANCHING_WORDS.has(word)),
      );
    return [...[...conditions, ...operands].filter((node) => this.#isKnown(node)), ...macros]
      .map((node) => ({ node, names: this.#wordsIn(node).filter((name) => this.#mayBeKnownAt(node, name)) }))
      .filter(({ names }) => names.length > 0);
  }

  /** The value of a variable that is assigned twice does not survive the start of a loop. */
  #mayBeKnownAt(test: Node, name: string): boolean {
    const definitions = this.#definitions.get(name) ?? [];
    if (!this.#reassigned.has(name)) return definitions.length > 0;
    const start = definitions.findLast(({ startIndex }) => startIndex < test.startIndex)?.startIndex;
    if (start === undefined) return false;
    if (
      definitions.some(
        (node) =>
          !ASSIGNMENTS.includes(node.type) &&
          namesIn(node).some((other) => other !== name && this.#reassigned.has(other)),
      )
    )
      return true;
    return !tokensIn(this.#file.code, { start, end: test.startIndex }).some(({ text }) => LOOPS.has(text));
  }

  #wordsIn(node: Node): string[] {
    return tokensIn(this.#file.code, spanOf(node)).map(({ text }) => text);
  }

  /** Whether the compiler may know the value, or a part of it: one field, or which variant it is. */
  #isKnown(node: Node | null | undefined): boolean {
    if (!node) return false;
    const isKnown = (part: Node) => this.#isKnown(part);
    switch (node.type) {
      case "const_block":
      case "scoped_identifier":
        return true;
      case "call_expression":
        return !isBindingName(this.#crate, lastNameOf(field(node, "function")));
      case "struct_expression":
        return field(node, "name").type.startsWith("scoped_") || field(node, "body").namedChildren.some(isKnown);
      case "tuple_expression":
      case "array_expression":
        return node.namedChildren.some(isKnown);
      case "block":
        return this.#isKnown(tailOf(node) ?? node.descendantsOfType("break_expression")[0]);
      case "self":
        return false;
      case "identifier":
        return this.#isKnownName(node.text);
      default:
        return node.type === "macro_invocation" || node.namedChildren.every(isKnown);
    }
  }

  #isKnownName(name: string): boolean {
    return this.#definitions.has(name) || !isBindingName(this.#crate, name);
  }

  #mayPanic(node: Node): boolean {
    if (node.type === "macro_invocation") return this.#mayPanicInside(node);
    const [left, right = left] = node.namedChildren;
    if (left === undefined || right === undefined) return false;
    const operator = (node.childForFieldName("operator") ?? node.child(left === right ? 0 : 1))?.type ?? "";
    const isOutside = (operand: Node, low: number, high: number) => {
      const value = this.#valueOf(operand);
      return value === undefined || value < low || value > high;
    };
    if (!/^(?:[-+*/%[]|<<|>>)=?$/.test(operator) || !this.#isKnown(right)) return false;
    if (left === right) return operator === "-" && !right.type.endsWith("_literal") && isOutside(right, 0, Infinity);
    if (/^[/%]/.test(operator)) return isOutside(right, 1, Infinity);
    if (/^[<>]/.test(operator)) return isOutside(right, 0, 7);
    if (operator !== "[") return this.#isKnown(left) && isOutside(node, 0, 127);
    const { name = "", length = 0 } = withoutReferences(typesOf(this.#crate).of(left)) ?? {};
    return right.type !== "range_expression" && !["slice", "Vec"].includes(name) && isOutside(right, 0, length - 1);
  }

  /** An operator before something known, or any of the crate's own macros. */
  #mayPanicInside(call: Node): boolean {
    if (macroNames(this.#crate).has(lastNameOf(field(call, "macro")))) return true;
    const tokens = tokensIn(this.#file.code, spanOf(call));
    return tokens.some(({ text }, at) => {
      const [before, next] = [tokens[at - 1], tokens[at + 1]];
      if (!/^(?:[-+*/%[]|<<|>>)=?$/.test(text) || next === undefined || /^[!,([]$/.test(before?.text ?? ""))
        return false;
      return next.kind !== "identifier" || tokens[at + 2]?.text === "::" || this.#isKnownName(next.text);
    });
  }

  #valueOf(node: Node): bigint | undefined {
    return constantValue(this.#crate, node, ({ text }) => {
      const [only, other] = this.#definitions.get(text) ?? [];
      const isPlain = only?.type === "let_declaration" && field(only, "pattern").type === "identifier";
      return isPlain && other === undefined && !this.#reassigned.has(text) ? field(only, "value") : undefined;
    });
  }
}

function targetsOf(node: Node): string[] {
  const arms = node.type === "match_expression" ? field(node, "body").namedChildren : [node];
  return arms
    .flatMap((owner) => owner.childForFieldName("pattern") ?? owner.childForFieldName("left") ?? [])
    .filter(({ type }) => type !== "index_expression" && type !== "unary_expression")
    .flatMap((target) => target.descendantsOfType(["identifier", "shorthand_field_identifier"]))
    .map(({ text }) => text);
}

function conditionsOf(branch: Node): Node[] {
  if (branch.type === "let_declaration" && branch.childForFieldName("alternative") === null) return [];
  const condition = branch.childForFieldName("condition") ?? branch.childForFieldName("value");
  return condition === null ? [] : atomsOf(condition);
}

function isLazy(node: Node): boolean {
  return node.type === "binary_expression" && /^(?:&&|\|\|)$/.test(field(node, "operator").type);
}

/** Each part that is tested on its own. */
function atomsOf(node: Node): Node[] {
  if (node.type === "let_condition") return atomsOf(field(node, "value"));
  const isCompound = /^(?:let_chain|parenthesized_expression|unary_expression|tuple_expression)$/.test(node.type);
  return isCompound || isLazy(node) ? node.namedChildren.flatMap(atomsOf) : [node];
}

/** A path counts as its last name, and a macro as none. */
function namesIn(node: Node): string[] {
  return node
    .descendantsOfType("identifier")
    .filter((name) => !/^(?:::|!)$/.test(name.nextSibling?.type ?? ""))
    .map(({ text }) => text);
}
