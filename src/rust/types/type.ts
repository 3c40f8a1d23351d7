import type { Node } from "web-tree-sitter";

/** What the source shows of a type without compiling it. Wherever a type is `undefined`, it is not known. */
export interface Type {
  /** A primitive, a standard type, or one of `&`, `*`, `tuple`, `array`, `slice`, `fn`, `{integer}` and `item`. */
  readonly name: string;
  readonly args: readonly (Type | undefined)[];
  /** For `item`: the crate's struct, enum or union. */
  readonly item?: Node;
  /** For `array`. */
  readonly length?: number;
}

const NUMBER = /^(?:[iu](?:8|16|32|64|128|size)|f32|f64|\{integer\})$/;

export function typeNamed(name: string, ...args: (Type | undefined)[]): Type {
  return { name, args };
}

export function isNumber(type: Type | undefined): boolean {
  return NUMBER.test(type?.name ?? "");
}

/** A number or a raw pointer. Moving one invalidates nothing. */
export function isScalar(type: Type | undefined): boolean {
  return type?.name === "*" || isNumber(type);
}

export function withoutReferences(type: Type | undefined): Type | undefined {
  return type?.name === "&" ? withoutReferences(type.args[0]) : type;
}
