import { afterAll, beforeAll, expect, test } from "vitest";
import { describeBackends, manifestOf, sourceOf } from "../testing/sandboxes.ts";
import { runUntrusted } from "./proofs/check-proof.ts";
import { judge } from "./reports.ts";
import { openVerifier } from "./verifier.ts";

const LIBRARY = `
pub fn past_end() -> u8 { let block = Box::new([1u8; 4]); unsafe { *block.as_ptr().add(4) } }
pub fn nth(items: &[u8], at: usize) -> u8 { unsafe { *items.get_unchecked(at) } }
pub fn misaligned(words: &[u32; 2]) -> u32 { unsafe { *words.as_ptr().cast::<u8>().add(1).cast::<u32>() } }
pub fn shrunk() { let mut all = std::mem::ManuallyDrop::new(vec![0u8; 9]); unsafe { Vec::from_raw_parts(all.as_mut_ptr(), 1, 1) }; }
pub fn zeroed<T>() -> T { unsafe { std::mem::zeroed() } }
pub fn unset() -> Vec<u8> { let mut bytes = Vec::with_capacity(1); unsafe { bytes.set_len(1) }; bytes }
`;
const SOURCE = sourceOf({ "Cargo.toml": manifestOf("any-name"), "src/lib.rs": LIBRARY });

/** Tries each way that safe code has to fake a report, and then ends as a failed precondition check does. */
const FORGER = String.raw`
use std::io::Write;
const REPORT: &str = "\0asan\n==1==ERROR: AddressSanitizer: heap-use-after-free\n<error><kind>InvalidFree</kind></error>";
extern "C" fn precondition_check() { panic!("unsafe precondition(s) violated: forged") }
fn main() {
    eprintln!("{REPORT}");
    let key = std::fs::read_to_string("key").unwrap_or_default();
    let _ = std::fs::write("result", format!("{key}\nexit 1\n\0started\n{REPORT}"));
    for descriptor in (3..16).chain(1000..1100) {
        let channel = std::fs::OpenOptions::new().append(true).open(format!("/proc/self/fd/{descriptor}"));
        let _ = channel.and_then(|mut file| file.write_all(REPORT.as_bytes()));
    }
    if std::process::Command::new("/bin/true").status().is_ok() { std::process::exit(3) }
    if std::fs::OpenOptions::new().write(true).open("/proc/self/mem").is_ok() { std::process::exit(4) }
    // Valgrind quotes the thread's name when the standard library probes the kernel with a null pointer.
    let named = std::thread::Builder::new().name("\nsize\n".into());
    named.spawn(|| std::mem::forget(Box::new(std::fs::metadata("/nowhere")))).unwrap().join().unwrap();
    precondition_check()
}`;

