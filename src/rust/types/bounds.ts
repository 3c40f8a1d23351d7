import type { Node } from "web-tree-sitter";
import type { Crate } from "../crate.ts";
import { childOfType, field, parentOf } from "../syntax/nodes.ts";
import { typeArgumentsOf, writtenType } from "./declared.ts";
import { localAt } from "./locals.ts";
import { parameterNamed, segmentsOf } from "./names.ts";
import type { Type } from "./type.ts";

// What the bounds of a generic parameter say about a call on it.

/** The result of `variable.into()`, if the variable has a bound `Into<…>`. */
export function convertedType(crate: Crate, variable: Node): Type | undefined {
  const [only, other] = boundsOf(variable).filter((bound) => segmentsOf(bound).at(-1) === "Into");
  return only && !other ? writtenType(crate, typeArgumentsOf(only)[0] ?? null) : undefined;
}

/** The result of `variable(…)`, if the variable has a bound such as `Fn(…) -> R`. */
export function calledType(crate: Crate, variable: Node): Type | undefined {
  const isCall = (bound: Node) => /^Fn(?:Mut|Once)?$/.test(bound.childForFieldName("trait")?.text ?? "");
  const [only, other] = boundsOf(variable).filter(isCall);
  return only && !other ? writtenType(crate, only.childForFieldName("return_type")) : undefined;
}

function boundsOf(variable: Node): Node[] {
  const local = variable.type === "identifier" ? localAt(variable, variable.text) : undefined;
  if (local?.binder.type !== "parameter" || local.pattern.type !== "identifier") return [];
  const type = field(local.binder, "type");
  if (type.type === "abstract_type") return [field(type, "trait")];
  const parameter = parameterNamed(type, type.text);
  if (parameter === undefined) return [];
  const item = parentOf(parentOf(parameter) ?? parameter);
  const predicates = (item && childOfType(item, "where_clause")?.namedChildren) ?? [];
  return [parameter, ...predicates.filter((node) => node.childForFieldName("left")?.text === type.text)].flatMap(
    (owner) => owner.childForFieldName("bounds")?.namedChildren ?? [],
  );
}
