import { chmodSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { InputError } from "../../base/errors.ts";
import { silentReporter } from "../../base/reporter.ts";
import { mizanMut } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { cargoManifest, respelling, treeOf } from "../../testing/mutating.ts";
import { mutateCrates } from "./mutate-crates.ts";

const spellings = (table) => (word) => table[word];
const markSevens = respelling("mark-sevens", spellings({ 7: "0x7" }));

async function mutated(files, mutations, options = {}) {
  const root = temporaryFolder({ "Cargo.toml": cargoManifest("subject"), ...files });
  const { crates } = await mutateCrates({ root, mutations, ...options });
  return { files: treeOf(root), crates, steps: crates[0].steps };
}

test("only the sites that break the build are dropped, each with the compiler's reason", async () => {
  const lib =
    "// größe 🦀\r\npub fn a() -> u8 { 1 }\r\npub fn b() -> u8 { 2 + 7 }\r\npub fn c() -> u8 { 3 }\r\npub fn d() -> u8 { 2 }";
  const mixed = respelling("mixed", spellings({ 1: "(1)", 2: '"two"', 3: "(3)" }));
  const { files, steps } = await mutated({ "src/lib.rs": lib }, [
    markSevens,
    mixed,
    respelling("last", spellings({ 3: "03" })),
  ]);
  expect(files["src/lib.rs"]).toBe(lib.replace("7", "0x7").replace("1 }", "(1) }").replace("3", "(03)"));
  expect(steps.map(({ applied }) => applied)).toEqual([1, 2, 1]);
  expect(steps[1].dropped.map(({ lines }) => lines["src/lib.rs"]).sort()).toEqual(["3", "5"]);
  expect(steps[1].dropped.map(({ reason }) => reason)).toContain("does not compile: mismatched types");
});

test("a site is found even if its error shows in another file, among innocent sites", async () => {
  const constants = Array.from({ length: 9 }, (_, index) => `pub const C${index}: u8 = 7;\n`).join("");
  const files = {
    "src/lib.rs": `mod size;\n${constants}pub const A: [u8; size::N] = [7, 7];`,
    "src/size.rs": `${constants}pub const N: usize = 2;`,
  };
  const { steps } = await mutated(files, [respelling("grow", spellings({ 7: "0x7", 2: "3" }))]);
  expect(steps[0]).toMatchObject({ applied: 20, dropped: [{ count: 1, lines: { "src/size.rs": "10" } }] });
});

test("a lint that the crate denies drops a site, and one that only warns does not", async () => {
  const lib = "pub fn f() -> u8 { let x = 7; x }\n#[deny(warnings)]\npub fn g() -> u8 { let x = 7; x }";
  const { files } = await mutated({ "src/lib.rs": lib }, [respelling("brackets", spellings({ 7: "(7)" }))]);
  expect(files["src/lib.rs"]).toBe(lib.replace("7", "(7)"));
});

test("a rename that compiles but reaches another function is dropped", async () => {
  const lib =
    "mod m { pub fn size() -> u8 { 1 } }\n#[allow(unused)] use m::*;\nfn size() -> u8 { 2 }\nfn alone() {}\npub fn f() -> u8 { size() }";
  const definitionsOnly = {
    name: "careless",
    proof: "mir",
    sites: () =>
      ["size", "alone"].map((from) => {
        const start = lib.indexOf(`\nfn ${from}`) + 4;
        const edit = { file: "src/lib.rs", span: { start, end: start + from.length }, parts: [`new_${from}`] };
        return { edits: [edit], rename: { from, to: `new_${from}` } };
      }),
  };
  const { files, steps } = await mutated({ "src/lib.rs": lib }, [definitionsOnly]);
  expect(files["src/lib.rs"]).toBe(lib.replace("fn alone", "fn new_alone"));
  expect(steps[0].dropped[0].reason).toMatch(/^the MIR changes/);
});

test("a probe that changes the MIR by itself costs no rename", async () => {
  const lib = "static TABLE: [u8; 1] = [1];\nfn first() -> u8 { TABLE[0] }\npub fn second() -> u8 { first() + 7 }";
  const start = lib.indexOf("7");
  const misleading = {
    name: "misleading",
    proof: "mir",
    probeKeepsMir: true,
    async sites({ compiler }) {
      await compiler.diagnose([{ file: "src/lib.rs", span: { start, end: start + 1 }, parts: ["8"] }], []);
      return [];
    },
  };
  for (const mutations of [["benign-rename-fn"], [misleading, "benign-rename-fn"]]) {
    const { steps } = await mutated({ "src/lib.rs": lib }, mutations);
    expect(steps.at(-1)).toMatchObject({ applied: 2, dropped: [] });
  }
});

test("an edit that can fail reaches exactly the code that some check compiles", async () => {
  const lib = `
    #[cfg(test)] const TEST: u8 = 7;
    #[cfg(not(test))] const PLAIN: u8 = 7;
    #[cfg(feature = "extra")] mod extra;
    #[cfg(feature = "faulty")] const FAULTY: Missing = 7; // stays
    #[cfg(all(test, not(feature = "extra")))] const BOTH: u8 = 7;
    #[cfg(test)] mod outer { #[cfg(not(test))] const NEVER: u8 = 7; } // stays
    #[cfg(target_os = "redox")] mod other;
    #[cfg(from_build_script)] const BUILT: u8 = 7;
    macro_rules! declare { ($name:ident) => { mod $name; } }
    declare!(declared);
    pub fn f(x: u8) -> u8 {
        #[cfg(any())] let x = 7; // stays
        match x {
            #[cfg(any())] 1 => 7, // stays
            _ => 7,
        }
    }`;
  const seven = "const N: u8 = 7;";
  const sources = {
    "src/lib.rs": lib,
    "src/extra.rs": seven,
    "src/declared.rs": seven,
    "src/other.rs": `${seven} // stays`,
    "src/orphan.rs": `${seven} // stays`,
    "tests/works.rs": seven,
    "tests/gated.rs": `#![cfg(any())] ${seven} // stays`,
    "tests/broken.rs": `use missing::Thing; ${seven} // stays`,
    "build.rs": `${seven} fn main() { println!("cargo:rustc-cfg=from_build_script"); }`,
  };
  const manifest = cargoManifest("subject", "[features]\nextra = []\nfaulty = []");
  const { files, crates } = await mutated({ ...sources, "Cargo.toml": manifest }, [markSevens]);
  for (const [path, text] of Object.entries(sources)) {
    expect(files[path], path).toBe(text.replace(/7(?!.*stays)/g, "0x7"));
  }
  expect(crates[0].brokenTargets.map(({ target }) => target)).toContain("tests/broken.rs as a test");
});

test("a workspace's members are checked against each other, and all else is left alone", async () => {
  const before = {
    "outside/Cargo.toml": cargoManifest("outside"),
    "outside/src/lib.rs": "pub const O: u8 = 7;",
    "w/Cargo.toml":
      '[workspace]\nmembers = ["base", "app", "mac"]\nresolver = "2"\n[workspace.package]\nversion = "0.2.0"',
    "w/Cargo.lock": "version = 3\n",
    "w/target/debug/keep.rs": "const N: u8 = 7;",
    "w/mac/Cargo.toml": cargoManifest("mac", "[lib]\nproc-macro = true"),
    "w/mac/src/lib.rs": "use proc_macro::TokenStream as T; const N: u8 = 7; #[proc_macro] pub fn same(t: T) -> T { t }",
    "w/base/Cargo.toml":
      '[package]\nname = "base"\nversion.workspace = true\n[dependencies]\noutside = { path = "../../outside" }',
    "w/base/src/lib.rs": "pub const N: usize = 2;\npub const M: u8 = 7;\npub fn shared() {}\npub fn unshared() {}",
    "w/app/Cargo.toml": cargoManifest("app", '[dependencies]\nbase = { path = "../base" }\nmac = { path = "../mac" }'),
    "w/app/src/main.rs": "fn main() { let _: [u8; base::N] = mac::same!([0, 7]); #[cfg(any())] base::shared(); }",
  };
  const folder = temporaryFolder(before);
  const grow = respelling("grow", spellings({ 7: "0x7", 2: "3" }));
  await mutateCrates({ root: join(folder, "w"), mutations: [grow, "benign-rename-fn"] });
  const { "w/base/src/lib.rs": base, ...others } = treeOf(folder);
  expect(base).toMatch(/N: usize = 2;\n.* = 0x7;\npub fn shared\(\) {}\npub fn fn_\w+\(\) {}/);
  const { "w/base/src/lib.rs": _, ...expected } = before;
  for (const path of ["w/app/src/main.rs", "w/mac/src/lib.rs"]) expected[path] = before[path].replace("7", "0x7");
  expect(others).toEqual(expected);
});

test("ignored files, embedded files and links stay as they are, and modes are kept", async () => {
  const seven = "const N: u8 = 7;";
  const lib = `mod a; mod b; mod link; ${seven} const T: &str = include_str!("b.rs");`;
  const root = temporaryFolder({
    "Cargo.toml": cargoManifest("s"),
    "src/lib.rs": lib,
    "src/a.rs": seven,
    "src/b.rs": seven,
    real: seven,
  });
  symlinkSync("../real", join(root, "src/link.rs"));
  chmodSync(join(root, "src/lib.rs"), 0o750);
  const before = treeOf(root);
  await expect(mutateCrates({ root, mutations: [markSevens], ignore: ["c.rs"] })).rejects.toThrow(InputError);
  await mutateCrates({ root, mutations: [markSevens], ignore: ["a.rs"] });
  expect(treeOf(root)).toEqual({ ...before, "src/lib.rs": lib.replace("7", "0x7") });
  expect(statSync(join(root, "src/lib.rs")).mode & 0o777).toBe(0o750);
});

test("a build script sees no file or variable of the host", async () => {
  const secret = join(temporaryFolder({ secret: "" }), "secret");
  const build = `fn main() { assert!(std::fs::read("${secret}").is_err() && std::env::var("VITEST").is_err()); }`;
  expect(process.env.VITEST).toBeDefined();
  const { files } = await mutated({ "build.rs": build, "src/lib.rs": "const N: u8 = 7;" }, [markSevens]);
  expect(files["src/lib.rs"]).toContain("0x7");
});

test("sites that overlap or point nowhere are dropped, and the rest applied", async () => {
  const site = (file, start, end) => ({ edits: [{ file, span: { start, end }, parts: ["/**/"] }] });
  const sites = [site("src/lib.rs", 0, 2), site("src/lib.rs", 1, 3), site("src/lib.rs", 3, 99), site("../x.rs", 0, 0)];
  const { files, steps } = await mutated({ "src/lib.rs": "    " }, [{ name: "clumsy", sites: () => sites }]);
  expect(files["src/lib.rs"]).toBe("/**/  ");
  expect(steps[0]).toMatchObject({ applied: 1, dropped: [{ count: 2 }] });
});

test("a pin that is not installed, and an order that undoes itself, are warned of", async () => {
  const warnings = [];
  const reporter = { ...silentReporter, warn: (message) => warnings.push(message) };
  const files = { "src/lib.rs": "pub fn f() {}\n", "rust-toolchain.toml": '[toolchain]\nchannel = "1.2.3"' };
  vi.stubEnv("RUSTUP_TOOLCHAIN", undefined);
  await mutated(files, ["benign-comments", "remove-comments"], { reporter });
  expect(warnings).toEqual([
    expect.stringMatching(/^Rust 1\.2\.3 is pinned/),
    expect.stringMatching(/^remove-comments removes the comments of benign-comments/),
  ]);
});

test.each([
  [
    { "src/lib.rs": "// a\nfn f() -> u8 { true }" },
    ["-m", "remove-comments"],
    1,
    /even before any mutation: src\/lib.rs:2: mismatched types/,
  ],
  [{ "Cargo.toml": "[package" }, ["-m", "remove-comments"], 2, /Cargo cannot read .*Cargo\.toml/],
  [
    { "src/lib.rs": `const N: u8 = ${"(".repeat(300)}1${")".repeat(300)};` },
    ["-m", "for-to-while"],
    2,
    /nests too deeply/,
  ],
  [{ "src/lib.rs": "// a" }, ["-m", "for-to-wile"], 2, /Did you mean "mizan-mut-for-to-while"/],
])("mizan-mut explains bad input and changes nothing (%#)", async (files, args, exitCode, message) => {
  const root = temporaryFolder({ "Cargo.toml": cargoManifest("subject"), ...files });
  const before = treeOf(root);
  expect(await mizanMut(["mutate", "-r", root, ...args])).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(message),
  });
  expect(treeOf(root)).toEqual(before);
});

test("mizan-mut loads a mutation from a file", async () => {
  const mutation = `export default { name: "sign", *sites({ crate }) {
    for (const { path } of crate.files) yield { edits: [{ file: path, span: { start: 0, end: 0 }, parts: ["// Signed.\\n"] }] };
  } };`;
  const root = temporaryFolder({ "Cargo.toml": cargoManifest("subject"), "src/lib.rs": "", "sign.mjs": mutation });
  expect(await mizanMut(["mutate", "-r", root, "-m", join(root, "sign.mjs")])).toMatchObject({ exitCode: 0 });
  expect(treeOf(root)["src/lib.rs"]).toBe("// Signed.\n");
});
