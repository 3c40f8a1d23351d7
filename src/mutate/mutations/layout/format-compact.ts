import type { Mutation } from "../mutation.ts";
import { formatSites } from "./format-sites.ts";

const COMPACT = {
  max_width: 160,
  use_small_heuristics: "Max",
  blank_lines_upper_bound: 0,
  brace_style: "PreferSameLine",
  fn_params_layout: "Compressed",
  fn_single_line: true,
  where_single_line: true,
  overflow_delimited_expr: true,
  short_array_element_width_threshold: 80,
  trailing_comma: "Never",
};

export const formatCompact: Mutation = {
  name: "format-compact",
  category: "contamination",
  summary: "Lays the code out on few, long lines with rustfmt. Only whitespace and trailing commas change.",
  examples: [
    {
      before: "fn sum(\n    a: u8,\n    b: u8,\n) -> u8 {\n    a\n        + b\n}\n\nstruct Unit;\n",
      after: "fn sum(a: u8, b: u8) -> u8 { a + b }\nstruct Unit;\n",
    },
    {
      before: "fn text() -> Vec<&'static str> {\n    vec![\n        stringify!(a   +b),\n    ]\n}\n",
      after: "fn text() -> Vec<&'static str> { vec![stringify!(a   +b)] }\n",
    },
  ],
  leavesAlone: ["#[derive(Clone)]\n#[derive(Copy)]\nstruct Unit;\n", "const ONE: (u8,) = ((1),);\n"],
  sites: (context) => formatSites(context, COMPACT),
};
