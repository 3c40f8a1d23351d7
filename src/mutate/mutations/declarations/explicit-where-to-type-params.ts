import type { Node } from "web-tree-sitter";
import type { Crate, SourceFile } from "../../../rust/crate.ts";
import { childOfType, field, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Edit } from "../../../text/edit.ts";
import type { Mutation } from "../mutation.ts";
import { between, commentsOr, insert, remove, tokenAfter } from "../shared/sites.ts";
import { DECIDES_INFERENCE, inlineOwners, reordersBounds, whereOwners } from "./bound-order.ts";
import { boundsSpan, endPast, endsInDyn, genericItems, isFreeAlias } from "./generics.ts";

export const explicitWhereToTypeParams: Mutation = {
  name: "explicit-where-to-type-params",
  category: "rust-specific",
  summary: "Moves the bounds on an item's own parameters out of its `where` clause.",
  examples: [
    { before: "fn f<T>(_: T) where T: Copy {}", after: "fn f<T: Copy>(_: T) {}" },
    {
      before: "struct S<I: Send = ()>(I) where I: Sync, Vec<I>: Default;",
      after: "struct S<I: Send + Sync = ()>(I) where Vec<I>: Default;",
    },
  ],
  leavesAlone: [
    "struct S<T>(T); impl<T> S<T> { fn get(&self) -> T where T: Copy { self.0 } }",
    "fn f<F>(_: F) where for<'a> F: Fn(&'a u8) {}",
    "fn f<F: Fn(&u8) -> &dyn Sync>(_: F) where F: Send {}",
    "fn f<A, B: From<W>, W>() where A: From<W> {}",
  ],
  *sites(context) {
    const { crate, isNew, skip } = context;
    for (const { file, item, parameters } of genericItems(context)) {
      const clause = childOfType(item, "where_clause");
      if (clause === undefined || isFreeAlias(item)) continue;
      // A subject that an earlier step wrote holds bounds that were just moved here.
      const original = clause.namedChildren.filter((node) => !isNew(file.path, spanOf(field(node, "left"))));
      const candidates = parameters
        .filter((parameter) => !hasEmptyBounds(file, parameter))
        .map((parameter) => {
          const name = field(parameter, "name").text;
          return { parameter, predicates: original.filter((node) => field(node, "left").text === name) };
        })
        .filter(({ parameter, predicates }) => predicates.length > 0 && canJoin([parameter, ...predicates]));
      const moves = keepingOrder(crate, file, item, candidates);
      if (moves.length < candidates.length) skip(file.path, spanOf(clause), DECIDES_INFERENCE);
      const moved = moves.flatMap(({ predicates }) => predicates);
      if (moved.length === 0) continue;
      const edits = [
        ...moves.map(({ parameter, predicates }) => addBounds(file, parameter, predicates)),
        ...(moved.length === clause.namedChildCount ? [remove(file, spanOf(clause.firstChild ?? clause))] : []),
        ...moved.map((predicate) => removePredicate(file, predicate)),
      ];
      yield { edits, cannotFail: true };
    }
  },
};

type Move = Readonly<{ parameter: Node; predicates: readonly Node[] }>;

/** As many of the moves as leave the bounds that can decide a type in their order. */
function keepingOrder(crate: Crate, file: SourceFile, item: Node, candidates: readonly Move[]): readonly Move[] {
  const [inline, clause] = [inlineOwners(item), whereOwners(item)];
  const reorders = (moves: readonly Move[]) => {
    const joined = inline.flatMap((own) => [
      own,
      ...(moves.find(({ parameter }) => parameter.id === own.id)?.predicates ?? []),
    ]);
    const left = clause.filter(({ id }) => !joined.some((owner) => owner.id === id));
    return reordersBounds(crate, file, [...inline, ...clause], [...joined, ...left]);
  };
  if (!reorders(candidates)) return candidates;
  const kept: Move[] = [];
  for (const move of candidates) if (!reorders([...kept, move])) kept.push(move);
  return kept;
}

/** The tree does not show the colon of `<T:>`. */
function hasEmptyBounds(file: SourceFile, parameter: Node): boolean {
  const hasColon = tokenAfter(file, field(parameter, "name").endIndex)?.text === ":";
  return hasColon && parameter.childForFieldName("bounds") === null;
}

function canJoin(owners: readonly Node[]): boolean {
  return !owners.slice(0, -1).some((owner) => endsInDyn(owner.childForFieldName("bounds")));
}

function addBounds(file: SourceFile, parameter: Node, predicates: readonly Node[]): Edit {
  const existing = parameter.childForFieldName("bounds");
  const parts = predicates.flatMap((predicate, index) => {
    const bounds = field(predicate, "bounds");
    const moved = boundsSpan(bounds);
    return [
      existing === null && index === 0 ? ":" : " +",
      commentsOr(" ", file, bounds.startIndex + 1, moved.start),
      moved,
    ];
  });
  return insert(file, (existing ?? field(parameter, "name")).endIndex, parts);
}

function removePredicate(file: SourceFile, predicate: Node): Edit {
  return remove(file, between(predicate.startIndex, endPast(file, endPast(file, predicate.endIndex, "+"), ",")));
}
