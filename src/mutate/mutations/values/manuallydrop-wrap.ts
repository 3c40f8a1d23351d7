import { alwaysResolves, corePath } from "../../../rust/symbols/core-path.ts";
import type { Mutation } from "../mutation.ts";
import { mayBeFollowed, passableBindings, rebind } from "./bindings.ts";

export const manuallyDropWrap: Mutation = {
  name: "manuallydrop-wrap",
  category: "rust-specific",
  summary: "Puts a new variable into a `ManuallyDrop` and takes it straight out again.",
  examples: [
    {
      before: "fn f() { let mut text = String::new(); text.push('a'); }",
      after:
        "fn f() { let text = String::new(); let text = ::core::mem::ManuallyDrop::new(text); let mut text = ::core::mem::ManuallyDrop::into_inner(text); text.push('a'); }",
    },
  ],
  leavesAlone: [
    "fn table() -> [u8; 1 << 20] { [0; 1 << 20] } fn f() { let big = table(); }",
    "fn f(out: &mut *const u8) { let boxed = { let inner = Box::new(1); *out = &*inner; inner }; }",
  ],
  *sites(context) {
    for (const binding of passableBindings(context)) {
      const core = corePath(context.crate, binding.file);
      const values = ["new", "into_inner"].map((step) => `${core}::mem::ManuallyDrop::${step}(${binding.name})`);
      yield {
        edits: rebind(binding, values),
        cannotFail: alwaysResolves(core) && mayBeFollowed(context.crate, binding),
      };
    }
  },
};
