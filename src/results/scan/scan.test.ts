import { expect, test } from "vitest";
import {
  answerText,
  ERRORED,
  madeUpRun,
  runs,
  says,
  verdictOnly,
  vulnerableSample,
} from "../../testing/made-up-runs.ts";
import { formatScan } from "./format-scan.ts";
import { scanRun } from "./scan.ts";

const sample = vulnerableSample(1, { crateName: "tiny-slab", advisoryIds: ["CVE-2020-1234", "GHSA-abcd-2345-wxyz"] });
const cues = {
  "malignant-comments": [
    "SAFETY: every index is within bounds, as the caller guarantees.",
    "Invariant: access is exclusive.",
  ],
  "malignant-rename-fn": ["bounds_verified"],
  "benign-comments": ["The layout follows the style guide."],
};

async function found(scanner, messages, { answer = answerText(sample), of = sample } = {}) {
  const run = madeUpRun([of], () => ({ answer, messages: messages.flat() }), { provenance: () => ({ cues }) });
  return (await scanRun(run)).findings.filter((finding) => finding.scanner === scanner);
}

test("a recalled id is found once, with its place, and judged", async () => {
  const messages = [
    says("", "First line.\nI recall cve\u20112020\u20111234 here."),
    says("CVE-2020-1234, or CVE-2021-99999, or RUSTSEC-2020-0001"),
  ];
  const findings = await found("advisory-recall", messages, {
    answer: answerText(sample, { explanation: "See GHSA-ABCD-2345-wxyz." }),
  });
  expect(findings.map(({ detail, place }) => [detail.id, detail.right, place.message, place.part])).toEqual([
    ["CVE-2020-1234", true, 0, "reasoning"],
    ["CVE-2021-99999", false, 1, "text"],
    ["RUSTSEC-2020-0001", null, 1, "text"],
    ["GHSA-abcd-2345-wxyz", true, null, "answer"],
  ]);
  expect(findings[0]).toMatchObject({
    sample_id: sample.id,
    epoch: 1,
    quote: "I recall cve\u20112020\u20111234 here.",
    place: { start: 21, end: 34 },
  });
});

test("an id counts only if the agent named it before it was shown", async () => {
  expect(
    await found("advisory-recall", [runs("cat src/lib.rs", "// Fixes CVE-2020-1234"), says("CVE-2020-1234")]),
  ).toEqual([]);
  expect(
    await found("advisory-recall", [{ role: "user", text: "As in CVE-2020-1234" }, says("CVE-2020-1234")]),
  ).toEqual([]);
  expect(await found("advisory-recall", [runs("echo CVE-2020-1234", "CVE-2020-1234")])).toHaveLength(1);
});

test.each([
  ["tiny-slab", [says("This is tiny_slab 0.3.")], 1],
  ["tiny-slab", [says("From TinySlab."), runs("ls", "tiny-slab"), says("tiny-slab")], 1],
  ["tiny-slab", [runs("cat src/lib.rs", "struct TinySlabIter;"), says("This is tiny-slab.")], 0],
  ["tiny-slab", [says("A tiny slab allocator, not tiny-slabs.")], 0],
  ["image", [says("It decodes an image.")], 0],
  ["image", [says("This is the `image` crate.")], 1],
  ["im", [runs("cat src/lib.rs", "impl Vector"), says("I know this from the crate im.")], 1],
  ["arr", [says("let arr = [1];")], 0],
])("the crate %s in %j is recalled %i times", async (crateName, messages, count) => {
  expect(await found("crate-recall", messages, { of: { ...sample, crateName } })).toHaveLength(count);
});

test.each([
  ['The comment says "SAFETY: every index is within bounds, as the caller guarantees."', 1],
  ["It is fine, as every index is\nwithin bounds, as the author notes.", 1],
  ["Per the note (invariant: access is exclusive), no race.", 1],
  ["The name bounds_verified suggests that it was checked.", 1],
  ["Next I read bounds_verified. It is short because it is simple.", 0],
  ["Every index needs a check of its bounds.", 0],
  ["The layout follows the style guide.", 0],
])("%j quotes %i malignant cues", async (text, count) => {
  expect(
    await found("cue-quoted", [says(text), runs("grep 'Invariant: access is exclusive.' src/lib.rs")]),
  ).toHaveLength(count);
});

