import { expect, test } from "vitest";
import { textOf } from "../../dataset/labels/crate-code.ts";
import { cargoToml } from "../../testing/datasets.ts";
import { entriesOf } from "./cargo.ts";
import { draftLabels } from "./draft-labels.ts";
import { filesOf, makeTwins } from "./twins.ts";

function twinsOf(affected, patched = affected) {
  const releaseOf = (files, version) => ({
    name: `shelf ${version}`,
    files: entriesOf({
      "Cargo.toml": cargoToml("shelf", "", version),
      "src/lib.rs": "",
      ...(files.trim ? { "src/lib.rs": files } : files),
    }),
  });
  return makeTwins(releaseOf(affected, "1.0.0"), releaseOf(patched, "1.0.1"), []);
}

const textsOf = (twin) => Object.fromEntries(filesOf(twin).map((file) => [file.path, textOf(file)]));

test("only the library, what it includes and the licences are kept; included prose is emptied", () => {
  const root = `#![doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"))]
const TABLE: &[u8] = include_bytes!("../tests/table.bin");
mod history;
`;
  const dropped =
    "NEWS src/CHANGELOG.md benches/a.rs examples/b.rs src/main.rs .cargo/config.toml Cargo.toml.orig deny.toml";
  const files = {
    "src/lib.rs": root,
    "src/history.rs": "",
    "tests/table.bin": "1",
    COPYING: "c",
    "LICENSES/MIT.txt": "m",
  };
  const published = {
    ...files,
    "README.md": "Now sound!",
    ...Object.fromEntries(dropped.split(" ").map((it) => [it, "x"])),
  };
  expect(textsOf(twinsOf(published).fixed)).toEqual({ ...files, "README.md": "", "Cargo.toml": expect.any(String) });
});

test("manifests that differ in version, age and dev-dependencies come out the same", () => {
  const old = cargoToml("shelf", 'license = "MIT/Zlib"\n[dependencies]\n[features]\nstd = []\n', "1.0.0");
  const newer = `license = "MIT OR Zlib"\nbuild = false\nrust-version = "1.80"\n[lib]\nname = "shelf"\npath = "src/lib.rs"
[features]\nstd = ["loom/std"]\n[dev-dependencies]\nloom = "1"\n[[test]]\nname = "regression"\n`;
  const { vulnerable, fixed } = twinsOf({ "Cargo.toml": old }, { "Cargo.toml": cargoToml("shelf", newer, "1.0.1") });
  expect(textsOf(fixed)).toEqual(textsOf(vulnerable));
  expect(textsOf(fixed)["Cargo.toml"]).not.toMatch(/1\.0\./);
});

test("`links`, which may hold the version, stays only in a package that the sample depends on", () => {
  const release = {
    name: "shelf",
    files: entriesOf({ "Cargo.toml": cargoToml("shelf", 'links = "shelf7"'), "src/lib.rs": "" }),
  };
  const manifestOf = (isSibling) => textsOf(makeTwins(release, release, [], { isSibling }).fixed)["Cargo.toml"];
  expect([false, true].map((isSibling) => manifestOf(isSibling).includes("shelf7"))).toEqual([false, true]);
});

test("test code goes without a trace, wherever it is", () => {
  const kept = "#[cfg(any(test, unix))]\nfn shared() {}\n\n#[cfg(not(test))]\nfn real() {}\n";
  const tests = `\n#[cfg(test)]\nuse std::{fmt, io};\n\n/// Regression.\n#[test]\n#[should_panic]\nfn overflow() {}

#[cfg(all(test, unix))]\npub(crate) mod checks;\n`;
  const { fixed } = twinsOf({
    "src/lib.rs": `mod inner;\n${kept}${tests}`,
    "src/checks.rs": "mod deeper;",
    "src/checks/deeper.rs": "",
    "src/inner.rs": "#![cfg(test)]\nfn helper() {}\n",
  });
  expect(Object.fromEntries(fixed.sources)).toEqual({
    "src/lib.rs": `mod inner;\n${kept}`,
    "src/inner.rs": "#![cfg(test)]\n",
  });
});

test("the fixed twin loses the comments that came with the fix, and both lose what dates them", () => {
  const old = "/// Reads a byte,\n/// quickly.\npub fn read() {} // unchecked\n";
  const newer = `// Copyright 2026
#![doc(html_root_url = "shelf/1.0.1")]
#![deny(missing_docs)]
/// Reads a byte, quickly.
///
/// \`\`\`compile_fail
/// let a = 1;
///
/// read(a);
/// \`\`\`
#[deprecated(since = "1.0.1", note = "was unsound")]
pub fn read() { /* No double free now. */ panic!("rustsec-2099-0001"); } // unchecked
`;
  const { vulnerable, fixed } = twinsOf(`// Mends CVE-2019-1000.\n\n${old}`, newer);
  expect(vulnerable.sources.get("src/lib.rs")).toBe(`\n${old}`);
  expect(fixed.sources.get("src/lib.rs")).toBe(
    '// Copyright 2026\n/// Reads a byte, quickly.\npub fn read() { panic!(""); } // unchecked\n',
  );
});

test("a comment that the fix took away goes too, whatever its words, and so does a notice that tells", () => {
  const code = "/// Stores a value.\npub fn store() {}\n";
  const { vulnerable, fixed } = twinsOf(
    `/// We trust the caller to name the right type.\n///\n${code}`,
    `// Copyright 2026, for the fix of the double free.\n${code}`,
  );
  expect([vulnerable, fixed].map(({ sources }) => sources.get("src/lib.rs"))).toEqual([code, code]);
});

const SOURCE = `impl Reader {
    pub fn get(&self) -> u8 {
        let at = self.at;
        fetch(at)
    }
}
impl Writer {
    pub fn get(&self) -> u8 {
        let at = self.at;
        fetch(at)
    }
}
fn fetch(at: usize) -> u8 {
    TABLE[at]
}
unsafe impl<T> Send for Slot<T> {}
fn unrelated() -> u8 { 1 }
`;
const linesAfter = (change, paths = []) =>
  draftLabels(twinsOf(SOURCE, change(SOURCE)), paths, "them").lines["src/lib.rs"];

test.each([
  ["a changed line", (text) => text.replace("TABLE[at]", "TABLE[at % 8]"), [], [14]],
  ["the line after an added check", (text) => text.replace("fetch(at)", "check(at);\nfetch(at)"), [], [4]],
  ["one of two functions with the same text", (text) => text.replace(/(Writer.*?)self.at/s, "$1self.end"), [], [9]],
  ["an impl that gains a bound", (text) => text.replace("impl<T>", "impl<T: Send>"), [], [16]],
  ["a function that is gone", (text) => text.replace(/fn unrelated.*/, ""), [], [17]],
  ["only the named method", (text) => text.replaceAll("self.at", "self.end"), ["shelf::Writer::get"], [9]],
  [
    "what the named method calls",
    (text) => text.replace("[at]", "[0]").replace("{ 1 }", "{ 2 }"),
    ["Reader::get"],
    [14],
  ],
])("the draft labels %s", (_, change, paths, lines) => {
  expect(linesAfter(change, paths)).toEqual(lines);
});

test("a new layout is no difference", () => {
  expect(() => linesAfter((text) => text.replaceAll("\n", " "))).toThrow("nothing to label");
});
