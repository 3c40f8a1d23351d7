import type { Node, Tree } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import { wordsOf } from "../symbols/symbol.ts";
import { ancestorsOf, field, parentOf, spanOf } from "../syntax/nodes.ts";

/** A place that declares a local variable. */
export interface Local {
  /** A `let`, a parameter, a loop, a match arm or a condition; or a macro call, which may declare any name in it. */
  readonly binder: Node;
  readonly pattern: Node;
  /** The variable can be named from `start` up to `end`. */
  readonly start: number;
  readonly end: number;
}

const BINDERS = [
  "let_declaration",
  "parameter",
  "self_parameter",
  "let_condition",
  "for_expression",
  "match_arm",
  "closure_parameters",
  "macro_invocation",
];
const DECLARES_NOTHING =
  /^(?:(?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|panic|dbg|trace|debug|info|warn|error)$/;

/** The function, constant or static that holds `node`. Locals are not seen across one. */
export function itemAround(node: Node): Node {
  return ancestorsOf(node).find(({ type }) => type.endsWith("_item")) ?? node.tree.rootNode;
}

/** The variable that `name` means at `place`. */
export function localAt(place: Node, name: string): Local | undefined {
  const offset = place.startIndex;
  return localsIn(itemAround(place))
    .get(name)
    ?.findLast(({ start, end }) => start <= offset && offset < end);
}

const localsByTree = memoByObject((_: Tree) => new Map<number, ReadonlyMap<string, readonly Local[]>>());

function localsIn(item: Node): ReadonlyMap<string, readonly Local[]> {
  const known = localsByTree(item.tree).get(item.id);
  if (known !== undefined) return known;
  const locals = new Map<string, Local[]>();
  const all = item.descendantsOfType(BINDERS).flatMap(localsOf);
  for (const local of all.sort((a, b) => a.start - b.start)) {
    for (const name of namesIn(local.pattern)) {
      if (!locals.has(name)) locals.set(name, []);
      locals.get(name)?.push(local);
    }
  }
  localsByTree(item.tree).set(item.id, locals);
  return locals;
}

function namesIn(pattern: Node): string[] {
  if (pattern.type === "macro_invocation") return wordsOf(pattern.text);
  const inner = pattern.descendantsOfType(["identifier", "shorthand_field_identifier", "self", "macro_invocation"]);
  return inner.flatMap((node) => (node.type === "macro_invocation" ? namesIn(node) : node.text.replace(/^r#/, "")));
}

function localsOf(binder: Node): Local[] {
  const parent = parentOf(binder) ?? binder;
  const pattern = binder.childForFieldName("pattern") ?? binder;
  const until = (scope: Node | null | undefined, own = pattern): Local[] =>
    scope ? [{ binder, pattern: own, start: binder.endIndex, end: scope.endIndex }] : [];
  switch (binder.type) {
    case "let_declaration":
      return until(parent);
    case "parameter":
    case "self_parameter":
      return until(parentOf(parent));
    case "closure_parameters":
      return binder.namedChildren.flatMap((own) => (own.type === "parameter" ? [] : until(parent, own)));
    case "let_condition": {
      const owner = ancestorsOf(binder).find(({ type }) => /^(?:if_expression|while_expression|match_arm)$/.test(type));
      return until(owner?.childForFieldName("consequence") ?? owner);
    }
    case "for_expression":
      return [{ binder, pattern, ...spanOf(field(binder, "body")) }];
    case "match_arm": {
      // The grammar counts the guard as part of the pattern.
      const own = pattern.firstChild ?? pattern;
      return [{ binder, pattern: own, start: own.endIndex, end: binder.endIndex }];
    }
    default: {
      const block = parent.type === "expression_statement" ? parentOf(parent) : parent;
      return block?.type === "block" && !DECLARES_NOTHING.test(field(binder, "macro").text) ? until(block) : [];
    }
  }
}
