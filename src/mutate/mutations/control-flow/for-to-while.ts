import { alwaysResolves, corePath } from "../../../rust/symbols/core-path.ts";
import { freshNames } from "../../../rust/symbols/fresh-names.ts";
import { childOfType, field, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { HIDES_DEAD_CODE, precedesGuard } from "../shared/known-values.ts";
import {
  between,
  commentsOr,
  hasInnerAttributes,
  keywordOf,
  loopBody,
  nodesIn,
  parenthesised,
  replace,
} from "../shared/sites.ts";

export const forToWhile: Mutation = {
  name: "mizan-mut-for-to-while",
  category: "contamination",
  summary: "Turns a `for` loop into a `while let` over its iterator.",
  examples: [
    {
      before: "fn f(rows: &[(u8, u8)]) { 'rows: for (a, b) in rows { if a == b { continue 'rows; } } }",
      after:
        "fn f(rows: &[(u8, u8)]) { { match ::core::iter::IntoIterator::into_iter(rows) { mut items => 'rows: while let ::core::option::Option::Some((a, b)) = ::core::iter::Iterator::next(&mut items) { if a == b { continue 'rows; } } }; } }",
    },
  ],
  leavesAlone: ["fn f() -> &'static str { stringify!(for n in 0..2 {}) }"],
  *sites(context) {
    const { crate, skip } = context;
    const iterator = freshNames(crate).take("items");
    for (const { file, node } of nodesIn(context, "for_expression", "in")) {
      if (precedesGuard(crate, file, node)) {
        skip(file.path, keywordOf(node), HIDES_DEAD_CODE);
        continue;
      }
      const core = corePath(crate, file);
      const [pattern, head, body] = [field(node, "pattern"), field(node, "value"), field(node, "body")];
      const keyword = keywordOf(node);
      const inKeyword = spanOf(childOfType(node, "in") ?? head);
      // `match` keeps the head's temporaries alive through the loop, and `; }` drops them right after it.
      const parts = [
        `{ match ${core}::iter::IntoIterator::into_iter`,
        commentsOr("", file, inKeyword.end, head.startIndex),
        ...parenthesised(head),
        ` { mut ${iterator} => `,
        between(node.startIndex, keyword.start),
        { text: "while", replaces: keyword },
        ` let ${core}::option::Option::Some(`,
        commentsOr("", file, keyword.end, pattern.startIndex),
        spanOf(pattern),
        ")",
        commentsOr(" ", file, pattern.endIndex, inKeyword.start),
        { text: "=", replaces: inKeyword },
        ` ${core}::iter::Iterator::next(&mut ${iterator})`,
        between(head.endIndex, body.startIndex),
        ...loopBody(file, body),
        " }; }",
      ];
      // Braces that a `for` head needs may be `unused_braces` around an argument.
      const cannotFail = head.type !== "block" && !hasInnerAttributes(file, body) && alwaysResolves(core);
      yield { edits: [replace(file, spanOf(node), parts)], cannotFail };
    }
  },
};
