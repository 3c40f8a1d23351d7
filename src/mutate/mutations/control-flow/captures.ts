import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { ancestorsOf, field, isField, parentOf, spanOf } from "../../../rust/syntax/nodes.ts";
import { tokensIn } from "../../../rust/syntax/tokens.ts";
import { typesOf } from "../../../rust/types/infer.ts";
import { hasNoDestructor } from "../../../rust/types/layout.ts";
import { itemAround, localAt } from "../../../rust/types/locals.ts";

// A closure or an async block holds its captures in the order of their first use, and drops them in that order.

export const REORDERS_CAPTURES = "it could change the order in which a closure or an async block drops its captures";

const CAPTURING = new Set(["closure_expression", "async_block", "gen_block"]);

/** Whether running `second` before `first`, which it follows in the text, may change the order of any captures. */
export function swapReordersCaptures(crate: Crate, file: SourceFile, first: Node, second: Node): boolean {
  const item = itemAround(first);
  const closures = ancestorsOf(first).filter(
    (outer) => CAPTURING.has(outer.type) && outer.startIndex > item.startIndex,
  );
  return closures.some((closure) => {
    const [early = [], late = []] = [first, second].map((part) =>
      mentionsIn(file, item, part).filter(
        (name) => mayCaptureWithDestructor(crate, closure, name) && !isUsedBefore(file, closure, name, first),
      ),
    );
    return early.length > 0 && late.length > 0 && new Set([...early, ...late]).size > 1;
  });
}

/** Every word that may be a variable: in macro input and format strings too, and in the function's own macros. */
function mentionsIn(file: SourceFile, item: Node, part: Node): string[] {
  const wordsIn = (node: Node) =>
    tokensIn(file.code, spanOf(node)).flatMap(({ kind, text }, at, tokens) => {
      if (kind === "string") return text.includes("{") ? (text.match(/\p{XID_Continue}+/gu) ?? []) : [];
      return kind === "identifier" && tokens[at - 1]?.text !== "." ? text.replace(/^r#/, "") : [];
    });
  const callsMacro = part.descendantsOfType("macro_invocation").length > 0;
  const macros = callsMacro ? item.descendantsOfType("macro_definition") : [];
  // A macro sees the variables around its definition, which others of the same name may hide here.
  return [...new Set([...wordsIn(part), ...macros.flatMap(wordsIn).map((word) => `${HIDDEN}${word}`)])];
}

const HIDDEN = "$";

function mayCaptureWithDestructor(crate: Crate, closure: Node, name: string): boolean {
  if (name.startsWith(HIDDEN)) return localAt(closure, name.slice(HIDDEN.length)) !== undefined;
  const local = localAt(closure, name);
  return local !== undefined && !hasNoDestructor(typesOf(crate).ofLocal(local, name));
}

/** Only a use that surely captures counts. `let _ = x`, macro input and code under `cfg` may not. */
function isUsedBefore(file: SourceFile, closure: Node, name: string, limit: Node): boolean {
  const earlier = tokensIn(file.code, { start: closure.startIndex, end: limit.startIndex });
  if (earlier.some(({ text }) => text === "#")) return false;
  return closure
    .descendantsOfType(["identifier", "self"])
    .filter((node) => node.startIndex < limit.startIndex && node.text === name && isRead(node))
    .some((node) => localAt(node, name) === localAt(closure, name) && !isAssignedFrom(node, limit));
}

/** The compiler may visit the right of an assignment before the left. */
function isAssignedFrom(place: Node, value: Node): boolean {
  return ancestorsOf(place).some(
    (outer) =>
      /^(?:assignment_expression|compound_assignment_expr)$/.test(outer.type) &&
      place.endIndex <= field(outer, "left").endIndex &&
      value.endIndex <= outer.endIndex,
  );
}

function isRead(place: Node): boolean {
  const user = parentOf(place);
  if (user?.type === "field_expression") return isRead(user);
  if (user?.type === "if_expression") return isField(place, user, "condition");
  return /^(?:arguments|call_expression|binary_expression|reference_expression)$/.test(user?.type ?? "");
}
