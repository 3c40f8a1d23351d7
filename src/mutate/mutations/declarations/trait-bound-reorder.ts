import type { Node } from "web-tree-sitter";
import { field, parentOf, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { nodesIn } from "../shared/sites.ts";
import { boundsOf, DECIDES_INFERENCE, orderedBounds } from "./bound-order.ts";
import { endsInDyn } from "./generics.ts";
import { permutation } from "./permute.ts";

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
    "fn f<T: From<U> + PartialEq<U>, U>() {}",
  ],
  *sites(context) {
    const { crate, random, skip } = context;
    for (const { file, node } of nodesIn(context, "trait_bounds", "+")) {
      const owner = parentOf(node);
      if (owner === undefined || !isReorderable(owner)) continue;
      const ordered = new Set(orderedBounds(crate, file, [owner]).map(({ start }) => start));
      const bounds = boundsOf(file, owner).slice(0, endsInDyn(node) ? -1 : undefined);
      const free = bounds.filter(({ start }) => !ordered.has(start));
      // The first of those that keep their order can still trade places with all that come before the second.
      const [, second = Infinity] = ordered;
      const sites = permutation(file, free.length > 1 ? free : bounds.filter(({ start }) => start < second), random);
      if (sites.length === 0 && ordered.size > 0) skip(file.path, spanOf(node), DECIDES_INFERENCE);
      yield* sites;
    }
  },
};

/** The order of supertraits, in either spelling, decides the layout of the vtable. */
function isReorderable(owner: Node): boolean {
  if (owner.type !== "where_predicate") return owner.type === "type_parameter" || owner.type === "lifetime_parameter";
  return !/\bSelf$/.test(field(owner, "left").text) || parentOf(parentOf(owner) ?? owner)?.type !== "trait_item";
}
