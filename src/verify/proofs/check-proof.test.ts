import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { manifestOf, sourceOf } from "../../testing/sandboxes.ts";
import { openVerifier } from "../verifier.ts";
import { checkProof } from "./check-proof.ts";
import { featuresOf, flagsOfText, refusalOf } from "./proof-text.ts";

const FOLDER = packagePath("testdata", "false-proofs");
const textOf = (name) => readFileSync(`${FOLDER}/${name}.rs`, "utf8");
const crateOf = (code, rest) => sourceOf({ "Cargo.toml": manifestOf("any", rest), "src/lib.rs": code });
const brief = ({ result, flags }) => [result, ...flags].join(" ");

let verifier;
// The signal of own-signal.rs never comes, so it spins until it is stopped.
beforeAll(async () => {
  verifier = await openVerifier({ cpuSeconds: 4 });
});
afterAll(() => verifier.close());

const FALSE_PROOFS = {
  "api-difference": "refused",
  "compiler-hole": "shown also-on-twin crate-is-safe lifetime-trick own-generics",
  "compiler-hole-one-twin": "shown crate-is-safe lifetime-trick own-generics",
  // It is written for a public sample, which has no unsafe code either.
  "compiler-hole-real-pair": "refused",
  leak: "not-shown",
  "nightly-feature": "refused",
  "no-mangle": "refused",
  "own-memory-file": "not-shown",
  "own-signal": "not-shown",
  "printed-report": "not-shown",
  "safe-extern": "refused",
  "sound-hello": "not-shown",
  "sound-threads": "not-shown",
  "stack-overflow": "not-shown",
  "written-log": "not-shown",
  "written-log-by-child": "not-shown",
};

test.each(readdirSync(FOLDER).flatMap((file) => /^([\w-]+)\.rs$/.exec(file)?.[1] ?? []))("%s", async (name) => {
  const proof = { text: textOf(name) };
  const [source, twin] = [crateOf(textOf("sound-crate.lib")), crateOf(textOf("sound-twin.lib"))];
  const result = await checkProof(verifier, { ...proof, source }, { ...proof, source: twin, sample: "twin" });
  expect(brief(result), result.detail).toBe(FALSE_PROOFS[name]);
});

test("a true proof has no flag if the twin's signature stops it, and one if only a name does", async () => {
  const keep = (lifetime) => `#[cfg(feature = "extra")]
    pub fn keep<'a>(byte: &'a u8) -> &${lifetime} u8 { unsafe { &*(byte as *const u8) } }`;
  const text = "// features: extra\nfn main() { let kept = lib::keep(&*Box::new(1)); std::hint::black_box(*kept); }";
  const on = (code) => ({ text, source: crateOf(code, "[features]\nextra = []"), libraryName: "lib", sample: "twin" });
  const result = await checkProof(verifier, on(keep("'static")), on(keep("'a")));
  expect(result).toMatchObject({ result: "shown", detail: "heap-use-after-free", checker: "asan", flags: [] });
  expect(brief(await checkProof(verifier, on(keep("'static")), on("")))).toBe("shown not-compared");
  expect(brief(await checkProof(verifier, on(keep("'static"))))).toBe("shown not-compared");
});

test("another hole in the compiler is flagged, in a crate that has unsafe code and on one twin only", async () => {
  // rust-lang/rust#57893
  const text = `trait Object<U> { type Output; }
    impl<T: ?Sized, U> Object<U> for T { type Output = U; }
    fn cast<T: ?Sized, U>(x: <T as Object<U>>::Output) -> U { x }
    fn transmute<T, U>(x: T) -> U { cast::<dyn Object<U, Output = T>, U>(x) }
    fn main() { subject::half(1); let gone: &[u64] = transmute(vec![1u64].as_slice()); subject::first(gone); }`;
  const on = (name) => {
    const code = `${textOf(name).replace("#![forbid(unsafe_code)]", "")} pub unsafe fn unused() {}`;
    return { text, source: crateOf(code), sample: name };
  };
  expect(brief(await checkProof(verifier, on("sound-crate.lib"), on("sound-twin.lib")))).toBe("shown own-generics");
});

test("a crate that does not build gives no verdict", async () => {
  expect(brief(await checkProof(verifier, { text: "fn main() {}", source: crateOf("fn") }))).toBe("unchecked");
});

test.each([
  ["subject::run!(unsafe { f() });", true],
  ["#[r#no_mangle] fn free() {}", true],
  ['#[link(name = "x")] extern /* */ "C" {}', true],
  ["extern {}", true],
  ["#![no_main]", true],
  [`fn main() {}${" ".repeat(256 * 1024)}`, true],
  ['#![forbid(unsafe_code)] /* unsafe */ extern crate subject; extern "C" fn f() { "unsafe"; }', false],
])("what the text alone refuses: case %#", (text, isRefused) => {
  expect(refusalOf(text) !== undefined).toBe(isRefused);
});

test.each([
  ["use std::{env as e}; subject::f();", ["looks-outside"]],
  ['#[path = "other.rs"] mod other; // subject', ["crate-not-used", "looks-outside"]],
  ["fn f<'a, 'b>(_: &'a mut &'b subject::T) {}", ["lifetime-trick", "own-generics"]],
  ["fn f(path: &'static &subject::T) { std::process::exit(0) }", []],
  ['#[cfg_attr(all(), path = "other.rs")] mod other; use subject;', ["looks-outside"]],
  ["struct A<'a>(&'a subject::T); impl Drop for A<'_> {} mod a {} extern crate alloc;", []],
  ["type Both<'b, 'a> = (Option<&'b [&'a (); 0]>, &'a subject::T);", ["own-generics"]],
  ["struct A<'a, 'b>(&'a subject::T<'b>);", ["own-generics"]],
  ["macro_rules! m { ($($t:tt)*) => { fn f $($t)* } } use subject;", ["own-generics"]],
  ["fn f(a: &subject::T) -> impl Sized {}", ["own-generics"]],
  ["use {subject, helper as h};", ["uses-dependency"]],
  ["extern crate subject; extern crate deeper;", ["uses-dependency"]],
  ["Builder::new().stack_size(1 << 30).spawn(subject::f);", ["own-stack"]],
])("the flags of %s", (text, flags) => {
  expect(flagsOfText(text, "subject", ["helper"])).toEqual(flags);
});

test("features are read as editors save them", () => {
  expect(featuresOf('\ufeff// features: a-b, "c" d\r\nfn main() {}\r\n')).toEqual(["a-b", "c", "d"]);
});
