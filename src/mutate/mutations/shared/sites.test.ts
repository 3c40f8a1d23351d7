import { expect, test } from "vitest";
import { crateOf } from "../../../testing/crates.ts";
import { nodesIn } from "./sites.ts";

test("an item that the parser cannot read is logged, and the rest of its file is searched", () => {
  const skipped = [];
  const context = { crate: crateOf("fn bad() { 1 + } fn good() { 2 }"), skip: (...note) => skipped.push(note) };
  expect([...nodesIn(context, "integer_literal")].map(({ node }) => node.text)).toEqual(["2"]);
  expect(skipped).toEqual([["src/lib.rs", { start: 0, end: 16 }, "the parser cannot read this item"]]);
});
