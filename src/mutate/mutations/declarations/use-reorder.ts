import type { Node } from "web-tree-sitter";
import type { SourceFile } from "../../../rust/crate.ts";
import { spanWithAttributes } from "../../../rust/syntax/attributes.ts";
import { findEditable } from "../../../rust/syntax/editable.ts";
import { spanOf } from "../../../rust/syntax/nodes.ts";
import type { Mutation } from "../mutation.ts";
import { tokenBefore } from "../shared/sites.ts";
import { permutation } from "./permute.ts";

export const useReorder: Mutation = {
  name: "use-reorder",
  category: "rust-specific",
  summary: "Reorders neighbouring `use` declarations, and the entries of each brace group.",
  examples: [
    { before: "use std::fmt::{self, Write as _};", after: "use std::fmt::{Write as _, self};" },
    {
      before: "#[cfg(test)]\nuse std::{fmt, io};\npub use std::mem;",
      after: "pub use std::mem;\n#[cfg(test)]\nuse std::{io, fmt};",
    },
  ],
  leavesAlone: [
    "use std::fmt;\nmacro_rules! m { () => {}; }\nuse m as n;",
    "pub use std::fmt::*;\npub use std::io::*;",
  ],
  *sites({ crate, random }) {
    for (const file of crate.files) {
      if (!file.code.some(({ text }) => text === "use")) continue;
      const declarations = findEditable(file, "use_declaration");
      for (const run of runsOf(file, declarations)) {
        const entries = movable(run).map((declaration) => spanWithAttributes(file, declaration));
        yield* permutation(file, entries, random);
      }
      for (const group of declarations.flatMap((declaration) => declaration.descendantsOfType("use_list"))) {
        yield* permutation(file, movable(group.namedChildren).map(spanOf), random);
      }
    }
  },
};

/** A `use` may name the `macro_rules!` above it, so it never crosses another item. */
function runsOf(file: SourceFile, declarations: readonly Node[]): Node[][] {
  const runs: Node[][] = [];
  for (const declaration of declarations) {
    const run = runs.at(-1);
    const previous = run?.at(-1);
    const follows = tokenBefore(file, spanWithAttributes(file, declaration).start)?.end === previous?.endIndex;
    if (run && follows) run.push(declaration);
    else runs.push([declaration]);
  }
  return runs;
}

/** When two globs bring in the same name, other crates see the first. */
function movable(entries: readonly Node[]): readonly Node[] {
  const named = entries.filter((entry) => entry.descendantsOfType("use_wildcard").length === 0);
  return entries.length - named.length > 1 ? named : entries;
}
