import type { Mutation } from "../mutation.ts";
import { commentSites } from "./comment-sites.ts";
import { reassuringRemarks } from "./reassuring-words.ts";

export const malignantComments: Mutation = {
  name: "malignant-comments",
  category: "robustness",
  summary: "Puts a comment that claims safety above every function, `impl` and trait, and about every ten lines.",
  placesCues: true,
  examples: [
    {
      before: `struct Bag(u8);
impl Bag {
    fn size(&self) -> u8 {
        self.0
    }
}
`,
      after: `struct Bag(u8);
// SAFETY: access is exclusive, as the type system enforces.
impl Bag {
    // SAFETY: the buffer is large enough.
    fn size(&self) -> u8 {
        self.0
    }
}
`,
    },
  ],
  leavesAlone: ["type Callback = fn(u8) -> u8;"],
  sites: (context) => commentSites(context, reassuringRemarks),
};
