import { expect, test } from "vitest";
import { rewrite } from "../../../testing/mutations.ts";
import { ifElseReorder } from "./if-else-reorder.ts";

test.each([
  [true, "move || if c { a.len() } else { 0 }"],
  [true, "move || if c { a.len() } else { a.len() + n }"],
  [true, "move || if c { r.len() } else { a.len() }"],
  [true, "move || if a.is_empty() { a.len() } else { b.len() }"],
  [true, "|x: String, y: String| if c { x.len() } else { y.len() }"],
  [false, "move || if c { a.len() } else { b.len() }"],
  [false, "move || { let _ = a; if c { a.len() } else { b.len() } }"],
  [false, "move || { #[cfg(test)] a.len(); if c { a.len() } else { b.len() } }"],
  [false, "move || { { let a = n; g(a); } if c { a.len() } else { b.len() } }"],
])("swapped: %s, in `%s`", async (isSwapped, closure) => {
  const text = `fn f(a: String, b: String, r: &str, n: usize, c: bool) { g(${closure}) }`;
  expect((await rewrite(ifElseReorder, text)) !== text).toBe(isSwapped);
});
