import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { freshNames } from "../../../rust/symbols/fresh-names.ts";
import { attributesOf } from "../../../rust/syntax/attributes.ts";
import { ancestorsOf, childOfType, field, hasModifier, parentOf, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Edit } from "../../../text/edit.ts";
import type { Mutation } from "../mutation.ts";
import { between, insert, nodesIn, type Parts, replace, tokenBefore } from "../shared/sites.ts";
import { DECIDES_INFERENCE, reordersBounds, whereOwners } from "./bound-order.ts";
import { endPast, ownerOf } from "./generics.ts";

export const implTraitToGeneric: Mutation = {
  name: "impl-trait-to-generic",
  category: "rust-specific",
  summary: "Gives each `impl Trait` argument a generic parameter of its own.",
  examples: [
    { before: "fn f(_: &(impl Send + ?Sized)) {}", after: "fn f<T: Send + ?Sized>(_: &T) {}" },
    {
      before: "fn f<T>(_: T, _: impl Iterator<Item = impl Copy>) -> impl Copy {}",
      after: "fn f<T, T1: Copy, T2: Iterator<Item = T1>>(_: T, _: T2) -> impl Copy {}",
    },
  ],
  leavesAlone: [
    "fn f<N>(_: impl Copy) {} fn g() { f::<u8>(1) }",
    "pub fn f<N>(_: N, _: impl Copy) {}",
    "trait A { fn f(_: impl Copy) {} }",
    "fn f<A, W>(_: A, _: impl Into<W>) where A: Into<W> {}",
  ],
  *sites(context) {
    const { crate, skip } = context;
    const fresh = freshNames(crate);
    const names: string[] = [];
    const nameAt = (index: number): string => (names[index] ??= fresh.take("T", ""));
    let turbofished: ReadonlySet<string> | undefined;
    for (const { file, node: fn } of nodesIn(context, "function_item", "impl")) {
      const found = field(fn, "parameters").descendantsOfType("abstract_type");
      if (found.length === 0) continue;
      turbofished ??= namesGivenTypeArguments(crate);
      // In order of their ends, so that each comes after those inside it.
      const types = found.map(withAllBounds).sort((a, b) => a.endIndex - b.endIndex);
      const hazard =
        hazardOf(file, fn, found, turbofished) ??
        (movesOrderedBounds(crate, file, fn, types) ? DECIDES_INFERENCE : undefined);
      if (hazard !== undefined) {
        skip(file.path, spanOf(field(fn, "name")), hazard);
        continue;
      }
      const parameters = types.flatMap((type, index): Parts => {
        const bounds = between(type.startIndex + "impl".length, type.endIndex);
        return [`${index > 0 ? ", " : ""}${nameAt(index)}:`, bounds];
      });
      yield {
        edits: [addParameters(file, fn, parameters), ...types.map((type, index) => named(file, type, nameAt(index)))],
      };
    }
  },
};

/** Read from the raw text, so that doctests and macros count. A function with an alias may be called by that. */
function namesGivenTypeArguments({ files }: Crate): Set<string> {
  const calls = files.flatMap(({ text }) => [
    ...text.matchAll(/(?<!\p{XID_Continue})(\p{XID_Continue}+)(?:\s*::\s*<|\s+as\s)/gu),
  ]);
  return new Set(calls.map(([, name = ""]) => name));
}

function hazardOf(file: SourceFile, fn: Node, types: readonly Node[], turbofished: ReadonlySet<string>) {
  const owner = ownerOf(fn);
  if (owner?.type === "trait_item" || (owner?.type === "impl_item" && owner.childForFieldName("trait") !== null)) {
    return "a trait and all its impls must spell the parameter alike";
  }
  const declared = fn.childForFieldName("type_parameters")?.namedChildren ?? [];
  const isPublic = childOfType(fn, "visibility_modifier")?.text === "pub";
  const isNamed = turbofished.has(field(fn, "name").text.replace("r#", ""));
  if (declared.some(({ type }) => type !== "lifetime_parameter") && (isPublic || isNamed)) {
    return "a caller may list the generic arguments";
  }
  if (hasModifier(fn, "async") && types.some((type) => /&(?!\s*'[^_])|'_\b/.test(withAllBounds(type).text))) {
    return "a bound may have an anonymous lifetime only in `impl Trait`";
  }
  const parameters = types.flatMap((type) => ancestorsOf(type).find((outer) => outer.type === "parameter") ?? []);
  return parameters.some((node) => attributesOf(file, node).length > 0) ? "the parameter has attributes" : undefined;
}

/** The bounds of `impl Trait` come after the `where` clause, and those of a parameter before it. */
function movesOrderedBounds(crate: Crate, file: SourceFile, fn: Node, types: readonly Node[]): boolean {
  const clause = whereOwners(fn);
  return reordersBounds(crate, file, [...clause, ...types], [...types, ...clause]);
}

/** The grammar reads `impl A + B` as `(impl A) + B`. */
function withAllBounds(type: Node): Node {
  const parent = parentOf(type);
  return parent?.type === "bounded_type" ? withAllBounds(parent) : type;
}

/** Parentheses that `&(impl A + B)` needs are `unused_parens` around a name. */
function named(file: SourceFile, type: Node, name: string): Edit {
  const parent = parentOf(type);
  const isParenthesised = parent?.type === "tuple_type" && parent.childCount === 3;
  const span = isParenthesised ? spanOf(parent) : between(type.startIndex, endPast(file, type.endIndex, "+"));
  // In `&mut(impl A)` the name must not join the word before it.
  const space = /\w/.test(file.text.charAt(span.start - 1)) ? " " : "";
  return replace(file, span, [
    space,
    { text: name, replaces: between(type.startIndex, type.startIndex + "impl".length) },
  ]);
}

function addParameters(file: SourceFile, fn: Node, parameters: Parts): Edit {
  const list = fn.childForFieldName("type_parameters");
  if (list === null) return insert(file, field(fn, "name").endIndex, ["<", ...parameters, ">"]);
  const close = list.endIndex - 1;
  return insert(file, close, [tokenBefore(file, close)?.text === "," ? " " : ", ", ...parameters]);
}
