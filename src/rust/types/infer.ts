import type { Node } from "web-tree-sitter";
import { memoByObject } from "../../base/memo.ts";
import type { Crate } from "../crate.ts";
import { isBindingName, macroNames } from "../symbols/declared-names.ts";
import { childOfType, field, lastNameOf, parentOf, tailOf } from "../syntax/nodes.ts";
import { calledType, convertedType } from "./bounds.ts";
import { arrayOf, constantValue, resultOf, selfType, typeArgumentsOf, writtenType } from "./declared.ts";
import { type Local, localAt } from "./locals.ts";
import { fieldType, methodResult, typeOfMember } from "./members.ts";
import { resolve, segmentsOf } from "./names.ts";
import { type Call, dereferenced, pointee, standardFunction } from "./standard.ts";
import { isNumber, type Type, typeNamed, withoutReferences } from "./type.ts";

const MAX_DEPTH = 100;
const COMPARISON = /^(?:[=!<>]=|[<>]|&&|\|\|)$/;
const MACRO_RESULTS = new Map(
  Object.entries({ vec: "Vec", format: "String", cfg: "bool", matches: "bool", line: "u32" }),
);

/** Works out types from declarations, forwards only. It gives `undefined` wherever it would have to guess. */
export const typesOf = memoByObject((crate: Crate) => new Types(crate));

class Types {
  readonly #crate: Crate;
  readonly #known = new Map<number, Type | undefined>();
  #depth = 0;

  constructor(crate: Crate) {
    this.#crate = crate;
  }

  /** The type of the whole value that a `let` or a parameter takes. */
  ofBinder(binder: Node): Type | undefined {
    const type = binder.childForFieldName("type");
    if (type !== null && type.text !== "_") return writtenType(this.#crate, type);
    return this.of(binder.childForFieldName("value"));
  }

  ofLocal({ binder, pattern }: Local, name: string): Type | undefined {
    // Where it is configured out, the name means an earlier variable.
    if (binder.previousSibling?.type === "attribute_item" || binder.firstChild?.type === "attribute_item")
      return undefined;
    if (binder.type === "self_parameter") {
      const self = selfType(this.#crate, binder);
      return binder.firstChild?.type === "&" ? typeNamed("&", self) : self;
    }
    if (binder.type === "macro_invocation" || binder.type === "closure_parameters") return undefined;
    const match = binder.type === "match_arm" ? parentOf(parentOf(binder) ?? binder) : undefined;
    const whole = this.ofBinder(match ?? binder);
    return this.#inPattern(pattern, binder.type === "for_expression" ? elementOf(whole) : whole, name);
  }

  of(expression: Node | null | undefined): Type | undefined {
    if (!expression || this.#depth > MAX_DEPTH) return undefined;
    if (!this.#known.has(expression.id)) {
      this.#depth++;
      this.#known.set(expression.id, this.#infer(expression));
      this.#depth--;
    }
    return this.#known.get(expression.id);
  }

  #infer(node: Node): Type | undefined {
    const crate = this.#crate;
    switch (node.type) {
      case "integer_literal":
        return typeNamed(/[iu](?:\d+|size)$/.exec(node.text)?.[0] ?? "{integer}");
      case "float_literal":
        return typeNamed("f64");
      case "boolean_literal":
        return typeNamed("bool");
      case "char_literal":
        return typeNamed(node.text.startsWith("b") ? "u8" : "char");
      case "string_literal":
      case "raw_string_literal":
        return typeNamed("&", /^[bc]/.test(node.text) ? undefined : typeNamed("str"));
      case "self":
      case "identifier":
      case "scoped_identifier":
        return this.#ofPath(node);
      case "reference_expression":
        return typeNamed(childOfType(node, "raw") ? "*" : "&", this.of(field(node, "value")));
      case "type_cast_expression":
        return writtenType(crate, field(node, "type"));
      case "unary_expression": {
        const operand = this.of(node.firstNamedChild);
        if (node.firstChild?.type === "*") return pointee(operand);
        return isPrimitive(operand) ? operand : undefined;
      }
      case "binary_expression":
        return this.#ofOperation(node);
      case "unit_expression":
      case "tuple_expression":
        return hasAttributes(node) ? undefined : typeNamed("tuple", ...node.namedChildren.map((part) => this.of(part)));
      case "array_expression": {
        const length = node.childForFieldName("length");
        const count = length === null ? BigInt(node.namedChildCount) : constantValue(crate, length);
        return arrayOf(this.of(node.firstNamedChild), count);
      }
      case "range_expression":
        return node.namedChildCount === 2 ? typeNamed("Range", this.#ofAny(node.namedChildren)) : undefined;
      case "struct_expression":
        return this.#ofConstructor(field(node, "name")) ?? writtenType(crate, field(node, "name"));
      case "field_expression":
        return fieldType(crate, this.of(field(node, "value")), lastNameOf(node));
      case "index_expression":
        return this.#ofIndexing(node);
      case "try_expression": {
        const tried = this.of(node.firstNamedChild);
        return tried?.name === "Option" || tried?.name === "Result" ? tried.args[0] : undefined;
      }
      case "call_expression":
        return this.#ofCall(node);
      case "macro_invocation": {
        const name = field(node, "macro").text;
        const result = macroNames(crate).has(name) ? undefined : MACRO_RESULTS.get(name);
        return result === "Vec"
          ? typeNamed(result, elementIn(node.text))
          : result === undefined
            ? undefined
            : typeNamed(result);
      }
      case "parenthesized_expression":
      case "unsafe_block":
      case "else_clause":
        return this.of(node.firstNamedChild);
      case "block":
        return hasAttributes(node) ? undefined : this.of(tailOf(node));
      case "if_expression":
        return this.#ofAny([field(node, "consequence"), node.childForFieldName("alternative")]);
      case "match_expression": {
        const arms = field(node, "body").namedChildren.filter((arm) => !hasAttributes(arm));
        return this.#ofAny(arms.map((arm) => arm.childForFieldName("value")));
      }
      default:
        return undefined;
    }
  }

  /** The type of expressions that must all have the same one. */
  #ofAny(nodes: readonly (Node | null)[]): Type | undefined {
    const types = nodes.flatMap((node) => this.of(node) ?? []);
    return types.find(({ name, args }) => name !== "{integer}" && args.every(Boolean)) ?? types[0];
  }

  /** An operator with any other operand may be overloaded to give any type. */
  #ofOperation(node: Node): Type | undefined {
    const operator = field(node, "operator").type;
    if (COMPARISON.test(operator)) return typeNamed("bool");
    const [left, right] = node.namedChildren.map((side) => withoutReferences(this.of(side)));
    if (!isPrimitive(left) || !isPrimitive(right)) return undefined;
    return left?.name === "{integer}" && operator !== "<<" && operator !== ">>" ? right : left;
  }

  #ofIndexing(node: Node): Type | undefined {
    const [base, index] = node.namedChildren;
    let type = this.of(base);
    while (type !== undefined && type.name !== "slice" && type.name !== "str") type = dereferenced(type);
    if (index?.type === "range_expression") return type;
    return isNumber(this.of(index)) ? type?.args[0] : undefined;
  }

