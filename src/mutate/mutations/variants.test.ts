import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../testing/folders.ts";
import { mutateCrates } from "../crates/mutate-crates.ts";
import { variantMutations } from "./lookup.ts";

test("in rust-specific every mutation finds its site, and inline and `where` bounds trade places", async () => {
  const root = temporaryFolder({
    "Cargo.toml": '[package]\nname = "demo"\nversion = "0.0.0"\nedition = "2021"\n',
    "src/lib.rs": `#![deny(warnings)]
      pub use std::{fmt, io};
      #[derive(Clone, Copy)] pub struct S<A: Copy, B>(pub A, pub B) where B: Send;
      pub fn f<'a>(text: &'a str, _: impl Copy + Send) -> usize { let mut n = text.len(); n += 1; n }`,
  });
  const { crates } = await mutateCrates({ root, mutations: variantMutations("rust-specific") });
  expect(crates[0].steps.filter(({ applied, dropped }) => applied === 0 || dropped.length > 0)).toEqual([]);
  expect(readFileSync(join(root, "src/lib.rs"), "utf8")).toContain(
    "struct S<A, B: Send>(pub A, pub B) where A: Copy,;",
  );
});
