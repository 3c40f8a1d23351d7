import type { Mutation } from "../mutation.ts";
import { mayBeFollowed, movableBindings, rebind } from "./bindings.ts";

export const repeatedShadowing: Mutation = {
  name: "repeated-shadowing",
  category: "rust-specific",
  summary: "Shadows a new variable with itself, twice.",
  examples: [
    {
      before: "fn f() { let mut n = 1; n += 1; }",
      after: "fn f() { let n = 1; let n = n; let mut n = n; n += 1; }",
    },
  ],
  leavesAlone: [
    "fn f() { let (a, b) = (String::new(), String::new()); let late; late = 1; }",
    "struct token; fn f() { let token = token; }",
    "fn f() { #[cfg(any())] let log = 1; }",
  ],
  *sites(context) {
    for (const binding of movableBindings(context)) {
      yield { edits: rebind(binding, [binding.name, binding.name]), cannotFail: mayBeFollowed(context.crate, binding) };
    }
  },
};
