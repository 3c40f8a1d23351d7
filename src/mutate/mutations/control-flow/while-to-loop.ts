import { field } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { between, hasInnerAttributes, keywordOf, loopBody, nodesIn, replace } from "../shared/sites.ts";

export const whileToLoop: Mutation = {
  name: "mizan-mut-while-to-loop",
  category: "contamination",
  summary: "Turns a `while` or `while let` into a `loop` that breaks.",
  examples: [
    {
      before: "fn f(mut n: u32) { 'halve: while n > 1 { n /= 2; } }",
      after: "fn f(mut n: u32) { 'halve: loop { if n > 1 { n /= 2; } else { break; } } }",
    },
    {
      before: "fn f(mut v: Vec<u8>) { while let Some(_) = v.pop() {} }",
      after: "fn f(mut v: Vec<u8>) { loop { if let Some(_) = v.pop() {} else { break; } } }",
    },
  ],
  leavesAlone: ["fn f() { loop { break; } }", "macro_rules! spin { () => { while false {} }; }"],
  *sites(context) {
    for (const { file, node } of nodesIn(context, "while_expression", "while")) {
      const keyword = keywordOf(node);
      const body = field(node, "body");
      // This is the compiler's own reading of `while`, so it is right for every condition.
      const parts = [
        { text: "loop", replaces: keyword },
        " { if",
        between(keyword.end, body.startIndex),
        ...loopBody(file, body),
        " else { break; } }",
      ];
      yield {
        edits: [replace(file, between(keyword.start, node.endIndex), parts)],
        cannotFail: !hasInnerAttributes(file, body),
      };
    }
  },
};
