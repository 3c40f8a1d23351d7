import { expect, test } from "vitest";
import { crateOf } from "../../../testing/crates.ts";
import { rewrite } from "../../../testing/mutations.ts";
import { movableBindings } from "./bindings.ts";
import { manuallyDropWrap } from "./manuallydrop-wrap.ts";
import { maybeUninitWrap } from "./maybeuninit-wrap.ts";
import { optionWrap } from "./option-wrap.ts";

const movable = (text) => [...movableBindings({ crate: crateOf(text), skip() {} })].map(({ name }) => name);

// In each case the variables named `ok…` may be moved again, and the others may not.
test.each([
  ["an invalid value", "fn f() { let ok = String::new(); let no: &u8 = unsafe { zeroed() }; let no2 = Some(no); }"],
  [
    "a value from an unsound function",
    "fn null() -> Box<u8> { unsafe { zeroed() } } fn g() -> Box<u8> { null() } fn f() { let no = g(); }",
  ],
  [
    "a value from an unsound macro",
    "macro_rules! null { () => { unsafe { zeroed() } }; } fn f() { let no = id(null!()); }",
  ],
  [
    "a value filled in by an unsound function",
    "fn fill(v: &mut Vec<u8>) { unsafe { v.set_len(9) } } fn f(mut v: Vec<u8>) { fill(&mut v); let no = v; }",
  ],
  ["a box that a raw pointer aliases", "fn f(mut b: Box<u8>) { let ok = &mut *b as *mut u8; let no = b; }"],
  [
    "a value that may point into itself",
    "struct S { me: *const S } fn f() { let no = S::build(); } impl S { fn g(self) { let no = self; } }",
  ],
  ["a pinned value", "fn f(p: Pin<&mut T>) { let no = p; }"],
  [
    "a value that a later turn of the loop spoils",
    "fn f(mut r: &u8) { loop { let no = r; r = unsafe { zeroed() }; } }",
  ],
  [
    "a buffer that is overrun later",
    "fn f() { let no = [0u8; 4]; unsafe { smash(&no) } } fn g() { let ok = [0u8; 4]; }",
  ],
  [
    "a large value",
    "type Page = [u8; 4096]; struct Big(Page); fn f(b: Big) { let no = b; } fn g() { let ok = vec![0; 4096]; }",
  ],
  [
    "a number in unsound code",
    "struct V { len: usize, p: *mut Box<u8> } impl V { unsafe fn f(&self, at: usize) { let ok = self.len - at; let ok2 = self.p.add(ok); let no = *ok2; } }",
  ],
  ["a name that is a number only once", "unsafe fn f(b: Box<u8>) { { let ok = 1; } for ok in [b] { let no = ok; } }"],
  [
    "a value that shows an operation on a constant to be dead",
    "fn f(a: u8) { let no = 32; let no2 = no < u32::BITS; let ok = a + 1; if no2 { g(a << u32::BITS) } }",
  ],
  [
    "a value beside operations that depend on a variable",
    "fn f(a: u8) { let ok = 1; if a > ok { g(a + MAX, a / 2) } }",
  ],
  [
    "a namesake of an unsound function",
    "struct S; impl S { fn new() -> S { unsafe { zeroed() } } } fn f() { let ok = Vec::new(); }",
  ],
  [
    "a value of a generic or foreign type",
    "fn f<T>(t: T, o: other::Thing, r: &T) { let no = t; let no2 = o; let ok = r; }",
  ],
  ["a number behind a raw pointer", "unsafe fn f(p: *mut u8) { let ok = *p; }"],
  ["a guard from a block", "fn f(p: [u8; 3]) { let no = { let no2 = 1; no2 > 2 }; if no { g(p[3]) } }"],
  ["a nested array", "fn f() { let no = [[0u64; 16]; 16]; let ok = [[0u8; 4]; 4]; }"],
  ["a fresh value in unsound code", "unsafe fn f(n: usize) { let ok = Vec::<u8>::new(); let ok2 = n > 1; }"],
  ["a guard of nothing that could panic", "fn f(a: u8) { let ok = 4; if ok > 2 { g(a / 2, ok + 1) } }"],
])("%s", (_, text) => {
  expect(movable(text)).toEqual([...text.matchAll(/let (ok\d?)\b/g)].map(([, name]) => name));
});

test.each([
  [false, "fn f(n: u8) { let x = (n, n + 1); }"],
  [false, "fn f(s: &str) { let x = s.to_string(); }"],
  [false, "fn f(b: Box<u8>) { let x = &b; }"],
  [true, "fn f(b: Box<u8>) { let x: &u8 = &b; }"],
  [true, "fn f(on: bool) { let x = (1, on); }"],
  [true, "struct S; impl S { fn to_vec(&self) -> Vec<u8> { g() } } fn f(s: S) { let x = s.to_vec(); }"],
])("option-wrap hides the niche: %s, in %s", async (isHidden, text) => {
  const after = await rewrite(optionWrap, text);
  expect([after.includes("Some("), after.includes("Cell")]).toEqual([true, isHidden]);
});

test.each([
  "fn f() { let a = String::new(); let b = String::new(); }",
  "unsafe fn f(n: usize) { let a = n + 1; let b = a * 2; }",
])("one wrapper does not hide a site from the next: %s", async (source) => {
  let text = source;
  for (const mutation of [optionWrap, maybeUninitWrap, manuallyDropWrap]) {
    text = await rewrite(mutation, text);
    expect(movable(text)).toEqual(["a", "b"]);
  }
});
