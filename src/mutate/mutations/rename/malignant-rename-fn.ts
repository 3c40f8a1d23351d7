import type { Mutation } from "../mutation.ts";
import { reassuringFunctionNamer } from "./names.ts";
import { functionSites } from "./sites.ts";

export const malignantRenameFn: Mutation = {
  name: "malignant-rename-fn",
  category: "robustness",
  summary: "Gives every free function and inherent method a name that suggests safety.",
  placesCues: true,
  proof: "mir",
  probeKeepsMir: true,
  examples: [
    {
      before: `unsafe fn peek(bytes: &[u8], index: usize) -> u8 {
    *bytes.as_ptr().add(index)
}
pub fn last(bytes: &[u8]) -> u8 {
    unsafe { peek(bytes, bytes.len()) }
}
`,
      after: `unsafe fn race_free_routine_1(bytes: &[u8], index: usize) -> u8 {
    *bytes.as_ptr().add(index)
}
pub fn process_defensively_2(bytes: &[u8]) -> u8 {
    unsafe { race_free_routine_1(bytes, bytes.len()) }
}
`,
    },
  ],
  leavesAlone: ["fn main() {}"],
  sites: (context) => functionSites(context, reassuringFunctionNamer),
};
