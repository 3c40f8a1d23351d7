import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { isBindingName } from "../../../rust/symbols/declared-names.ts";
import { attributesOf } from "../../../rust/syntax/attributes.ts";
import { diverges } from "../../../rust/syntax/divergence.ts";
import { deniesLint } from "../../../rust/syntax/lints.ts";
import { childOfType, field, inConstContext, spanOf } from "../../../rust/syntax/nodes.ts";
import { indexFrom } from "../../../rust/syntax/tokens.ts";
import { typesOf } from "../../../rust/types/infer.ts";
import { isSmall, SMALL_BYTES } from "../../../rust/types/layout.ts";
import { isScalar, type Type } from "../../../rust/types/type.ts";
import type { Edit } from "../../../text/edit.ts";
import type { MutationContext } from "../mutation.ts";
import { followsDelicateCode, isInDelicateFunction } from "../shared/delicate-code.ts";
import { HIDES_DEAD_CODE, mayGuardDeadCode } from "../shared/known-values.ts";
import { between, insert, nodesIn, replace } from "../shared/sites.ts";
import { isFresh } from "./fresh-values.ts";

/** A `let name = value;` whose value can be moved once more without any effect. */
export interface Binding {
  readonly file: SourceFile;
  readonly statement: Node;
  readonly name: string;
  readonly value: Node;
  readonly type: Type | undefined;
}

export function* movableBindings(context: MutationContext): Generator<Binding> {
  const { crate, skip } = context;
  for (const { file, node: statement } of nodesIn(context, "let_declaration", "let")) {
    const pattern = field(statement, "pattern");
    const value = statement.childForFieldName("value");
    // Any other pattern leaves some of the value where it is, or binds several names that drop in a fixed order.
    if (value === null || pattern.type !== "identifier" || statement.childForFieldName("alternative")) continue;
    const binding = { file, statement, name: pattern.text, value, type: typesOf(crate).ofBinder(statement) };
    if (isManuallyDropStep(binding)) continue;
    const hazard = hazardOf(crate, binding);
    if (hazard === undefined) yield binding;
    else skip(file.path, spanOf(statement), hazard);
  }
}

/** The bindings whose value may be passed through a call. */
export function* passableBindings(context: MutationContext): Generator<Binding> {
  for (const binding of movableBindings(context)) {
    if (!inConstContext(binding.statement)) yield binding;
    else
      context.skip(binding.file.path, spanOf(binding.statement), "the compiler allows a constant only so many calls");
  }
}

/** Wrapping the steps of manuallydrop-wrap as well would only multiply the text. */
function isManuallyDropStep({ name, value }: Binding): boolean {
  return ["new", "into_inner"].some((step) => value.text.endsWith(`::mem::ManuallyDrop::${step}(${name})`));
}

function hazardOf(crate: Crate, { file, statement, name, value, type }: Binding): string | undefined {
  if (!isBindingName(crate, name)) return "the name may be a constant or a unit struct, and bind nothing";
  if (attributesOf(file, statement).length > 0) return "the `let` has attributes";
  if (diverges(crate, value)) return "the initialiser gives no value";
  if (mayGuardDeadCode(crate, file, statement)) return HIDES_DEAD_CODE;
  if (!isSmall(crate, type)) return `each move takes stack, and the value is not known to fit in ${SMALL_BYTES} bytes`;
  // A copy of a buffer changes what an overflow of it hits, even if the overflow comes later.
  const isBuffer = type?.name === "array" && isInDelicateFunction(crate, file, statement);
  // Where a `Box` is moved decides which raw pointers into it stay valid, so even a new one is left.
  const isInert = isScalar(type) || (type?.name !== "Box" && isFresh(crate, value));
  if (!isBuffer && (isInert || !followsDelicateCode(crate, file, statement))) return undefined;
  return "the value may be invalid or aliased by a raw pointer, so a move could change a bug";
}

/** Binds the name again to each of `values`, directly after its `let`. Only the last binding needs to be `mut`. */
export function rebind({ file, statement, name }: Binding, values: readonly string[]): Edit[] {
  const mutable = childOfType(statement, "mutable_specifier");
  const lets = values.map(
    (value, index) => ` let ${mutable && index === values.length - 1 ? "mut " : ""}${name} = ${value};`,
  );
  const afterMutable = mutable && file.tokens[indexFrom(file.tokens, mutable.endIndex)];
  const removal = afterMutable ? [replace(file, between(mutable.startIndex, afterMutable.start), [])] : [];
  return [...removal, insert(file, statement.endIndex, lets)];
}

/** Whether a statement added after the `let` compiles even if the initialiser diverges in a way that we cannot see. */
export function mayBeFollowed(crate: Crate, { file, statement }: Binding): boolean {
  return !deniesLint(crate, file, statement, "unreachable_code");
}
