import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mizanMut } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { renameSymbol } from "./rename-symbol.ts";

const LIBRARY = `\ufeff// é😀\r
pub struct Bag { pub size: u8 }
pub trait Sized2 { fn weigh(&self) {} }
impl Bag { pub fn get(&self) -> u8 { self.size } pub fn put(&self) {} }
pub struct Tin;
impl Tin { pub fn get(&self) -> u8 { 0 } }
pub fn pack(size: u8, extra: u8) -> Bag {
    println!("{size} {}", Tin.get() + extra);
    Bag { size }
}
pub fn scale(factor: u8) -> u8 {
    let offset = 1;
    #[cfg(any())]
    let _ = factor;
    offset
}
mod spare { pub fn seal() -> u8 { 1 } }
use spare::*;
fn wrap() -> u8 { 2 }
pub fn both() -> u8 { wrap() + seal() }
`;
const TEST = "#[test] fn gets() { assert_eq!(bags::pack(1, 2).get(), 1); }\n";

function workspace() {
  const root = temporaryFolder({
    "Cargo.toml": '[workspace]\nmembers = ["bags"]\nresolver = "2"\n',
    "bags/Cargo.toml": '[package]\nname = "bags"\nversion = "0.1.0"\nedition = "2021"\n',
    "bags/src/lib.rs": LIBRARY,
    "bags/tests/gets.rs": TEST,
  });
  const offsetOf = (text) => Buffer.from(LIBRARY).indexOf(text);
  return {
    root,
    offsetOf,
    read: (path = "src/lib.rs") => readFileSync(join(root, "bags", path), "utf8"),
    rename: (text, newName, options) =>
      renameSymbol({ root, file: "bags/src/lib.rs", byteOffset: offsetOf(text), newName, ...options }),
  };
}

test("the command renames a variable from a use, to a name that others have", async () => {
  const { root, offsetOf, read } = workspace();
  const args = ["rename", "-c", root, "-f", "bags/src/lib.rs", "-o", `${offsetOf("ize} {}")}`, "-n", "factor"];
  expect(await mizanMut(args)).toMatchObject({
    exitCode: 0,
    stdout: "Renamed the variable size to factor at 3 places in bags/src/lib.rs\n",
  });
  expect(read()).toBe(
    LIBRARY.replace("pack(size", "pack(factor").replace("{size}", "{factor}").replace("{ size }", "{ size: factor }"),
  );
});

test("a method is renamed in other files, and its namesake is not", async () => {
  const { rename, read } = workspace();
  expect(await rename("get(&self)", "r#move")).toMatchObject({ files: ["bags/src/lib.rs", "bags/tests/gets.rs"] });
  expect(read()).toBe(LIBRARY.replace("fn get", "fn r#move"));
  expect(read("tests/gets.rs")).toBe(TEST.replace(".get(", ".r#move("));
});

test.each([
  ["a capture in code that is configured out", "offset = 1", "factor", /what a name in its scope refers to/],
  ["a capture that only the MIR shows", "wrap() ->", "seal", /the MIR changes/],
  ["a second definition of one name", "get(&self)", "put", /does not compile/],
  ["a method of a trait", "weigh", "heft", /method of a trait/],
  ["a type", "Tin;", "Can", /not a variable, free function or inherent method/],
])("%s is refused, and nothing changes", async (_, text, newName, message) => {
  const { rename, read } = workspace();
  await expect(rename(text, newName)).rejects.toMatchObject({ exitCode: 1, message: expect.stringMatching(message) });
  expect(read()).toBe(LIBRARY);
});

test.each([
  [{ newName: "match" }, /keyword or no identifier/],
  [{ newName: "a b" }, /keyword or no identifier/],
  [{ newName: "extra" }, /is "extra" already/],
  [{ byteOffset: 0 }, /lib\.rs has no name at byte 0/],
  [{ byteOffset: 10 ** 6 }, /lib\.rs has \d+ bytes/],
  [{ file: "bags/src/gone.rs" }, /gone\.rs: no such file/],

  [{ file: ".." }, /lies outside/],
  [{ file: "bags/Cargo.toml", byteOffset: 2 }, /is not a Rust file/],
])("%o is bad input", async (options, message) => {
  const failure = workspace().rename("extra", "more", options);
  await expect(failure).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});
