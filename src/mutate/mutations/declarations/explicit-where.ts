import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../../../rust/crate.ts";
import { childOfType, field, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Edit } from "../../../text/edit.ts";
import type { Mutation } from "../mutation.ts";
import { between, commentsOr, insert, type Parts, replace, tokenBefore } from "../shared/sites.ts";
import { DECIDES_INFERENCE, inlineOwners, reordersBounds } from "./bound-order.ts";
import { boundsSpan, endPast, genericItems, isFreeAlias } from "./generics.ts";

export const explicitWhere: Mutation = {
  name: "explicit-where",
  category: "rust-specific",
  summary: "Moves the bounds of generic parameters into a `where` clause.",
  examples: [
    {
      before: "fn f<'a, 'b: 'a, T: Copy>(t: &'b T) -> &'a T where T: Send { t }",
      after: "fn f<'a, 'b, T>(t: &'b T) -> &'a T where 'b: 'a, T: Copy, T: Send { t }",
    },
    { before: "struct Pair<T: Copy = u8>(T, T);", after: "struct Pair<T = u8>(T, T) where T: Copy;" },
  ],
  leavesAlone: ["fn f<const N: usize, #[cfg(any())] U: Copy>() {}", "type List<T: Copy> = Vec<T>;"],
  *sites(context) {
    const { crate, isNew, skip } = context;
    for (const { file, item, parameters } of genericItems(context)) {
      const bounded = parameters.filter((parameter) => {
        const colon = parameter.childForFieldName("bounds")?.firstChild;
        // A colon that an earlier step wrote holds bounds that were just moved here.
        return colon && !isNew(file.path, spanOf(colon));
      });
      if (bounded.length === 0 || isFreeAlias(item)) continue;
      const staying = inlineOwners(item).filter(({ id }) => !bounded.some((parameter) => parameter.id === id));
      if (reordersBounds(crate, file, inlineOwners(item), [...staying, ...bounded])) {
        skip(file.path, spanOf(item), DECIDES_INFERENCE);
        continue;
      }
      const predicates = bounded.flatMap((parameter, index): Parts => {
        const bounds = field(parameter, "bounds");
        const moved = boundsSpan(bounds);
        const gap = commentsOr(" ", file, bounds.startIndex + 1, moved.start);
        return [`${index > 0 ? ", " : ""}${field(parameter, "name").text}:`, gap, moved];
      });
      const removals = bounded
        .map((parameter) => field(parameter, "bounds"))
        .map((bounds) => replace(file, between(bounds.startIndex, endPast(file, bounds.endIndex, "+")), []));
      yield { edits: [...removals, addPredicates(file, item, predicates)], cannotFail: true };
    }
  },
};

function addPredicates(file: SourceFile, item: Node, predicates: Parts): Edit {
  const keyword = childOfType(item, "where_clause")?.firstChild;
  if (keyword) return insert(file, keyword.endIndex, [" ", ...predicates, ","]);
  // The clause comes just before the item's last child, which is its body or its semicolon.
  const end = tokenBefore(file, (item.lastChild ?? item).startIndex)?.end ?? item.endIndex;
  return insert(file, end, [" where ", ...predicates]);
}
