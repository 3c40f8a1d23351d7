import { corePath } from "../../../rust/symbols/core-path.ts";
import { spanOf } from "../../../rust/syntax/nodes.ts";
import { hasNoInvalidValue, hasNoNiche } from "../../../rust/types/layout.ts";
import type { Mutation } from "../mutation.ts";
import { parenthesised, replace } from "../shared/sites.ts";
import { isFresh } from "./fresh-values.ts";
import { turbofishOf, wrappableBindings } from "./wrappers.ts";

export const optionWrap: Mutation = {
  name: "option-wrap",
  category: "rust-specific",
  summary:
    "Passes the value of a `let` through `Some(…).unwrap()`, inside a `Cell` if an invalid value could read as `None`.",
  examples: [
    {
      before: "fn f(n: u8) { let next = n + 1; }",
      after: "fn f(n: u8) { let next = ::core::option::Option::Some(n + 1).unwrap(); }",
    },
    {
      before: "fn f(slot: &mut u8) { let again: &mut u8 = slot; }",
      after:
        "fn f(slot: &mut u8) { let again: &mut u8 = ::core::option::Option::Some(::core::cell::Cell::<&mut u8>::new(slot)).unwrap().into_inner(); }",
    },
  ],
  leavesAlone: [
    "fn f(text: String) { let _ = text; let ref view = text; }",
    "fn f() { let held = Some(&String::new()); }",
    "fn f(p: *const u8) { let byte = unsafe { p.as_ref() }.unwrap(); let copy = byte; }",
    "fn f<T: Copy>(source: &T) { let copy = *source; }",
    "const fn f(n: u8) -> u8 { let next = n + 1; next }",
  ],
  *sites(context) {
    const { crate } = context;
    for (const binding of wrappableBindings(context)) {
      const { file, value, type } = binding;
      const [core, turbofish] = [corePath(crate, file), turbofishOf(binding)];
      // `Option` keeps `None` in a bit pattern that the type forbids, and unsound code anywhere can have made just that
      // one. A `Cell` hides such patterns from it.
      const [open, close] =
        hasNoNiche(crate, type) || isFresh(crate, value, hasNoInvalidValue)
          ? [`${turbofish}::Some`, ".unwrap()"]
          : [`::Some(${core}::cell::Cell${turbofish}::new`, ").unwrap().into_inner()"];
      yield {
        edits: [replace(file, spanOf(value), [`${core}::option::Option${open}`, ...parenthesised(value), close])],
      };
    }
  },
};
