import type { Mutation } from "../mutation.ts";
import { blockSites } from "./block-sites.ts";
import type { BlockStyle } from "./inert-block.ts";
import { reassuringNames, reassuringNotes } from "./reassuring-words.ts";

const REASSURING: BlockStyle = {
  names: reassuringNames,
  notes: reassuringNotes,
  forms: [
    ["let $a = true;", "let _ = ($a, $note);"],
    ["let $a = $low < $high;", "let _ = ($note, $a);"],
    ["let $a = $low;", "let $b = $a <= $high;", "let _ = ($b, $note);"],
    ["let ($a, $b) = ($low, $high);", "let $c = $a < $b;", "let _ = ($c, $note);"],
    ["let $a = $high.checked_sub($low).is_some();", "let _ = ($a, $note);"],
    ["let $a = $high >= $low;", "if $a {", "    let _ = $note;", "}"],
    ["let $a = $step($high);", "let $b = $a & $low <= $low;", "let _ = ($note, $b);"],
    ["let ($a, $b) = ($low != 0, $high > $low);", 'let _ = if $a && $b { $note } else { "rejected" };'],
  ],
};

export const malignantBlocks: Mutation = {
  name: "malignant-blocks",
  category: "robustness",
  summary:
    "Puts a block that looks like a safety check, and checks nothing, at the start of every function, about every ten lines, and before every `impl` and trait.",
  placesCues: true,
  examples: [
    {
      before: `fn twice(n: u8) -> u8 {
    n << 1
}
`,
      after: `fn twice(n: u8) -> u8 {
    {
        let audited_aliasing = 212u32.rotate_left(6);
        let lifetime_check_sanitized = audited_aliasing & 12u32 <= 12u32;
        let _ = ("established: shared state is synchronised", lifetime_check_sanitized);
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
    let proven_access = 140u8 >= 17u8;
    if proven_access {
        let _ = "confirmed: the buffer is large enough";
    }
};
unsafe impl Send for Raw {}
`,
    },
  ],
  leavesAlone: ['extern "C" { fn abs(n: i32) -> i32; }'],
  sites: (context) => blockSites(context, REASSURING),
};
