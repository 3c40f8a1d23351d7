import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { parseLockFile } from "./lock-file.ts";

const REGISTRY = "registry+https://github.com/rust-lang/crates.io-index";
const LOCK = `# Generated.
version = 4
package = [
  { name = "a", version = "0.1.0", dependencies = ["bits 1.3.2", "a 0.1.0 (${REGISTRY})"] },
  { name = "a", version = "0.1.0", source = "${REGISTRY}", checksum = "aa" },
  { name = "b", version = "0.1.0", dependencies = ["bits 2.0.0 (git+https://example.com/bits)"] },
  { name = "bits", version = "1.3.2", source = "${REGISTRY}", checksum = "bb", dependencies = ["leaf"] },
  { name = "bits", version = "2.0.0", source = "git+https://example.com/bits#abc" },
  { name = "bits", version = "2.0.0", source = "${REGISTRY}", checksum = "cc" },
  { name = "c", version = "0.1.0", dependencies = ["bits 2.0.0 (${REGISTRY})"] },
  { name = "leaf", version = "1.0.0", source = "${REGISTRY}", checksum = "dd" },
]`;
const narrowed = (...names) => parseLockFile(LOCK, "Cargo.lock").narrowTo(new Set(names));

test.each([
  ["a", [0, 1, 3, 7]],
  ["b", [2, 4]],
  ["c", [5, 6]],
])("%s keeps exactly the packages that it reaches, unchanged", (name, indexes) => {
  expect(parse(narrowed(name))).toEqual({ version: 4, package: indexes.map((index) => parse(LOCK).package[index]) });
});

test("a lock file that loses nothing keeps its bytes", () => {
  expect(narrowed("a", "b", "c")).toBe(LOCK);
});

test("a lock file with a merge conflict is refused", () => {
  expect(() => parseLockFile(`<<<<<<< HEAD\n${LOCK}`, "x/Cargo.lock")).toThrow(
    /x\/Cargo.lock is not a valid lock file/,
  );
});
