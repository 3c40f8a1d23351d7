import { expect, test } from "vitest";
import { tokenize } from "../../../rust/syntax/tokens.ts";
import { crateUses } from "./crate-uses.ts";

/** In each case `TIME` marks where `time` names the crate. */
function check(marked, scope = {}) {
  const text = marked.replaceAll("TIME", "time");
  const uses = crateUses(tokenize(text), "time", {
    isImportable: true,
    isModule: false,
    isReexported: false,
    ownName: "own",
    ...scope,
  });
  expect(uses.map(({ start }) => start)).toEqual([...marked.matchAll(/TIME/g)].map(({ index }) => index));
}

test.each([
  "extern crate TIME; pub extern crate TIME as clock;",
  "extern crate self as TIME; fn f() { TIME::now() }",
  "use TIME; use TIME as t; use ::TIME::a; use {TIME::b, std::mem};",
  "use TIME::{self, time, a::time as b}; fn f() { time!(TIME::X) }",
  "fn f(time: TIME::T) -> ::TIME::T { time.time::<u8>(); time::<u8>(); S { time, a: TIME::A } }",
  "impl<T> ::TIME::Trait for X<T> { fn time() { <X as TIME::Trait>::time(); Vec::<u8>::time::A } }",
  "fn f() { std::time::Instant::now(); crate::time::f(); TIME::now() }",
  "use std::{time::Duration, a::{time::B}}; fn f() { TIME::now() }",
  "macro_rules! m { ($time:ident) => { $time::f(); quote!(#time::g(), TIME::h()) } }",
  "#[derive(TIME::Clock)] struct S; fn f() -> impl Sized + use<> { TIME::now() }",
])("finds the crate in %s", (marked) => check(marked));

test.each([
  "use std::time; fn f() { time::Instant::now(); ::TIME::now() }",
  "use std::time::{self, Duration}; fn f() { time::Instant::now() }",
  "use other as time; fn f() { time::now() }",
  "extern crate other as time; fn f() { time::now() }",
  "mod time; pub use time::Clock;",
])("leaves the name where the file gives it another meaning: %s", (marked) => check(marked));

test("follows a crate that the package passes on", () => {
  check("use crate::TIME; use self::{TIME::A}; fn f() { $crate::TIME::b(); own::TIME::c(); TIME::d() }", {
    isReexported: true,
  });
});

test("tells a module of the package from the crate", () => {
  check("use TIME::time; fn f() { time::now() }", { isModule: true });
  check("use super::*; fn f() { time::now() }", { isModule: true });
  check("fn f() { TIME::time::now() }", { isModule: true });
});

test("tells a macro that is named after its own crate from the crate", () => {
  const own = { ownName: "time", isReexported: true };
  const library = "pub use time as now; use crate::time; macro_rules! m { () => { ::TIME::f() } }";
  check(library, { ...own, isImportable: false });
  check("extern crate TIME; use TIME::{time, Clock}; fn f() { TIME::time!() }", own);
});
