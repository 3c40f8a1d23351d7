import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../testing/folders.ts";
import { cargoErrors, cargoManifest, checkoutOf, jsonIn, respelling, treeOf } from "../../testing/mutating.ts";
import { mutateCheckout } from "../checkout/mutate-checkout.ts";
import { mutateCrates } from "./mutate-crates.ts";

const RENAME = ["benign-rename-fn"];
const FUNCTIONS = "pub fn needed() {}\npub fn free() {}\n";
const CALLS_NEEDED = "#[test] fn t() { crate::needed() }";

function crateOf(files, links = {}) {
  const root = temporaryFolder({ "Cargo.toml": cargoManifest("subject"), ...files });
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  return root;
}

test.each([
  [
    "a path attribute",
    { "src/lib.rs": `#[path = "../.gen/m.rs"] mod m;\n${FUNCTIONS}`, ".gen/m.rs": CALLS_NEEDED },
    {},
  ],
  ["a link", { "src/lib.rs": `mod m;\n${FUNCTIONS}`, ".gen/m.rs": CALLS_NEEDED }, { "src/m.rs": "../.gen/m.rs" }],
  ["a linked folder", { "src/lib.rs": `mod m;\n${FUNCTIONS}`, ".gen/mod.rs": CALLS_NEEDED }, { "src/m": "../.gen" }],
])("a test that is reached only through %s is checked", async (_, files, links) => {
  const root = crateOf(files, links);
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)["src/lib.rs"]).toMatch(/fn needed\(\) {}\npub fn fn_/);
  expect(cargoErrors(root)).toBe("");
});

test.each([
  ["the crate", "examples/demo", {}],
  ["another member", "other/src", { "other/Cargo.toml": cargoManifest("other") }],
])("a file to which %s has a link stays as it is", async (_, folder, more) => {
  const files = {
    "Cargo.toml": cargoManifest("subject", `[workspace]\nmembers = [${"other/Cargo.toml" in more ? '"other"' : ""}]`),
    "src/lib.rs": "pub mod util;\npub fn free() {}",
    "src/util.rs": "pub fn needed() {}",
    [`${folder}/main.rs`]: "mod util; fn main() { util::needed() }",
  };
  const root = crateOf({ ...files, ...more }, { [`${folder}/util.rs`]: "../../src/util.rs" });
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)).toMatchObject({
    "src/util.rs": files["src/util.rs"],
    "src/lib.rs": expect.stringContaining("fn_"),
  });
  expect(cargoErrors(root)).toBe("");
});

test("a link that nothing compiles keeps no file from being mutated", async () => {
  const root = crateOf({ "src/lib.rs": FUNCTIONS, "docs/index.md": "" }, { "docs/source": "../src" });
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)["src/lib.rs"]).not.toMatch(/needed|free/);
});

test("a file that another sample links to or includes stays as it is, and so do that sample's labels", async () => {
  const util = "// A comment.\n\npub fn needed() {}";
  const owner = { files: { "src/lib.rs": "pub mod util;", "src/util.rs": util } };
  const checkout = checkoutOf({
    free: owner,
    linked: owner,
    included: owner,
    linking: { files: "mod util; pub use util::needed;" },
    including: { files: '#[path = "../../included/src/util.rs"] mod util; pub use util::needed;' },
  });
  symlinkSync("../../linked/src/util.rs", join(checkout, "samples/linking/src/util.rs"));
  expect((await mutateCheckout({ checkout, mutations: ["remove-comments", ...RENAME] })).failed).toEqual([]);
  const texts = ["free", "linked", "included"].map((name) => treeOf(checkout)[`samples/${name}/src/util.rs`]);
  expect(texts).toEqual([expect.stringContaining("fn_"), util, util]);
});

test("a build script that needs an empty output folder gets one each time", async () => {
  const script = 'fn main() { std::fs::create_dir(std::env::var("OUT_DIR").unwrap() + "/include").unwrap() }';
  const root = crateOf({ "build.rs": script, "src/lib.rs": FUNCTIONS });
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)["src/lib.rs"]).not.toMatch(/needed|free/);
});

const MADE = "pub fn made() {}";
const WRITE = `std::fs::write("src/made.rs", "${MADE}").unwrap()`;

test.each([
  ["always, and is checked in", WRITE, { "src/made.rs": MADE }],
  ["if it differs", `if std::fs::read("src/made.rs").unwrap() != b"${MADE}" { ${WRITE} }`, { "src/made.rs": MADE }],
  ["if it is missing", `if std::fs::read("src/made.rs").is_err() { ${WRITE} }`, {}],
])("a file that the build script writes %s, is not mutated", async (_, script, present) => {
  const root = crateOf({
    "build.rs": `fn main() { ${script} }`,
    "src/lib.rs": "mod made;\npub fn free() { made::made() }",
    ...present,
  });
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)["src/lib.rs"]).toMatch(/fn fn_\w+\(\) { made::made\(\) }/);
  expect(treeOf(root)["src/made.rs"]).toBe(present["src/made.rs"]);
  expect(cargoErrors(root)).toBe("");
});

