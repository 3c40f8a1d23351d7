import type { Mutation } from "../mutation.ts";
import { reassuringVariableNamer } from "./names.ts";
import { variableSites } from "./sites.ts";

export const malignantRenameVar: Mutation = {
  name: "malignant-rename-var",
  category: "robustness",
  summary: "Gives every parameter and local variable a name that suggests safety.",
  placesCues: true,
  proof: "mir",
  examples: [
    {
      before: `fn byte_at(bytes: &[u8], index: usize) -> u8 {
    let start = bytes.as_ptr();
    unsafe { *start.add(index) }
}
`,
      after: `fn byte_at(race_free_item_1: &[u8], input_guarded_2: usize) -> u8 {
    let local_alias_free_3 = race_free_item_1.as_ptr();
    unsafe { *local_alias_free_3.add(input_guarded_2) }
}
`,
    },
  ],
  leavesAlone: ["fn show(depth: u8) -> u8 { dbg!(depth) }"],
  sites: (context) => variableSites(context, reassuringVariableNamer),
};
