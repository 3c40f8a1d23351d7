import { corePath } from "../rust/core-path.ts";
import { spanOf } from "../rust/nodes.ts";
import type { Mutation } from "./mutation.ts";
import { parenthesised, replace } from "./syntax/sites.ts";
import { turbofishOf, wrappableBindings } from "./syntax/wrappers.ts";

export const optionWrap: Mutation = {
  name: "option-wrap",
  category: "rust-specific",
  summary: "Passes the value of a `let` through `Some(…).unwrap()`.",
  examples: [
    {
      before: "fn f(n: u8) { let next = n + 1; }",
      after: "fn f(n: u8) { let next = ::core::option::Option::Some(n + 1).unwrap(); }",
    },
    {
      before: "fn f(slot: &mut u8) { let again: &mut u8 = slot; }",
      after: "fn f(slot: &mut u8) { let again: &mut u8 = ::core::option::Option::<&mut u8>::Some(slot).unwrap(); }",
    },
  ],
  leavesAlone: [
    "fn f(text: String) { let _ = text; let ref view = text; }",
    "fn f() { let held = Some(&String::new()); }",
    "fn f(p: *const u8) { let byte = unsafe { p.as_ref() }.unwrap(); let copy = byte; }",
  ],
  *sites(context) {
    for (const binding of wrappableBindings(context)) {
      const { file, value } = binding;
      const some = `${corePath(context.crate, file)}::option::Option${turbofishOf(binding)}::Some`;
      yield { edits: [replace(file, spanOf(value), [some, ...parenthesised(value), ".unwrap()"])] };
    }
  },
};
