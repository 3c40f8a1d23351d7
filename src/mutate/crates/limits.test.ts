import { afterEach, expect, test, vi } from "vitest";
import { InputError } from "../../base/errors.ts";
import { silentReporter } from "../../base/reporter.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { cargoManifest, checkoutOf, jsonIn, libIn, respelling, treeOf } from "../../testing/mutating.ts";
import { mutateCheckout } from "../checkout/mutate-checkout.ts";
import { mutateCrates } from "./mutate-crates.ts";

const markSevens = respelling("mark-sevens", (word) => word === "7" && "0x7");
const GREEDY = "std::hint::black_box(vec![0u8; 1 << 33]);";
const reasonsOf = ({ dropped }) => dropped.map(({ reason }) => reason);

afterEach(() => vi.unstubAllEnvs());

/** Mutates a crate in which `m::run!(..)` runs `code` in the compiler, with its input as the string `input`. */
async function withMacro(code, files, mutations) {
  const folder = temporaryFolder({
    "m/Cargo.toml": cargoManifest("m", "[lib]\nproc-macro = true"),
    "m/src/lib.rs": `use proc_macro::TokenStream as T;
      #[proc_macro] pub fn run(t: T) -> T { let input = t.to_string(); ${code} T::new() }`,
    "s/Cargo.toml": cargoManifest("subject", '[dependencies]\nm.path = "../m"'),
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`s/${path}`, text])),
  });
  const [root, warn] = [`${folder}/s`, vi.fn()];
  const { crates } = await mutateCrates({ root, mutations, reporter: { ...silentReporter, warn } });
  return { ...crates[0], files: treeOf(root), warnings: warn.mock.calls.flat() };
}

test("a MIR dump that passes a limit costs only the renames that needed it", async () => {
  const files = {
    "src/lib.rs": "pub fn f(kept: u8) -> u8 { kept + 7 }",
    "examples/big.rs": "m::run!(); fn main() { let lost = 7; let _ = lost; }",
  };
  const code = `if std::fs::read_to_string("/proc/self/cmdline").unwrap().contains("-Zunpretty") { ${GREEDY} }`;
  const result = await withMacro(code, files, [markSevens, "benign-rename-fn", "benign-rename-var"]);
  expect(result.files["src/lib.rs"]).toMatch(/^pub fn f\((?!kept).* \+ 0x7 }/);
  expect(result.files["examples/big.rs"]).toBe(files["examples/big.rs"].replace("7", "0x7"));
  const reason = "the MIR dump passed its limit on memory";
  expect(result.steps.map(reasonsOf)).toEqual([[], [reason], [reason]]);
  expect(result.warnings).toEqual([expect.stringContaining(reason)]);
});

test("a step that makes the compiler pass a limit loses its sites in that target, and later steps go on", async () => {
  const files = { "src/lib.rs": "pub const N: u8 = 7;", "examples/e.rs": "m::run!(7); fn main() {} // a" };
  const result = await withMacro(`if input == "0x7" { ${GREEDY} }`, { ...files, "tests/t.rs": "const N: u8 = 7;" }, [
    markSevens,
    "remove-comments",
  ]);
  expect(result.files["tests/t.rs"]).toContain("0x7");
  expect(result.files["examples/e.rs"].trim()).toBe("m::run!(7); fn main() {}");
  expect(reasonsOf(result.steps[0])).toEqual(["the compiler passed its limit on memory"]);
});

test("a library that passes a limit unmutated still gets the edits that cannot fail", async () => {
  const files = { "src/lib.rs": "m::run!(); pub fn f() -> u8 { 7 } // a" };
  const code = 'loop { eprintln!("{}", "x".repeat(1 << 20)); }';
  const result = await withMacro(code, files, [markSevens, "benign-rename-fn", "remove-comments"]);
  expect(result.files["src/lib.rs"].trim()).toBe("m::run!(); pub fn f() -> u8 { 7 }");
  const reason = expect.stringContaining("the compiler passed its limit on output");
  expect(result.steps.map(reasonsOf)).toEqual([[reason], [reason], []]);
});

test.each([
  ["memory", GREEDY],
  ["memory", 'let line = "x".repeat(1 << 20); loop { println!("{line}") }'],
  ["time", "loop { std::thread::park() }"],
  ["time", "loop {}"],
])("a build script that passes the limit on %s fails no sample, and the log says why (%#)", async (resource, code) => {
  vi.stubEnv("MIZAN_COMPILER_SECONDS", "3");
  vi.stubEnv("MIZAN_COMPILER_MEMORY_MIB", "700");
  const lib = "pub const N: u8 = 7; // a";
  const checkout = checkoutOf({
    bad: { files: { "src/lib.rs": lib, "build.rs": `fn main() { ${code} }` } },
    good: { files: lib },
  });
  expect((await mutateCheckout({ checkout, mutations: [markSevens, "remove-comments"] })).failed).toEqual([]);
  expect(["bad", "good"].map((name) => libIn(checkout, name).trim())).toEqual([
    "pub const N: u8 = 7;",
    "pub const N: u8 = 0x7;",
  ]);
  const [step] = jsonIn(checkout, "mizan_mutations.json").runs[0].samples.bad.mutations;
  expect(reasonsOf(step)).toEqual([`no check compiles this code (the build passed its limit on ${resource})`]);
});

test("a build script that passes a limit only on the mutated sources costs all sites", async () => {
  const root = temporaryFolder({
    "Cargo.toml": cargoManifest("subject"),
    "build.rs": `fn main() { if std::fs::read_to_string("src/lib.rs").unwrap().contains("0x7") { ${GREEDY} } }`,
    "src/lib.rs": "pub const N: u8 = 7;",
  });
  const { crates } = await mutateCrates({ root, mutations: [markSevens] });
  expect(crates[0].changedFiles).toBe(0);
  expect(reasonsOf(crates[0].steps[0])).toEqual([expect.stringMatching(/^the build passed its limit on memory when/)]);
});

test("a compiler that is killed has passed no limit, and fails the crate", async () => {
  const code = 'std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status().unwrap();';
  const mutating = withMacro(code, { "src/lib.rs": "m::run!(); const N: u8 = 7;" }, [markSevens]);
  await expect(mutating).rejects.toThrow("rustc ended without a verdict");
});

test("a limit that is no number is bad input", async () => {
  vi.stubEnv("MIZAN_COMPILER_MEMORY_MIB", "2G");
  await expect(mutateCheckout({ checkout: checkoutOf({ a: { files: "" } }) })).rejects.toThrow(InputError);
});
