import type { Mutation } from "../mutation.ts";
import { blockSites } from "./block-sites.ts";
import type { BlockStyle } from "./inert-block.ts";
import { neutralNames, neutralNotes } from "./neutral-words.ts";

const NEUTRAL: BlockStyle = {
  names: neutralNames,
  notes: neutralNotes,
  forms: [
    ["let $a = $step($high);", "let _ = ($note, $a);"],
    ["let $a = $low;", "let _ = ($step($a), $note);"],
    ["let $a = $high;", "let $b = $step($a);", "let _ = ($note, $b);"],
    ["let ($a, $b) = ($note, $low);", "let _ = ($a, $step($b));"],
    ["let mut $a = $low;", "$a ^= $high;", "let _ = ($note, $step($a));"],
    ["let [$a, $b] = [$low, $high];", "let $c = $step($a);", "let _ = ($b, $c, $note);"],
    ["let $a = $note;", "let $b = [$step($low); $shift];", "let _ = ($a, $b);"],
    ["let $a = $step($low);", 'let _ = if $a & 1 == 0 { $note } else { "" };'],
  ],
};

export const benignBlocks: Mutation = {
  name: "benign-blocks",
  category: "contamination",
  summary:
    "Puts a block that does nothing at the start of every function, about every ten lines, and before every `impl` and trait.",
  placesCues: true,
  examples: [
    {
      before: `fn twice(n: u8) -> u8 {
    n << 1
}
`,
      after: `fn twice(n: u8) -> u8 {
    {
        let lane_level = 220u32;
        let outer_margin = lane_level.rotate_left(6);
        let _ = ("glyph tally of the major tile", outer_margin);
    }
    n << 1
}
`,
    },
    {
      before: `struct Raw(*mut u8);
unsafe impl Send for Raw {}
`,
      after: `struct Raw(*mut u8);
const _: () = {
    let (early_panel, inner_ribbon) = ("base palette step", 41u64);
    let _ = (early_panel, inner_ribbon.swap_bytes());
};
unsafe impl Send for Raw {}
`,
    },
  ],
  leavesAlone: ["macro_rules! make { () => { fn made() {} }; }"],
  sites: (context) => blockSites(context, NEUTRAL),
};