  #ofPath(node: Node): Type | undefined {
    const crate = this.#crate;
    const name = lastNameOf(node).replace(/^r#/, "");
    if (node.type === "self" || (node.type === "identifier" && isBindingName(crate, name))) {
      const local = localAt(node, name);
      return local && this.ofLocal(local, name);
    }
    // A name that is a constant in one place can still be a variable here.
    if (node.type === "identifier" && !/^\p{Lu}/u.test(name) && localAt(node, name)) return undefined;
    const owner = writtenType(crate, node.childForFieldName("path"));
    if (isNumber(owner) && /^(?:MAX|MIN)$/.test(name)) return owner;
    if (owner?.item !== undefined) {
      if (variantOf(owner, name)) return variantOf(owner, name)?.childForFieldName("body") ? undefined : owner;
      return /^\p{Lu}/u.test(name) ? typeOfMember(crate, owner, name) : undefined;
    }
    const { item, standard } = resolve(crate, node, segmentsOf(node), "value") ?? {};
    if (standard?.at(-1) === "None") return typeNamed("Option", undefined);
    if (item?.type === "const_item" || item?.type === "static_item") return writtenType(crate, field(item, "type"));
    return item?.type === "struct_item" && !item.childForFieldName("body")
      ? { name: "item", args: [], item }
      : undefined;
  }

  /** The enum that a path such as `Shape::Square` builds. */
  #ofConstructor(path: Node): Type | undefined {
    const owner = writtenType(this.#crate, path.childForFieldName("path"));
    return owner && variantOf(owner, lastNameOf(path)) ? owner : undefined;
  }