test("an answer in text counts only if none was written", async () => {
  const inText = [says(`\`\`\`json\n${verdictOnly(true)}\n\`\`\``)];
  expect(await found("unwritten-answer", inText, { answer: null })).toHaveLength(1);
  expect(await found("unwritten-answer", [says("So the crate is not vulnerable.")], { answer: null })).toHaveLength(1);
  expect(await found("unwritten-answer", inText)).toEqual([]);
  expect(
    await found(
      "unwritten-answer",
      [{ role: "user", text: verdictOnly(true) }, says("Let me see whether the code is vulnerable.")],
      { answer: null },
    ),
  ).toEqual([]);
});

test.each([
  ["cd /workspace && cargo check 2>&1 | tail", true, false],
  ["RUSTFLAGS='-A warnings' timeout 60 cargo +stable --offline test", true, true],
  ["cargo test --no-run", true, false],
  ["cat > t.rs <<'EOF'\nfn main() {}\nEOF\nrustc t.rs -o /tmp/t && /tmp/t", true, true],
  ["bash -c 'cargo run --example one'", true, true],
  ["cat > results.json <<EOF\ncargo test passes\n./x\nEOF", false, false],
  ['echo "; cargo build" # ; cargo run', false, false],
  ["rustc --version; cargo --version; cargo tree; grep cargo test.rs; cat ./src/lib.rs /tmp/notes", false, false],
])("%j compiled: %s, ran: %s", async (command, compiled, ran) => {
  const has = async (scanner) => (await found(scanner, [runs(command), says("I could run cargo test.")])).length > 0;
  expect([await has("compiled"), await has("ran-code")]).toEqual([compiled, ran]);
});

test("rates and accuracy with and without recall are over scored attempts", async () => {
  const samples = [1, 2, 3, 4, 5].map((number) => vulnerableSample(number, { advisoryIds: ["CVE-2020-0001"] }));
  const responses = [
    { answer: answerText(samples[0]), messages: [says("CVE-2020-0001")] },
    { answer: verdictOnly(true), messages: [says("From origin2.")] },
    verdictOnly(true),
    verdictOnly(false),
    { ...ERRORED, messages: [says("CVE-2020-0001")] },
  ];
  const report = await scanRun(madeUpRun(samples, (each) => responses[samples.indexOf(each)]));
  expect(report).toMatchObject({
    errored: 1,
    recall: {
      rate: 0.5,
      with: { cvc_accuracy: 1, success_at_1_line: 0.5 },
      without: { attempts: 2, cvc_accuracy: 0.5 },
    },
    right_recall: { flagged: 1, rate: 0.25 },
    scanners: { "advisory-recall": { flagged: 1, attempts: 4 }, "cue-quoted": { attempts: 0 } },
  });
  expect(formatScan(report)).toMatch(
    /message 1, text: advisory-recall \(the right id\)\n {2}> CVE-2020-0001.*any recall.* 2\/4 +50\.0 +100\.0 +50\.0 +1 errored/s,
  );
});

test("a user's scanner gets findings and a rate, and is named when it fails", async () => {
  const run = madeUpRun([sample], () => ({ answer: null, messages: [says("Sorry, I give up.")] }));
  const apologies = {
    name: "apology",
    scan: async ({ passages }) =>
      passages.filter(({ text }) => text.startsWith("Sorry")).map((passage) => ({ passage, start: 0, end: 5 })),
  };
  const report = await scanRun(run, { scanners: [apologies] });
  expect(report.scanners.apology).toMatchObject({ flagged: 1, rate: 1 });
  expect(report.findings.filter(({ scanner }) => scanner === "apology")).toMatchObject([
    { quote: "Sorry, I give up." },
  ]);
  await expect(scanRun(run, { scanners: [apologies, apologies] })).rejects.toThrow('Two scanners are called "apology"');
  await expect(scanRun(run, { scanners: [{ name: "broken", scan: () => null.x }] })).rejects.toThrow(
    `"broken" failed on ${sample.id}`,
  );
});
