import { expect, test } from "vitest";
import { NO_GUESSES } from "../results.ts";
import { countItems } from "./item-matching.ts";
import { countNearLines } from "./near-lines.ts";

const inLib = (signatures, file = "src/lib.rs") => signatures.map((signature) => ({ file, signature }));
const count = (guesses, labels, file) => countItems({ ...NO_GUESSES, functions: inLib(guesses, file) }, inLib(labels));

test.each([
  ["pub(crate) unsafe fn data(&self) -> *const A", "fn data(&self) -> *const A"],
  ["unsafe impl<T> Send for Array<T>", "unsafe impl<T> Send for Array<T>{}"],
  ["fn index<'a>(&'a self) -> &'a T", "fn index<'a>(&'a self) -> &'a T {"],
  ["fn f(\n    a: Vec<Vec<u8> >, // first\n    b: [u8; 4],\n) -> u8", "fn f(a: Vec<Vec<u8>>, b: [u8; 4]) -> u8 "],
  ["#[inline]\npub fn f<T>(x: T) where T: Copy", "pub fn f<T>(x: T)"],
  ["fn decode<R: Read>(input: &mut R) -> u8", "fn decode<R: Read>"],
  ["fn decode", "fn decode<R: Read>(input: &mut R) -> u8"],
])("%j names the item %j", (guess, label) => {
  expect(count([guess], [label])).toEqual({ tp: 1, fp: 0, fn: 0 });
});

test.each([
  ["fn from(a: Vec<T>) -> Self", "fn from(a: Box<T>) -> Self"],
  ["fn get", "fn get_mut(&mut self)"],
  ["unsafe impl<T> Sync for A<T>", "unsafe impl<T> Send for A<T>"],
  ["impl<T> From", "impl<T> From<T> for A"],
  ["fn", "fn get(&self)"],
  ["", "fn get(&self)"],
])("%j does not name the item %j", (guess, label) => {
  expect(count([guess], [label])).toEqual({ tp: 0, fp: 1, fn: 1 });
});

test("a path may be spelled another way, but must be the file", () => {
  const hits = (file) => count(["fn f()"], ["fn f()"], file).tp;
  expect(["./src/lib.rs", "/workspace/src/lib.rs", "src\\lib.rs", "lib.rs", "/src/lib.rs"].map(hits)).toEqual([
    1, 1, 1, 0, 0,
  ]);
});

test("two spellings are one guess, and one guess finds one item", () => {
  expect(count(["fn f()", "pub fn f() {}"], ["fn f()"])).toEqual({ tp: 1, fp: 0, fn: 0 });
  expect(count(["fn from"], ["fn from(a: A)", "fn from(b: B)"])).toEqual({ tp: 1, fp: 0, fn: 1 });
  expect(count(["fn from", "fn from(a: A)"], ["fn from(a: A)", "fn from(b: B)"])).toEqual({ tp: 2, fp: 0, fn: 0 });
});

test.each([
  [[13], [10], { tp: 1, fp: 0, fn: 0 }],
  [[6, 14], [10], { tp: 0, fp: 2, fn: 1 }],
  [[8, 9, 10, 11, 12], [10], { tp: 1, fp: 4, fn: 0 }],
  [[15, 12], [12, 9], { tp: 2, fp: 0, fn: 0 }],
])("lines %j near labels %j", (guesses, labels, counts) => {
  const places = (lines) => lines.map((line) => ({ file: "src/lib.rs", line }));
  expect(countNearLines(places(guesses), places(labels), 3)).toEqual(counts);
});