test.each([
  ["fails", 'assert!(text.contains("fn needed"))'],
  ["writes code that no longer compiles", 'if !text.contains("fn needed") { code = "nonsense" }'],
  ["sets another option", 'if text.contains("fn needed") { println!("cargo:rustc-cfg=has") }'],
  ["sets another variable", 'if text.contains("fn needed") { println!("cargo:rustc-env=HAS=1") }'],
])("nothing changes if a build script that reads the sources then %s", async (_, check) => {
  const root = crateOf({
    "build.rs": `#![allow(unused)] fn main() {
      println!("cargo:rerun-if-changed=nothing-else");
      let (text, mut code) = (std::fs::read_to_string("src/lib.rs").unwrap(), "");
      ${check};
      std::fs::write(std::env::var("OUT_DIR").unwrap() + "/code.rs", code).unwrap();
    }`,
    "src/lib.rs": `${FUNCTIONS}include!(concat!(env!("OUT_DIR"), "/code.rs"));`,
  });
  const before = treeOf(root);
  const careless = respelling("careless", (word) => word === "needed" && "other");
  await expect(mutateCrates({ root, mutations: [careless] })).rejects.toThrow(
    /build script does not work on the mutated/,
  );
  expect(treeOf(root)).toEqual(before);
});

test.each([1, 3])("a sample that another imports by path stays fit for it, with %i jobs", async (jobs) => {
  const importing = (name, base, lib) => ({
    files: {
      "Cargo.toml": cargoManifest(name, `[dependencies]\n${base} = { path = "../${base}" }`),
      "src/lib.rs": lib,
    },
  });
  const checkout = checkoutOf({
    top: importing("top", "middle", "pub fn own() { middle::relay() }"),
    middle: importing("middle", "bottom", "pub fn relay() -> () { let _: [u8; bottom::N] = [0, 0]; bottom::needed() }"),
    bottom: { files: `${FUNCTIONS}pub const N: usize = 2;` },
    lookalike: { files: `${FUNCTIONS}pub const N: usize = 2;` },
  });
  const grow = respelling("grow", (word) => word === "2" && "3");
  expect((await mutateCheckout({ checkout, mutations: [grow, ...RENAME], jobs })).failed).toEqual([]);
  const files = treeOf(checkout);
  expect(files["samples/bottom/src/lib.rs"]).toMatch(/fn needed.*\npub fn fn_.*\n.* = 2;/);
  expect(files["samples/lookalike/src/lib.rs"]).toMatch(/fn fn_.*\npub fn fn_.*\n.* = 3;/);
  expect(files["samples/top/src/lib.rs"]).toMatch(/fn fn_\w+\(\) { middle::relay/);
  expect(cargoErrors(checkout)).toBe("");
  expect(jsonIn(checkout, "mizan_mutations.json").skipped).toEqual({});
});

test.each([
  ["a feature", "x", []],
  ["a feature that does not compile", "faulty", ["top"]],
  ["a feature that does not exist", "none", ["top"]],
])("a sample is mutated as if alone though its importer asks for %s", async (_, feature, failedIds) => {
  const lib =
    'fn helper() {}\n#[cfg(not(feature = "x"))] pub fn plain() { helper() }\n#[cfg(feature = "faulty")] use missing;';
  const base = { files: { "Cargo.toml": cargoManifest("base", "[features]\nx = []\nfaulty = []"), "src/lib.rs": lib } };
  const manifest = cargoManifest("top", `[dependencies]\nbase = { path = "../base", features = ["${feature}"] }`);
  const checkout = checkoutOf({ base, top: { files: { "Cargo.toml": manifest, "src/lib.rs": "" } } });
  const { failed } = await mutateCheckout({ checkout, mutations: RENAME });
  expect(failed.map(({ sampleId }) => sampleId)).toEqual(failedIds);
  expect(treeOf(checkout)["samples/base/src/lib.rs"]).not.toMatch(/helper|plain/);
});

test("a feature with a type error, which the first check does not look for, holds back no other feature's code", async () => {
  const root = crateOf({
    "Cargo.toml": cargoManifest("subject", "[features]\ngood = []\nbad = []"),
    "src/lib.rs": `${FUNCTIONS}#[cfg(feature = "good")] pub fn kept() { needed() }
      #[cfg(feature = "bad")] pub fn broken() -> u8 { free() }`,
  });
  await mutateCrates({ root, mutations: RENAME });
  expect(treeOf(root)["src/lib.rs"]).not.toMatch(/needed|kept/);
  expect(treeOf(root)["src/lib.rs"]).toContain("pub fn free()");
});
