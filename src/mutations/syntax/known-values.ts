import type { Node } from "web-tree-sitter";
import type { Crate } from "../../rust/crate.ts";
import { isBindingName } from "../../rust/declared-names.ts";
import { ancestorsOf, field } from "../../rust/nodes.ts";
import { letsByItem } from "./sites.ts";

// The compiler rejects `LEN - 1` for a `LEN` of 0, unless it sees that the branch is never taken. It sees through
// `let n = LEN; if n > 0`, but not through a call. Only a full build runs that lint, so no check would notice.

const BRANCHES = new Set(["if_expression", "while_expression", "match_expression"]);
const OPERATIONS = ["binary_expression", "compound_assignment_expr", "index_expression"];
const FAILS_BY_RIGHT_SIDE = /^(?:[/%]|<<|>>)=?$/;

/** Tells of each `let` whether the compiler may need its value to see that an operation on a constant is dead. */
export function guardLets(crate: Crate): (statement: Node) => boolean {
  return letsByItem((item) => guardLetsOf(crate, item));
}

function guardLetsOf(crate: Crate, item: Node): Set<number> {
  const variables = new Set<string>();
  const isKnown = (node: Node): boolean =>
    node.descendantsOfType(["call_expression", "self"]).length === 0 &&
    namesIn(node).every((name) => variables.has(name) || !isBindingName(crate, name));
  const lets = new Set<number>();
  for (const statement of item.descendantsOfType("let_declaration")) {
    const value = statement.childForFieldName("value");
    if (value === null || !isKnown(value)) continue;
    lets.add(statement.id);
    for (const name of namesIn(field(statement, "pattern"))) variables.add(name);
  }
  const mayFail = (operation: Node): boolean => {
    const operands = decidingOperands(operation);
    const hasConstant = operands.flatMap(namesIn).some((name) => !isBindingName(crate, name));
    return hasConstant && operands.every(isKnown) && ancestorsOf(operation).some(({ type }) => BRANCHES.has(type));
  };
  return lets.size > 0 && item.descendantsOfType(OPERATIONS).some(mayFail) ? lets : new Set();
}

/** The operands whose values alone can show that the operation panics. */
function decidingOperands(operation: Node): Node[] {
  const operator = operation.childForFieldName("operator")?.type;
  if (operator === undefined || FAILS_BY_RIGHT_SIDE.test(operator)) return operation.namedChildren.slice(-1);
  return /^[-+*]$/.test(operator) ? operation.namedChildren : [];
}

/** A path counts as its last name. */
function namesIn(node: Node): string[] {
  return node
    .descendantsOfType("identifier")
    .filter((name) => name.nextSibling?.type !== "::")
    .map(({ text }) => text);
}
