import { expect, test } from "vitest";
import { crateOf } from "../../testing/crates.ts";
import { typesOf } from "./infer.ts";
import { hasNoNiche, isSmall } from "./layout.ts";

function lastLet(sources) {
  const crate = crateOf(sources);
  const statement = crate.files[0].root.descendantsOfType("let_declaration").at(-1);
  return { crate, type: typesOf(crate).ofBinder(statement) };
}

const spell = (type) =>
  type === undefined
    ? "?"
    : (type.item?.childForFieldName("name").text ?? type.name) +
      (type.args.length > 0 ? `<${type.args.map(spell)}>` : "");

test.each([
  ["usize", "fn f(v: &Vec<u8>) { let x = v.len() + 1; }"],
  ["u16", "fn f(v: &[u16]) { for (i, n) in v.iter().enumerate() { let x = *n; } }"],
  ["u8", "fn f(o: Option<u8>) { if let Some(n) = o { let x = n; } }"],
  ["&<u8>", "fn f(o: &Option<u8>) { match o { Some(n) if true => { let x = n; } _ => {} } }"],
  ["u32", "struct S<T>(T); impl<T> S<T> { fn get(&self) -> T { todo!() } } fn f(s: Box<S<u32>>) { let x = s.get(); }"],
  ["S", "struct S { a: u8 } impl S { fn new() -> Self { todo!() } } fn f() { let x = S::new(); }"],
  ["usize", "use std::mem; fn f<T>() { let x = mem::size_of::<T>(); }"],
  ["u8", "type R<T> = std::io::Result<T>; fn g() -> R<u8> { todo!() } fn f() { let x = g()?; }"],
  ["u8", "fn f(a: u8) { { let a = 'c'; } let x = a; }"],
  ["String", "mod m { use super::*; fn f() { let x = String::new(); } }"],
  ["u32", "fn f(n: impl Into<u32>) { let x = n.into(); }"],
  ["bool", "fn f<F>(test: F) where F: Fn(u8) -> bool { let x = test(1); }"],
  ["u8", "fn f() { let v = vec![1u8, 2]; let x = v[0]; }"],
  ["?", "fn f(a: u8) { for a in g() { let x = a; } }"],
  ["?", "fn f(a: u8) { g(|a| { let x = a; }) }"],
  ["?", "fn f(a: u8) { bind!(a); let x = a; }"],
  ["?", "fn f(a: Big) { #[cfg(test)] let a = 1; let x = a; }"],
  ["?", "fn f(m: other::Matrix) { let x = 2 * m; }"],
  ["?", "use heapless::Vec; fn f() { let x = Vec::new(); }"],
  ["?", "use heapless::*; fn f() { let x = Vec::new(); }"],
  ["?", "fn f<String>(s: String) { let x = s; }"],
  ["?", "macro_rules! big { ($n:ident) => { struct $n([u8; 9999]); } } big!(String); fn f(s: String) { let x = s; }"],
  ["?", "#[cfg(a)] type A = u8; #[cfg(not(a))] type A = [u8; 9999]; fn f(a: A) { let x = a; }"],
  ["?", "trait L { fn len(self) -> [u8; 9999]; } fn f(v: Vec<u8>) { let x = v.len(); }"],
  ["?", "async fn g() -> u8 { 1 } fn f() { let x = g(); }"],
  ["?", "fn g() -> u8 { 1 } fn f(g: impl Fn() -> Big) { let x = g(); }"],
  ["?", "type A = B; type B = A; fn f(a: A) { let x = a; }"],
])("the last `let` has the type %s in: %s", (expected, text) => {
  expect(spell(lastLet(text).type)).toBe(expected);
});

test.each([
  [true, true, "struct T { at: usize, p: *mut [u8; 9999] }"],
  [true, true, "const N: usize = 4 * 2; type T = [(u8, u8); N];"],
  [true, false, "enum T { A, B(Box<T>), C { n: u64 } }"],
  [true, false, "type T = (u8, bool);"],
  [false, true, "type T = [[u8; 32]; 32];"],
  [false, true, "#[repr(align(4096))] struct T(u8);"],
  [false, false, "enum T { A, B([u8; 9999]) }"],
  [false, false, "struct H<A = [u8; 9999]>(A); type T = H;"],
  [false, false, "type T = std::collections::HashMap<u8, u8, other::Hasher>;"],
  [false, false, "struct T(T);"],
])("small: %s, free of niches: %s, for: %s", (small, plain, items) => {
  const { crate, type } = lastLet(`${items} fn f(t: T) { let x = t; }`);
  expect([isSmall(crate, type), hasNoNiche(crate, type)]).toEqual([small, plain]);
});