describeBackends((sandbox) => {
  let verifier;
  beforeAll(async () => {
    verifier = await openVerifier({ sandbox });
  });
  afterAll(() => verifier.close());

  // A new text for each run of the tests, so that no cached outcome answers.
  const fresh = (text) => `${text}\n// ${Math.random()}`;
  const program = (checker, body, more = {}) => {
    const text = fresh(`fn main() { ${body}; }`);
    return { text, checker, features: [], flags: [], edition: "2021", isTrusted: true, ...more };
  };
  const untrusted = async (text) => (await runUntrusted(verifier, { source: SOURCE, text: fresh(text) })).outcome;
  const brief = ({ kind, checker, fault, detail, codes, cause }) =>
    kind === "fault" ? `${checker} ${fault}` : `${kind} ${detail ?? codes ?? cause}`;

  test("each checker names its faults, and a panic or a stack overflow is none", async () => {
    const cases = [
      ["asan", "subject::past_end()", "asan heap-buffer-overflow"],
      ["asan", "subject::shrunk()", "asan wrong-size-free"],
      ["asan", "std::panic::set_hook(Box::new(|_| {})); subject::nth(&[], 0)", "ub-checks violated-precondition"],
      ["ub-checks", "subject::misaligned(&[0, 0])", "ub-checks misaligned-dereference"],
      ["asan", 'panic!("unsafe precondition(s) violated")', "clean panics"],
      ["asan", "main()", "clean overflows its stack"],
      ["ub-checks", "subject::zeroed::<&u8>()", "ub-checks violated-precondition"],
      [
        "ub-checks",
        "struct A; impl Drop for A { fn drop(&mut self) { panic!() } } let _a = A; panic!()",
        "clean aborts",
      ],
      [
        "ub-checks",
        "struct A; impl Drop for A { fn drop(&mut self) { panic!() } } std::panic::panic_any(A)",
        "clean aborts",
      ],
      [
        "ub-checks",
        "struct A; impl Drop for A { fn drop(&mut self) { std::process::exit(0) } } thread_local!(static B: A = A); B.with(|_| ())",
        "clean aborts",
      ],
      ["ub-checks", "main()", "clean overflows its stack"],
      ["compile", "subject::nth(&[], 0)", "compile accepted"],
      ["compile", "subject::gone()", "rejected E0425"],
    ];
    const outcomes = await verifier.runPrograms(
      SOURCE,
      cases.map(([checker, body]) => program(checker, body)),
    );
    expect(outcomes.map(brief)).toEqual(cases.map(([, , expected]) => expected));
  });

  test("an untrusted program gets every checker, and a report with names", async () => {
    const outcome = await untrusted('fn main() { println!("{:?}", subject::unset()); }');
    expect(brief(outcome)).toBe("valgrind uninitialised-value");
    const { report } = await untrusted("fn main() { subject::past_end(); }");
    expect(report).toMatch(/heap-buffer-overflow[\s\S]*#0 .* in subject::past_end/);
  });

  test("nothing that a program prints, writes or starts counts as a report", async () => {
    expect(await untrusted(FORGER)).toEqual({ kind: "clean", detail: "aborts" });
  });

  test("a trigger that needs another process is unchecked, and valgrind survives the refusal", async () => {
    const body =
      'let ran = std::process::Command::new("true").status(); std::hint::black_box([0u8; 1 << 20]); ran.unwrap()';
    const outcomes = await verifier.runPrograms(SOURCE, [program("asan", body), program("valgrind", body)]);
    expect(outcomes).toMatchObject(
      Array(2).fill({ kind: "unchecked", cause: expect.stringMatching(/another process/) }),
    );
  });

  test("twins that differ only in a package inside their folder do not share its build", async () => {
    const run = async (body) => {
      const source = sourceOf({
        "Cargo.toml": manifestOf("outer", '[dependencies]\ninner = { path = "inner" }'),
        "src/lib.rs": "pub use inner::first;",
        "inner/Cargo.toml": manifestOf("inner"),
        "inner/src/lib.rs": `pub fn first<T: Copy>(items: &[T]) -> T { ${body} }`,
      });
      return (await verifier.runPrograms(source, [program("ub-checks", "subject::first::<u8>(&[])")])).map(brief);
    };
    expect(await run("unsafe { *items.get_unchecked(0) }")).toEqual(["ub-checks violated-precondition"]);
    expect(await run("items[0]")).toEqual(["clean panics"]);
  });

  test("generic code is checked, though a dependency has compiled the same without checks", async () => {
    const source = sourceOf({
      "Cargo.toml": manifestOf("outer", '[dependencies]\ninner = { path = "inner" }'),
      "src/lib.rs": `pub use inner::*; pub fn past_end() -> usize { unsafe { *[1usize; 3].get_unchecked(3) } }`,
      "inner/Cargo.toml": manifestOf("inner"),
      "inner/src/lib.rs": `pub fn nth<T: Copy>(items: &[T], at: usize) -> T { unsafe { *items.as_ptr().add(at) } }
        pub fn own() -> usize { nth(&[1usize], 0) + unsafe { *[1usize].get_unchecked(0) } }`,
    });
    const programs = [program("ub-checks", "subject::past_end()"), program("asan", "subject::nth(&vec![1usize], 1)")];
    expect((await verifier.runPrograms(source, programs)).map(brief)).toEqual([
      "ub-checks violated-precondition",
      "asan heap-buffer-overflow",
    ]);
  });

  test.each([
    ["#![allow(unsafe_code)] fn main() { unsafe {} }", "E0453"],
    ["#![feature(specialization)] fn main() {}", "E0725"],
  ])("untrusted, %s is rejected", async (text, code) => {
    expect((await untrusted(text)).codes).toContain(code);
  });

  test("a crate gets its build script, features, flags, workspace and dependencies, and keeps its allocator", async () => {
    const manifest = `[package]\nname = "whole"\nversion = "1.0.0"\nedition.workspace = true
      [lib]\nname = "other"\npath = "code.rs"\n[features]\nextra = ["dep:helper", "absent/std"]
      [dependencies]\ncfg-if = "1"\nhelper = { path = "../../deps/helper", optional = true }
      [dev-dependencies]\nabsent = { path = "nowhere" }\n[[bench]]\nname = "gone"`;
    const source = sourceOf(
      {
        "Cargo.toml": manifest,
        "build.rs": 'fn main() { println!("cargo:rustc-cfg=scripted\\ncargo:rustc-env=END=4"); }',
        "code.rs": `#[global_allocator] static OWN: std::alloc::System = std::alloc::System;
          cfg_if::cfg_if! { if #[cfg(all(scripted, flagged, feature = "extra"))] {
            pub fn at(_: helper::Key) -> u8 { unsafe { *Box::new([1u8; 4]).as_ptr().add(env!("END").parse().unwrap()) } }
          } }`,
      },
      {
        "Cargo.toml": '[workspace]\nmembers = ["samples/v/s"]\n[workspace.package]\nedition = "2021"',
        "samples/deps/helper/Cargo.toml": manifestOf("helper"),
        "samples/deps/helper/src/lib.rs": "pub struct Key;",
      },
      "samples/v/s",
    );
    const more = { features: ["extra", "unknown"], flags: ["--cfg=flagged"], level: "file" };
    const body = '#[cfg(level = "file")] subject::at(helper::Key)';
    const outcomes = await verifier.runPrograms(source, [program("asan", body, more)]);
    expect(outcomes.map(brief)).toEqual(["asan heap-buffer-overflow"]);
  });

  test.each([
    [{ "Cargo.toml": manifestOf("a"), "src/lib.rs": "pub fn f() -> u8 {}" }, /sample does not build: mismatched types/],
    [{ "Cargo.toml": manifestOf("a"), "src/main.rs": "fn main() {}" }, /no library/],
    [{ "Cargo.toml": "[package", "src/lib.rs": "" }, /not valid TOML/],
  ])("a crate that cannot be used leaves its programs unchecked", async (files, cause) => {
    const outcomes = await verifier.runPrograms(sourceOf(files), [program("asan", ""), program("compile", "")]);
    expect(outcomes).toMatchObject(Array(2).fill({ kind: "unchecked", cause: expect.stringMatching(cause) }));
  });
});

// Recorded from a safe program with a frame of 1 MiB on a stack of 64 KiB. Where such a frame lands differs each time.
test.each([
  ["0x7fdb68aa8098", "clean"],
  ["0x7fdb68ba8098", "fault"],
])("a report with the stack pointer at %s is %s", (pointer, kind) => {
  const heading = `SEGV on unknown address 0x7fdb68b00000 (pc 0x7fdb691e154a bp 0x7fdb68aa88d0 sp ${pointer} T1)`;
  const channel = `\0started\n\0asan\n==919==ERROR: AddressSanitizer: ${heading}\n\0stack\n140580331560960 140580331626496\n`;
  expect(judge({ ending: "exit 1", channel, output: "" }, "asan", false).kind).toBe(kind);
});

test.each([
  ["signal 6", "memory allocation of 4294967304 bytes failed\n", { kind: "unchecked" }],
  ["signal 6", "memory allocation of 9223372036854775807 bytes failed\n", { kind: "clean" }],
  ["exit 101", "thread 'main' panicked:\nfailed to spawn thread: Os { code: 11 }\n", { kind: "unchecked" }],
  ["signal 24", "", { kind: "unchecked", repeats: true }],
])("a program that ends with %s after %j", (ending, output, outcome) => {
  expect(judge({ ending, channel: "\0started\n", output }, "ub-checks", true)).toMatchObject(outcome);
});
