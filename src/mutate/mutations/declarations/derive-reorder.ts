import { attributesAt } from "../../../rust/syntax/attributes.ts";
import { splitAtCommas } from "../../../rust/syntax/brackets.ts";
import { isBuiltInDerive, isEditable } from "../../../rust/syntax/editable.ts";
import type { Mutation } from "../mutation.ts";
import { between } from "../shared/sites.ts";
import { permutation } from "./permute.ts";

export const deriveReorder: Mutation = {
  name: "derive-reorder",
  category: "rust-specific",
  summary: "Reorders the standard traits within each `derive(…)`.",
  examples: [
    { before: "#[derive(Clone, Debug)] struct S;", after: "#[derive(Debug, Clone)] struct S;" },
    {
      before: "#[cfg_attr(test, derive(core::fmt::Debug, Default,))] struct S;",
      after: "#[cfg_attr(test, derive(Default, core::fmt::Debug,))] struct S;",
    },
  ],
  leavesAlone: ["#[derive(Clone)] #[derive(Copy)] struct S;", "#[cfg_attr(any(), derive(Builder, Getters))] struct S;"],
  *sites({ crate, random }) {
    for (const file of crate.files) {
      for (const [at, { text }] of file.code.entries()) {
        if (text !== "#") continue;
        for (const { name, input, span } of attributesAt(file.code, at)) {
          if (name !== "derive" || !isEditable(file, span)) continue;
          // Procedural derives may share state, so they keep their places.
          const paths = splitAtCommas(input).filter(isBuiltInDerive);
          const entries = paths.map((path) => between(path[0]?.start ?? 0, path.at(-1)?.end ?? 0));
          yield* permutation(file, entries, random);
        }
      }
    }
  },
};
