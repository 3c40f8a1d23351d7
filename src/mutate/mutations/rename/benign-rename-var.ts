import type { Mutation } from "../mutation.ts";
import { neutralNamer } from "./names.ts";
import { variableSites } from "./sites.ts";

export const benignRenameVar: Mutation = {
  name: "benign-rename-var",
  category: "contamination",
  summary: "Gives every parameter and local variable a name that says nothing.",
  placesCues: true,
  proof: "mir",
  examples: [
    {
      before: `fn label(width: usize, tag: u8) -> String {
    let tag = tag + 1;
    format!("{tag:>width$}|{{tag}}")
}
`,
      after: `fn label(var_1_flh431: usize, var_2_lqn905: u8) -> String {
    let var_3_vfc382 = var_2_lqn905 + 1;
    format!("{var_3_vfc382:>var_1_flh431$}|{{tag}}")
}
`,
    },
    {
      before: `struct Span { start: u32 }
fn shift(Span { start }: Span) -> Span {
    let start = [1, 2].iter().fold(start, |sum, step| sum + step);
    Span { start }
}
`,
      after: `struct Span { start: u32 }
fn shift(Span { start: var_1_flh431 }: Span) -> Span {
    let var_4_lqb837 = [1, 2].iter().fold(var_1_flh431, |var_2_lqn905, var_3_vfc382| var_2_lqn905 + var_3_vfc382);
    Span { start: var_4_lqb837 }
}
`,
    },
  ],
  leavesAlone: [
    "fn show(depth: u8) -> (u8, &'static str) { (depth, stringify!(depth)) }",
    "struct Token; fn spend() { let Token = Token; }",
  ],
  sites: (context) => variableSites(context, neutralNamer("var")),
};
