import fc from "fast-check";
import { expect, test } from "vitest";
import { codeTokens } from "../../../dataset/labels/items.ts";
import { isComment, tokenize } from "../../../rust/syntax/tokens.ts";
import { rewrite, rewriteAll } from "../../../testing/mutations.ts";
import { removeComments } from "./remove-comments.ts";

const textsOf = (tokens) => tokens.map(({ text }) => text);

test("every comment goes and every token stays, whatever stands between them", async () => {
  const word = fc.constantFrom("a", "&", "/", "*", "1", ".", "'x", '"// s"', 'r#"/* r */"#', "'\"'");
  const gap = fc.constantFrom(
    " ",
    "\n",
    "\r\n",
    "\t",
    " /**/",
    " /* /* n */ */",
    " // l\n",
    " // é\u2028 l\r\n",
    " /** d */",
  );
  const piece = fc.tuple(word, fc.array(gap, { minLength: 1, maxLength: 3 }), fc.boolean());
  const join = ([token, gaps, touches]) =>
    token + (touches && token !== "/" ? gaps.join("").replace(/^ \//, "/") : gaps.join(""));
  const property = fc.asyncProperty(fc.array(piece), async (pieces) => {
    const before = pieces.map(join).join("");
    expect(textsOf(tokenize(await rewrite(removeComments, before)))).toEqual(textsOf(codeTokens(before)));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the BOM, the shebang, CRLF and a missing final newline stay", async () => {
  const before = "\ufeff#!/bin/run // x\r\n// gone\r\nfn main() {} // gone\r\n  /* gone */\r\nfn f() {} // gone";
  expect(await rewrite(removeComments, before)).toBe("\ufeff#!/bin/run // x\r\nfn main() {}\r\nfn f() {}");
});

test.each([
  ["a derive", "/// Usage.\n#[derive(Debug, clap::Parser)]\nstruct A {\n    /// Help.\n    a: u8,\n}\n"],
  ["a conditional derive", '#[cfg_attr(feature = "x", derive(Display))]\nenum E {\n    /// Text.\n    A,\n}\n'],
  ["an attribute macro", "#[pymethods]\nimpl A<{ 1 }> {\n    /// Docstring.\n    fn a() {}\n}\n"],
  ["a rule's attributes", "macro_rules! m { ($(#[$a:meta])*) => { $(#[$a])*\n/// Text.\nstruct A; } }\n"],
  ["the rest of a doctest", '#[doc = "```"]\n/// let a = 1;\n#[doc = "assert_eq!(a, 1);"]\n/// ```\nfn a() {}\n'],
])("a doc comment stays for %s, and the next item's goes", async (_, kept) => {
  expect(await rewrite(removeComments, `${kept}/// Free.\nfn free() {}\n`)).toBe(`${kept}fn free() {}\n`);
});

test("doc comments go from items whose derives are known not to read them", async () => {
  const item = '#[derive(Clone, serde::Serialize)]\n#[serde(tag = "t")]\nstruct A;\n';
  expect(await rewrite(removeComments, `/// Text.\n${item}`)).toBe(item);
});

test.each([
  ["#![warn(missing_docs)]", {}, 0],
  ["#![deny(warnings)]", {}, 0],
  ["#![warn(missing_docs)]", { warnings: "deny" }, 1],
  ["", { "missing-docs": "forbid" }, 1],
  ["#![cfg_attr(test, deny(unused, missing_docs))]", {}, 1],
])("under %j and %j, %i empty doc comments are left in another file", async (root, lints, count) => {
  const sources = { "src/lib.rs": `${root}\npub mod a;`, "src/a.rs": "/// One.\n/// Two.\npub fn a() {}" };
  const left = tokenize((await rewriteAll(removeComments, sources, { lints }))["src/a.rs"]).filter(isComment);
  expect(textsOf(left)).toEqual(Array(count).fill("///"));
});
