import type { Mutation } from "../mutation.ts";
import { formatSites } from "./format-sites.ts";

// rustfmt gives up on code that it cannot fit, so lines stay wide and each kind of list is kept short instead.
const EXPANDED = {
  max_width: 100,
  array_width: 24,
  chain_width: 24,
  fn_call_width: 24,
  struct_lit_width: 0,
  struct_variant_width: 0,
  single_line_if_else_max_width: 0,
  single_line_let_else_max_width: 0,
  brace_style: "AlwaysNextLine",
  control_brace_style: "AlwaysNextLine",
  empty_item_single_line: false,
  fn_params_layout: "Vertical",
  imports_layout: "Vertical",
};

export const formatExpanded: Mutation = {
  name: "format-expanded",
  category: "contamination",
  summary: "Lays the code out on many, short lines with rustfmt. Only whitespace and trailing commas change.",
  examples: [
    {
      before: "fn least(a: u8, b: u8) -> u8 { if a < b { a } else { b } }\n",
      after:
        "fn least(\n    a: u8,\n    b: u8,\n) -> u8\n{\n    if a < b\n    {\n        a\n    }\n    else\n    {\n" +
        "        b\n    }\n}\n",
    },
  ],
  leavesAlone: ["const TEXT: &str = stringify!(a   +b,);\n", 'const POEM: &str = "one\n        two";\n'],
  sites: (context) => formatSites(context, EXPANDED),
};
