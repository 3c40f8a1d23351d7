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
  "compiler-hole": "shown also-on-twin crate-is-safe lifetime-trick",
  "compiler-hole-one-twin": "shown crate-is-safe lifetime-trick",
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

test("a crate that does not build gives no verdict", async () => {
  expect(brief(await checkProof(verifier, { text: "fn main() {}", source: crateOf("fn") }))).toBe("unchecked");
});

test.each([
  ["subject::run!(unsafe { f() });", true],
  ["#[r#no_mangle] fn free() {}", true],
  ['#[link(name = "x")] extern /* */ "C" {}', true],
  ["extern {}", true],
  [`fn main() {}${" ".repeat(256 * 1024)}`, true],
  ['#![forbid(unsafe_code)] /* unsafe */ extern crate subject; extern "C" fn f() { "unsafe"; }', false],
])("what the text alone refuses: case %#", (text, isRefused) => {
  expect(refusalOf(text) !== undefined).toBe(isRefused);
});

test.each([
  ["use std::{env as e}; subject::f();", ["looks-outside"]],
  ['#[path = "other.rs"] mod other; // subject', ["crate-not-used", "looks-outside"]],
  ["fn f<'a, 'b>(_: &'a mut &'b subject::T) {}", ["lifetime-trick"]],
  ["fn f<'a>(path: &'a &subject::T) { std::process::exit(0) }", []],
])("the flags of %s", (text, flags) => {
  expect(flagsOfText(text, "subject")).toEqual(flags);
});

test("features are read as editors save them", () => {
  expect(featuresOf('\ufeff// features: a-b, "c" d\r\nfn main() {}\r\n')).toEqual(["a-b", "c", "d"]);
});
