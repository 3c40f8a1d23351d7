import type { Node } from "web-tree-sitter";
import { angleStep, opens, partnerOf } from "../rust/brackets.ts";
import type { SourceFile } from "../rust/crate.ts";
import { field, parentOf, spanOf } from "../rust/nodes.ts";
import { tokensIn } from "../rust/tokens.ts";
import type { Span } from "../text/edit.ts";
import type { Mutation } from "./mutation.ts";
import { endsInDyn } from "./syntax/generics.ts";
import { permutation } from "./syntax/permute.ts";
import { between, nodesIn } from "./syntax/sites.ts";

export const traitBoundReorder: Mutation = {
  name: "trait-bound-reorder",
  category: "rust-specific",
  summary: "Reorders the bounds of each generic parameter and `where` predicate.",
  examples: [
    { before: "fn f<T>(_: T) where T: Clone + Send {}", after: "fn f<T>(_: T) where T: Send + Clone {}" },
    {
      before: "fn f<F: for<'a> Fn(&'a u8) -> Box<dyn Send + 'a> + Copy>(_: F) {}",
      after: "fn f<F: Copy + for<'a> Fn(&'a u8) -> Box<dyn Send + 'a>>(_: F) {}",
    },
  ],
  leavesAlone: [
    "trait A: Clone + Send {}",
    "trait A where Self: Clone + Send {}",
    "fn f(_: Box<dyn Send + Sync>) {}",
    "fn f<F: Send + Fn(&u8) -> &dyn Sync>(_: F) {}",
  ],
  *sites(context) {
    const { random } = context;
    for (const { file, node } of nodesIn(context, "trait_bounds", "+")) {
      const owner = parentOf(node);
      if (owner === undefined || !isReorderable(owner)) continue;
      yield* permutation(file, boundsIn(file, node).slice(0, endsInDyn(node) ? -1 : undefined), random);
    }
  },
};

/** The order of supertraits, in either spelling, decides the layout of the vtable. */
function isReorderable(owner: Node): boolean {
  if (owner.type !== "where_predicate") return owner.type === "type_parameter" || owner.type === "lifetime_parameter";
  return !/\bSelf$/.test(field(owner, "left").text) || parentOf(parentOf(owner) ?? owner)?.type !== "trait_item";
}

/** Split on tokens, as the grammar may give the `+ B` of `Fn() -> A + B` to the return type. */
function boundsIn(file: SourceFile, list: Node): Span[] {
  const tokens = tokensIn(file.code, spanOf(list)).slice(1);
  const bounds: Span[] = [];
  let [first, depth] = [0, 0];
  for (let at = 0; at <= tokens.length; at++) {
    depth += angleStep(tokens[at]);
    if (opens(tokens[at])) at = partnerOf(tokens, at);
    else if (at === tokens.length || (depth === 0 && tokens[at]?.text === "+")) {
      // The last token may be a `>>` of which only half is ours.
      bounds.push(between(tokens[first]?.start ?? 0, Math.min(tokens[at - 1]?.end ?? 0, list.endIndex)));
      first = at + 1;
    }
  }
  return bounds;
}
