import type { Node } from "web-tree-sitter";
import { attributesOf } from "../../rust/attributes.ts";
import type { Crate, SourceFile } from "../../rust/crate.ts";
import { isBindingName } from "../../rust/declared-names.ts";
import { diverges } from "../../rust/divergence.ts";
import { deniesLint } from "../../rust/lints.ts";
import { childOfType, field, spanOf } from "../../rust/nodes.ts";
import { indexFrom } from "../../rust/tokens.ts";
import type { Edit } from "../../text/edit.ts";
import type { MutationContext } from "../mutation.ts";
import { followsDelicateCode, isInDelicateFunction } from "./delicate-code.ts";
import { guardLets } from "./known-values.ts";
import { scalarLets } from "./scalars.ts";
import { between, insert, nodesIn, replace } from "./sites.ts";

/** A `let name = value;` whose value can be moved once more without any effect. */
export interface Binding {
  readonly file: SourceFile;
  readonly statement: Node;
  readonly name: string;
  readonly value: Node;
}

export function* movableBindings(context: MutationContext): Generator<Binding> {
  const { crate, skip } = context;
  const [bindsScalar, mayGuard] = [scalarLets(crate), guardLets(crate)];
  for (const { file, node: statement } of nodesIn(context, "let_declaration", "let")) {
    const pattern = field(statement, "pattern");
    const value = statement.childForFieldName("value");
    // Any other pattern leaves some of the value where it is, or binds several names that drop in a fixed order.
    if (value === null || pattern.type !== "identifier" || statement.childForFieldName("alternative")) continue;
    const binding = { file, statement, name: pattern.text, value };
    if (isManuallyDropStep(binding)) continue;
    const hazard = mayGuard(statement)
      ? "the compiler may need the value to see that an operation on a constant is never reached"
      : hazardOf(crate, binding, bindsScalar);
    if (hazard === undefined) yield binding;
    else skip(file.path, spanOf(statement), hazard);
  }
}

/** Wrapping the steps of manuallydrop-wrap as well would only multiply the text. */
function isManuallyDropStep({ name, value }: Binding): boolean {
  return ["new", "into_inner"].some((step) => value.text.endsWith(`::mem::ManuallyDrop::${step}(${name})`));
}

function hazardOf(crate: Crate, binding: Binding, bindsScalar: (statement: Node) => boolean): string | undefined {
  const { file, statement, name, value } = binding;
  if (!isBindingName(crate, name)) return "the name may be a constant or a unit struct, and bind nothing";
  if (attributesOf(file, statement).length > 0) return "the `let` has attributes";
  if (diverges(crate, value)) return "the initialiser gives no value";
  // A copy of a buffer changes what an overflow of it hits, even if the overflow comes later.
  const isBuffer = value.type === "array_expression" && isInDelicateFunction(crate, file, statement);
  if (!isBuffer && (!followsDelicateCode(crate, file, statement) || bindsScalar(statement))) return undefined;
  return "the value may be invalid, aliased by a raw pointer or very large, so a move could change a bug";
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
