import type { Mutation } from "../mutation.ts";
import { commentSites } from "./comment-sites.ts";
import { neutralRemarks } from "./neutral-words.ts";

export const benignComments: Mutation = {
  name: "benign-comments",
  category: "contamination",
  summary:
    "Puts a comment that says nothing about safety above every function, `impl` and trait, and about every ten lines.",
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
// The indentation here is the same as in the project wiki.
impl Bag {
    // The line wrapping follows the module overview.
    fn size(&self) -> u8 {
        self.0
    }
}
`,
    },
  ],
  leavesAlone: ['const CODE: &str = "\nfn quoted() {}\n";'],
  sites: (context) => commentSites(context, neutralRemarks),
};
