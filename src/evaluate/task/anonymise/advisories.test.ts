import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { restoreNames } from "../../../dataset/original-names.ts";
import { temporaryFolder } from "../../../testing/folders.ts";
import { manifestOf, sourceOf } from "../../../testing/sandboxes.ts";
import { anonymisedTask } from "./anonymised-task.ts";

const textsOf = (entries, top = "") =>
  Object.fromEntries(entries.map(({ path, content }) => [top + path, Buffer.from(content).toString("latin1")]));
const shown = (files) => textsOf(anonymisedTask(sourceOf({ "Cargo.toml": manifestOf("own"), ...files })).files);
const TRACE = /cve|rustsec|ghsa|25900|0003|43w2/i;

test("a fixed twin with tests named for the advisory looks like the twin without them", () => {
  const common = { "src/lib.rs": "pub fn f() {}", "tests/basic.rs": "#[test]\nfn works() {}" };
  const fixed = {
    "Cargo.toml": manifestOf("own", '[[test]]\nname = "rustsec_2021_0003"\nharness = true'),
    "tests/rustsec_2021_0003.rs": '#[test]\nfn cve_2021_25900() { include_bytes!("data/CVE-2021-25900.bin"); }',
    "tests/data/CVE-2021-25900.bin": "",
    "tests/overflow.rs": "use own::f;\n#[test]\nfn cve_2021_25900() { f() }",
    "examples/GHSA-43w2-9j62-hq99/main.rs": "fn main() {}",
  };
  expect(shown({ ...common, ...fixed })).toEqual(shown(common));
});

test.each([
  "#[test]\n#[should_panic]\nfn cve_2021_25900() { if true { f() } }",
  "// See RUSTSEC-2021-0003.\n#[test]\nfn overflow() {}",
  "#[tokio::test]\npub(crate) async fn overflow() {\n// CVE-2021-25900\n}",
  "#[cfg(test)]\nmod rustsec_2021_0003 {\nuse super::*;\n#[test]\nfn a() {}\n}",
])("a test among the code becomes empty lines: %j", (item) => {
  const around = (middle) => `//! A crate.\npub fn f() {}\nm!(\n${middle}\n);\n#[test]\nfn other() {}\n`;
  expect(shown({ "src/lib.rs": around(item) })["src/lib.rs"]).toBe(around(item.replace(/./g, "")));
});

test.each([
  "CVE-2021-25900",
  "cve_2021_25900",
  "CVE 2021-25900",
  "CVE:2021-25900",
  "CVE\u20112021\u201125900",
  "testCve202125900",
  "RustSec-2021-0003",
  "GHSA-43w2-9j62-hq99",
  "ghsa_43w2_9j62_hq99",
  "Ghsa43w29j62hq99",
])("%s is in no comment, string, data file or file name", (id) => {
  const files = shown({
    "src/lib.rs": `// ${id}\nconst S: &str = "${id}";`,
    "native/a.c": Buffer.concat([Buffer.from([0xe9]), Buffer.from(id.replaceAll("\u2011", "-"))]),
    [`data/${id}/a.txt`]: id,
  });
  expect(Object.keys(files)).toHaveLength(4);
  expect(JSON.stringify(files)).not.toMatch(TRACE);
});

const NAMED_EVERYWHERE = sourceOf(
  {
    "Cargo.toml": manifestOf(
      "own",
      `[features]\ndefault = ["fix-cve-2021-25900"]\nfix-cve-2021-25900 = []
      [[bin]]\nname = "rustsec-2021-0003"
      [dependencies]\ncve-2020-0003 = { path = "../../deps/cve-2020-0003" }`,
    ),
    "build.rs": 'fn main() { std::env::var("CARGO_FEATURE_FIX_CVE_2021_25900").unwrap(); }',
    "src/bin/rustsec-2021-0003.rs": "fn main() {}",
    "src/lib.rs": `#![deny(warnings)]
      #[cfg(feature = "fix-cve-2021-25900")] pub mod rustsec_2021_0003;
      #[path = "GHSA-43w2-9j62-hq99.rs"] mod other;
      pub use {other::CVE_2021_25900, rustsec_2021_0003::cve_2021_25900};
      pub const ID: &[u8; 14] = b"CVE-2021-25900";
      pub const ITEM_01: &str = include_str!("CVE-2021-25900.txt");
      #[cfg(test)] fn helper() {}
      #[test] fn test_cve_2021_25900() { helper() }`,
    "src/CVE-2021-25900.txt": "",
    "src/GHSA-43w2-9j62-hq99.rs": "pub const CVE_2021_25900: u8 = 1;",
    "src/rustsec_2021_0003.rs": "pub fn cve_2021_25900(_: cve_2020_0003::Cve202125900) {}",
    "tests/all.rs": "mod cve_2021_25900;\n#[test]\nfn a() { cve_2021_25900::set_up() }",
    "tests/cve_2021_25900/mod.rs": "pub fn set_up() {}",
  },
  {
    "samples/deps/cve-2020-0003/Cargo.toml": manifestOf("cve-2020-0003"),
    "samples/deps/cve-2020-0003/src/lib.rs": "pub struct Cve202125900;",
  },
);

test("a crate with ids in every kind of name shows none, and still builds", () => {
  const { files, dependencyFiles } = anonymisedTask(NAMED_EVERYWHERE);
  const texts = { ...textsOf(files, "workspace/"), ...textsOf(dependencyFiles, "deps/") };
  expect(JSON.stringify(texts)).not.toMatch(TRACE);
  const cwd = join(temporaryFolder(texts), "workspace");
  execFileSync("cargo", ["check", "--all-targets", "--offline", "--quiet"], { cwd });
});

test("an answer in the names that were shown maps onto the labelled path and signature", () => {
  const { files, originalNames } = anonymisedTask(NAMED_EVERYWHERE);
  const [path, text] = Object.entries(textsOf(files)).find(([, content]) => content.includes("(_: "));
  expect(JSON.parse(restoreNames(JSON.stringify({ [path]: [text] }), originalNames))).toEqual({
    "src/rustsec_2021_0003.rs": ["pub fn cve_2021_25900(_: cve_2020_0003::Cve202125900) {}"],
  });
});

test("a dependency is still downloaded by its real name", () => {
  const manifest = manifestOf(
    "own",
    '[dependencies]\na = { git = "https://example.org/a", branch = "CVE-2021-25900" }',
  );
  const files = shown({ "Cargo.toml": manifest, "src/lib.rs": "// CVE-2021-25900" });
  expect([files["Cargo.toml"], files["src/lib.rs"]]).toEqual([expect.stringContaining('"CVE-2021-25900"'), "// "]);
});
