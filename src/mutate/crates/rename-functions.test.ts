import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { runProgram } from "../../base/process.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { mutateCrates } from "./mutate-crates.ts";

const MANIFEST = '[package]\nname = "small"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n';

function sourcesOf(root) {
  const files = readdirSync(root, { recursive: true }).filter((path) => path.endsWith(".rs"));
  return files.map((path) => readFileSync(join(root, path), "utf8")).join("");
}

test("a function is renamed in every target and doctest, or left alone with the reason", async () => {
  const root = temporaryFolder();
  cpSync(packagePath("testdata/rename-world"), root, { recursive: true });
  const kept = sourcesOf(root).match(/\bstay_\w+/g);

  const { crates } = await mutateCrates({ root, mutations: ["benign-rename-fn"] });

  const after = sourcesOf(root);
  expect(after.match(/\bstay_\w+/g)).toEqual(kept);
  // What is left is a doctest's variable, and a field.
  expect(after.match(/\bgo_\w+/g)).toEqual(["go_free", "go_free", "go_tick", "go_tick"]);
  expect(after).not.toContain("fn len");
  expect(crates[0].steps[0]).toMatchObject({ applied: 11, dropped: [] });
  expect(crates[0].steps[0].left_alone).toEqual({
    "a doctest in an included file may use it": 1,
    "a doctest that could not be checked may use it": 2,
    "a macro rule that is never expanded may use it": 1,
    "an import is given the same name": 1,
    "code that no check covers may use it": 1,
    "it is a method of a trait": 2,
    "it is an entry point": 2,
    "its name is a symbol for the linker": 1,
    "no check covers it": 1,
    "stringify_call! makes text of its name": 1,
    "tests keep their names": 2,
  });
  const { stdout, stderr } = await runProgram("cargo", ["test", "--offline"], { cwd: root });
  expect(stdout.match(/ok\. \d+ passed/g), stdout + stderr).toEqual(["ok. 1 passed", "ok. 1 passed", "ok. 6 passed"]);
});

test("a rename that compiles and reads another item is dropped for its MIR, and the others stay", async () => {
  // An inner glob import hides a variable, which no reading of one file can know.
  const source = `mod other { pub fn step() -> u8 { 1 } }
pub fn sum() -> u8 { let step = || 2; let first = step(); { use other::*; first + step() } }`;
  const root = temporaryFolder({ "Cargo.toml": MANIFEST, "src/lib.rs": source });
  const { crates } = await mutateCrates({ root, mutations: ["malignant-rename-var"] });
  expect(crates[0].steps[0]).toMatchObject({
    applied: 1,
    dropped: [{ reason: expect.stringContaining("MIR"), count: 1 }],
  });
  expect(sourcesOf(root)).toContain("let step =");
});
