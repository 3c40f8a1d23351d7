import { expect, test } from "vitest";
import { datasetFolder, FIRST_BYTE } from "../../testing/datasets.ts";
import { auditDataset } from "./audit.ts";

const GUARDED = FIRST_BYTE.replace("unsafe { *bytes.get_unchecked(0) }", "bytes[0]");

async function messagesFor(vulnerable, fixed, files = {}) {
  const dataset = datasetFolder([
    { id: "v/a-file", files: { "src/lib.rs": `${vulnerable}\n${FIRST_BYTE}` } },
    { id: "v/b-file", fixed: true, files: { "src/lib.rs": `${fixed}\n${GUARDED}`, ...files } },
  ]);
  const { findings } = await auditDataset({ dataset, build: false });
  return findings.filter(({ rule }) => rule === "one-sided-text").map(({ message }) => message);
}

test.each([
  ["", "// Fix the out-of-bounds read", 'fixed twin has the comment "Fix the out-of-bounds read", in src/lib.rs:1'],
  ["", "/// This was undefined\n/// behaviour.", 'fixed twin has the comment "This was undefined behaviour."'],
  ["/* May overflow. */", "", "vulnerable twin has the comment"],
  ["", "#[test]\nfn empty_slice_regression() {}", 'fixed twin has the test "empty_slice_regression"'],
  ["", "struct DoubleFreeGuard;", 'fixed twin has the name "DoubleFreeGuard"'],
])("%j beside %j is a leak", async (vulnerable, fixed, message) => {
  expect(await messagesFor(vulnerable, fixed)).toEqual([expect.stringContaining(message)]);
});

test("the name of a test's file is a leak", async () => {
  expect(await messagesFor("", "", { "tests/oob.rs": "" })).toEqual([expect.stringContaining('"tests/oob.rs"')]);
});

test.each([
  ["// Out of bounds\n// is UB. Be quick.", "// Out of bounds is UB. Be slow."],
  ["", "// Reads the first byte of a pub fn's buffer."],
  ["", 'fn capacity_overflow() { panic!("out of bounds") }'],
])("%j beside %j is none", async (vulnerable, fixed) => {
  expect(await messagesFor(vulnerable, fixed)).toEqual([]);
});
