import type { Node } from "web-tree-sitter";
import { corePath } from "../../../rust/symbols/core-path.ts";
import { freshNames } from "../../../rust/symbols/fresh-names.ts";
import { deniesLint } from "../../../rust/syntax/lints.ts";
import { ancestorsOf, spanOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { parenthesised, replace } from "../shared/sites.ts";
import { turbofishOf, wrappableBindings } from "./wrappers.ts";

export const maybeUninitWrap: Mutation = {
  name: "maybeuninit-wrap",
  category: "rust-specific",
  summary: "Passes the value of a `let` through `MaybeUninit`.",
  examples: [
    {
      before: "fn f(n: u8) { let next = n + 1; }",
      after:
        "fn f(n: u8) { let next = match ::core::mem::MaybeUninit::new(n + 1) { slot => unsafe { slot.assume_init() } }; }",
    },
    {
      before: "fn f(p: *const u8) { unsafe { let byte: u8 = *p; } }",
      after:
        "fn f(p: *const u8) { unsafe { let byte: u8 = match ::core::mem::MaybeUninit::<u8>::new(*p) { slot => slot.assume_init() }; } }",
    },
  ],
  leavesAlone: ["#[forbid(unsafe_code)] fn f() { let n = 1; }", "fn f() { let guard = &String::new(); }"],
  *sites(context) {
    const { crate, skip } = context;
    const slot = freshNames(crate).take("slot");
    for (const binding of wrappableBindings(context)) {
      const { file, statement, value } = binding;
      if (deniesLint(crate, file, statement, "unsafe_code")) {
        skip(file.path, spanOf(statement), "`unsafe_code` is denied here");
        continue;
      }
      const read = isInUnsafeBlock(statement) ? `${slot}.assume_init()` : `unsafe { ${slot}.assume_init() }`;
      // The `match` keeps the initialiser outside `unsafe`, and its temporaries alive to the semicolon.
      const wrap = `match ${corePath(crate, file)}::mem::MaybeUninit${turbofishOf(binding)}::new`;
      yield { edits: [replace(file, spanOf(value), [wrap, ...parenthesised(value), ` { ${slot} => ${read} }`])] };
    }
  },
};

function isInUnsafeBlock(node: Node): boolean {
  return (
    ancestorsOf(node).find(({ type }) => type === "unsafe_block" || type.endsWith("_item"))?.type === "unsafe_block"
  );
}