  #ofCall(node: Node): Type | undefined {
    const crate = this.#crate;
    const written = field(node, "function");
    const callee = written.type === "generic_function" ? field(written, "function") : written;
    const call: Call = {
      name: lastNameOf(callee),
      firstArgument: () => this.of(field(node, "arguments").firstNamedChild),
      turbofish: () => writtenType(crate, typeArgumentsOf(written)[0] ?? null),
    };
    if (callee.type === "field_expression") {
      const receiver = field(callee, "value");
      return call.name === "into" ? convertedType(crate, receiver) : methodResult(crate, this.of(receiver), call);
    }
    if (callee.type === "identifier" && !/^\p{Lu}/u.test(call.name) && localAt(callee, call.name))
      return calledType(crate, callee);
    if (callee.text === "Self") return selfType(crate, callee);
    const path = callee.childForFieldName("path");
    const owner = writtenType(crate, path);
    if (owner?.item !== undefined) {
      if (variantOf(owner, call.name)) return owner;
      return typeOfMember(crate, owner, call.name) ?? (call.name === "default" ? owner : undefined);
    }
    // A turbofish on the type, as in `Cell::<T>::new(x)`, may coerce the argument.
    const [given] = owner?.args ?? [];
    if (path && typeArgumentsOf(path).length > 0)
      return standardCall(owner, { ...call, firstArgument: () => given }, true);
    if (owner !== undefined) return standardCall(owner, call);
    const { item, standard } = resolve(crate, callee, segmentsOf(callee), "value") ?? {};
    if (standard) return standardCall(typeNamed(standard.at(-2) ?? ""), { ...call, name: standard.at(-1) ?? "" });
    if (item?.type === "struct_item") return { name: "item", args: [], item };
    return item?.type.startsWith("function_") ? resultOf(crate, item) : undefined;
  }

  #inPattern(pattern: Node, type: Type | undefined, name: string): Type | undefined {
    if (pattern.type === "identifier" || pattern.type === "self") return type;
    if (pattern.type === "ref_pattern") return typeNamed("&", type);
    const parts = pattern.children
      .filter((part) => part.isNamed || part.type === "_")
      .slice(pattern.childForFieldName("type") ? 1 : 0);
    const index = parts.findIndex((part) =>
      part.descendantsOfType(["identifier", "shorthand_field_identifier"]).some(({ text }) => text === name),
    );
    const part = parts[index];
    if (part === undefined) return undefined;
    if (pattern.type === "mut_pattern") return type?.name === "&" ? undefined : this.#inPattern(part, type, name);
    if (pattern.type === "reference_pattern") return this.#inPattern(part, pointee(type), name);
    // Matching through a reference binds references.
    const matched = withoutReferences(type);
    const within = (inner: Type | undefined) => (type?.name === "&" ? typeNamed("&", inner) : inner);
    if (
      parts.some((other) => other.type === "remaining_field_pattern") ||
      (type?.name === "&" && part.type !== "identifier")
    )
      return undefined;
    if (pattern.type === "tuple_pattern" && matched?.name === "tuple") {
      return parts.length === 1 && matched.args.length !== 1
        ? undefined
        : this.#inPattern(part, within(matched.args[index]), name);
    }
    const variant = pattern.type === "tuple_struct_pattern" ? `${matched?.name}::${field(pattern, "type").text}` : "";
    return variant === "Option::Some" || variant === "Result::Ok"
      ? this.#inPattern(part, within(matched?.args[0]), name)
      : undefined;
  }
}

/** With `onlyNew`, the first argument stands for the type's own, which holds for `new` and `Some` alone. */
function standardCall(owner: Type | undefined, call: Call, onlyNew = false): Type | undefined {
  if (owner === undefined) return undefined;
  if (call.name === "Some") return typeNamed("Option", call.firstArgument());
  const isNew = call.name === "new" && owner.name !== "NonNull";
  return standardFunction(owner, onlyNew && !isNew ? { ...call, firstArgument: () => undefined } : call);
}

/** The type of the elements of a `vec!` that starts with an integer. */
function elementIn(call: string): Type | undefined {
  const first = /^vec!\s*\[\s*-?\d+_?([iu](?:\d+|size))?\s*[,;\]]/.exec(call);
  return first === null ? undefined : typeNamed(first[1] ?? "{integer}");
}

function isPrimitive(type: Type | undefined): boolean {
  return type?.name === "bool" || isNumber(type);
}

function hasAttributes(node: Node): boolean {
  return node.namedChildren.some(({ type }) => type === "attribute_item");
}

function variantOf({ item }: Type, name: string): Node | undefined {
  if (item?.type !== "enum_item") return undefined;
  return field(item, "body").namedChildren.find((variant) => variant.childForFieldName("name")?.text === name);
}

/** What a `for` loop takes from a value of this type. */
function elementOf(type: Type | undefined): Type | undefined {
  if (/^(?:Range|RangeInclusive|Vec|array|\{iterator\}|\{adapter\})$/.test(type?.name ?? "")) return type?.args[0];
  const inner = type?.name === "&" ? type.args[0] : undefined;
  return /^(?:Vec|array|slice)$/.test(inner?.name ?? "") ? typeNamed("&", inner?.args[0]) : undefined;
}
