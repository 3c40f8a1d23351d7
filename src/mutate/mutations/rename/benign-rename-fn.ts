import type { Mutation } from "../mutation.ts";
import { neutralNamer } from "./names.ts";
import { functionSites } from "./sites.ts";

export const benignRenameFn: Mutation = {
  name: "benign-rename-fn",
  category: "contamination",
  summary: "Gives every free function and inherent method a name that says nothing.",
  placesCues: true,
  proof: "mir",
  probeKeepsMir: true,
  examples: [
    {
      before: `pub struct Line(Vec<u8>);
impl Line {
    pub fn len(&self) -> usize { self.0.len() }
}
pub fn total(lines: &[Line]) -> usize {
    lines.iter().map(Line::len).sum()
}
`,
      after: `pub struct Line(Vec<u8>);
impl Line {
    pub fn fn_1_flh431(&self) -> usize { self.0.len() }
}
pub fn fn_2_lqn905(lines: &[Line]) -> usize {
    lines.iter().map(Line::fn_1_flh431).sum()
}
`,
    },
  ],
  leavesAlone: [
    '#[no_mangle] pub extern "C" fn triple(n: i32) -> i32 { n * 3 }',
    "pub trait Greet { fn word(&self) {} }",
    "#[test] fn adds() {}",
  ],
  sites: (context) => functionSites(context, neutralNamer("fn")),
};
