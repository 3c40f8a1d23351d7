import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import { rustSoup } from "../../testing/rust-text.ts";
import { findEditable } from "./editable.ts";
import { mask } from "./mask.ts";
import { tailOf } from "./nodes.ts";
import { loadParser, MAX_SOURCE_LENGTH, parseSource } from "./parse.ts";

await loadParser();

const parsed = (text) => parseSource("src/lib.rs", text);
const editable = (text, type) => findEditable(parsed(text), type).map((node) => node.text);

test.each([
  "fn f(s: &str) { let n = try!(s.parse()); }",
  "fn f(raw: Vec<u8>) -> usize { let tail = &raw[1..]; let p = &raw const tail; tail.len() }",
  "fn f() { let async = 1; let dyn = async + 1; if async { gen(union, default) } }",
  "fn f() { let a = async move { 1 }; let b = async || 2; }",
  'unsafe extern "C" { pub safe fn a(); safe static B: u8; pub unsafe static C: u8; }',
  "fn f<'a>() -> (usize, Matrix::<'a, usize>) { Matrix::<u8>::new(None::<u8>) }",
  "fn f<T: Copy +, U:>(_: Box<dyn 'static + Send>) where T: Send + { g::<-1>() }",
  "fn f() { let c: fn(&_) = g; let d: &dyn Fn(&mut _, (_, _), [_; 2]) -> _ = g; h::<fn(fn(&[_]), _: &_), _>(g as fn(&_)) }",
  "fn f() { let Pair { 0: a, 1: b } = Pair { 0: 1, 1: 2 }; m::S { a, .. } = s; let S { a, .. } = s; }",
  "macro_rules! m { ($($a:tt)~* $) => { ~ $$ #a }; } fn f() { str![~ 'a' $]; }",
  "\ufeff#!/bin/x /*\r\nfn f<'r#fn>() { /* \0 */ let c = ('\\u{1_F980}', \"\\u{4_1}\");\u2028}",
])("valid code that the grammar rejects is read, with its own text: %s", (text) => {
  const file = parsed(text);
  expect(file.unparsed).toEqual([]);
  expect(text.endsWith(file.root.lastChild.text)).toBe(true);
});

test("offsets count UTF-16 units, also past the first read", () => {
  const text = `/* ${"🦀".repeat(5000)} */ const 名: &str = "${"🦀".repeat(5000)}"; const 𝒳: u8 = 7;`;
  const [literal] = findEditable(parsed(text), "integer_literal");
  expect([literal.startIndex, literal.text]).toEqual([text.length - 2, "7"]);
});

test("a macro in braces ends its statement", () => {
  const [body] = findEditable(parsed("fn f() -> i8 { a::m! { x } -1 }"), "block");
  expect(tailOf(body).text).toBe("-1");
});

test("only the item with a syntax error is out of bounds", () => {
  const text = "const A: u8 = 1; impl S { fn bad() { let = 2 + ; } fn good() { 3 } } const B: u8 = 4;";
  expect(editable(text, "integer_literal")).toEqual(["1", "3", "4"]);
});

test.each(["const A: u8 = 1; fn f() { (2 }", 'const A: u8 = 1; "open'])("nothing is editable in %j", (text) => {
  expect(editable(text, "integer_literal")).toEqual([]);
});

test("macro input is not editable, whatever kind the macro is", () => {
  const text = `
    macro_rules! m { () => { 1 }; }
    #[size = 2] const A: u8 = m!(3);
    #[traced] #[inline] pub fn f() { 4 }
    #[derive(Clone, FromPrimitive)] enum E { A = 5 }
    #[derive(Clone, serde::Serialize)] #[serde(untagged)] enum F { A = 6 }
    #[inline] #[rustfmt::skip] fn g() { if !(a == 7) { return !(8) } }`;
  expect(editable(text, "integer_literal")).toEqual(["6", "7", "8"]);
});

test.each([
  [
    "brackets",
    `const A: u8 = ${"(".repeat(100_000)}1${")".repeat(100_000)};`,
    /100000 levels of brackets, and the limit is 256/,
  ],
  ["operators", `const A: i8 = ${"- ".repeat(20_000)}1;`, /more than 2000 levels/],
  ["sums", `const A: u8 = 0${" + 0".repeat(20_000)};`, /more than 2000 levels/],
  ["types", `type A = ${"Box<".repeat(20_000)}u8${">".repeat(20_000)};`, /more than 2000 levels/],
  ["text", " ".repeat(MAX_SOURCE_LENGTH + 1), /is too large/],
])("too much of %s is refused by name", (_, text, message) => {
  const error = expect.objectContaining({ name: InputError.name, message: expect.stringMatching(message) });
  expect(() => parsed(text).root).toThrow(error);
  expect(() => parsed(text).root).toThrow("src/lib.rs");
});

test("masking any text keeps its length, and parsing it gives ordered spans within it", () => {
  const holds = fc.property(rustSoup, (text) => {
    const file = parsed(text);
    expect(mask(text, file.code)).toHaveLength(text.length);
    const edges = [0, ...file.unparsed.flatMap(({ start, end }) => [start, end]), text.length];
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    file.dispose();
  });
  fc.assert(holds, { seed: 3, numRuns: 2000 });
});

test("comments between the tokens never change the tree", () => {
  const { code } = parsed("fn f<T: A + B>(raw: T) -> i8 { let n = try!(&raw[1..]); m! { a } -n.0 }");
  const shapeWith = (gaps) => parsed(code.map(({ text }, at) => text + gaps[at]).join("")).root.toString();
  const gap = fc.constantFrom(" ", "\r\n", ' /* } " */', " // ) '\n", " /** a */", " /* 🦀 /* ! */ */");
  const sameShape = fc.property(fc.array(gap, { minLength: code.length, maxLength: code.length }), (gaps) => {
    expect(shapeWith(gaps)).toBe(shapeWith(code.map(() => " ")));
  });
  fc.assert(sameShape, { seed: 4 });
});
