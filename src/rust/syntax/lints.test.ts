import { expect, test } from "vitest";
import { crateOf } from "../../testing/crates.ts";
import { deniesLint } from "./lints.ts";

/** The integer literals at which `lint` is an error. */
function denied(sources, lint, overrides) {
  const crate = crateOf(sources, overrides);
  const literals = crate.files.flatMap((file) =>
    file.root.descendantsOfType("integer_literal").filter((node) => deniesLint(crate, file, node, lint)),
  );
  return literals.map(({ text }) => Number(text)).sort();
}

test("the innermost level holds, but nothing undoes a forbid", () => {
  const text = `
    fn a() { 1 }
    #[deny(unsafe_code)] mod m { fn b() { 2 } #[allow(dead_code, unsafe_code)] fn c() { 3 } }
    fn d() { #![forbid(unsafe_code)] #[allow(unsafe_code)] let x = 4; }
    fn e() { #[deny(clippy::unsafe_code)] let x = 5; match x { #[deny(unsafe_code)] _ => 6 } }`;
  expect(denied(text, "unsafe_code")).toEqual([2, 4, 6]);
});

test("a conditional level counts only where it is stricter", () => {
  const text = `
    #[cfg_attr(test, cfg_attr(unix, inline, deny(unsafe_code)))] fn a() { 1 }
    #[deny(unsafe_code)] #[cfg_attr(test, allow(unsafe_code))] fn b() { 2 }`;
  expect(denied(text, "unsafe_code")).toEqual([1, 2]);
});

test("groups count, and deny(warnings) raises only lints that warn", () => {
  const text =
    "#[deny(unused)] fn a() { 1 } #[deny(warnings)] fn b() { 2 } #[deny(warnings)] #[warn(unsafe_code)] fn c() { 3 }";
  expect(denied(text, "unused_mut")).toEqual([1, 2, 3]);
  expect(denied(text, "unsafe_code")).toEqual([3]);
});

test("a level reaches the files of modules, however they are declared, and no other target", () => {
  const sources = {
    "src/lib.rs": `#![deny(unsafe_code)]
      pub(crate) mod a; #[allow(unsafe_code)] mod b; cfg_if! { if #[cfg(unix)] { #[allow(unsafe_code)] mod c; } }
      #[allow(unsafe_code)] mod outer { #[path = "moved.rs"] mod d; }`,
    "src/a.rs": "mod inner; const A: u8 = 1;",
    "src/a/inner/mod.rs": "const A: u8 = 2;",
    "src/b/mod.rs": "const A: u8 = 3;",
    "src/c.rs": "const A: u8 = 4;",
    "src/outer/moved.rs": "const A: u8 = 5;",
    "src/untraced.rs": "const A: u8 = 6;",
    "tests/t.rs": "const A: u8 = 7;",
  };
  expect(denied(sources, "unsafe_code")).toEqual([1, 2, 6]);
});

test("the manifest sets the outermost level", () => {
  const text = "fn a() { 1 } #[allow(unsafe_code)] fn b() { 2 }";
  expect(denied(text, "unsafe_code", { lints: { "unsafe-code": "deny" } })).toEqual([1]);
});

test("files that include each other are no endless loop", () => {
  const sources = { "src/lib.rs": '#![deny(unsafe_code)] #[path = "lib.rs"] mod again; const A: u8 = 1;' };
  expect(denied(sources, "unsafe_code")).toEqual([1]);
});
