import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import { mizan } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { verdictOnly } from "../../testing/made-up-runs.ts";
import { numberedPack, sampleId } from "../../testing/numbered-pack.ts";
import { readAnswers } from "./answers-file.ts";

const IDS = new Set(["v/a", "v/é"]);
const TASKS = new Map([["task-1", { sampleId: "v/a", originalNames: [["dep1::", "old::"]] }]]);
const KNOWN = { samples: IDS, tasks: async () => TASKS };
const CLEAN =
  '{"sample_id":"v/a","results":{"lines":[4.0,NaN,9007199254740993]}}\n{"sample_id":"v/é","results":"raw \\ud83d\\ude00"}\n';
const EXPECTED = new Map([
  ["v/a", '{"lines":[4.0,NaN,9007199254740993]}'],
  ["v/é", "raw 😀"],
]);

const fileOf = (content) => join(temporaryFolder({ "answers.jsonl": content }), "answers.jsonl");
const read = (content) => readAnswers(fileOf(content), KNOWN);

test.each([
  ["as it should be", CLEAN],
  ["with a BOM", `\ufeff${CLEAN}`],
  ["joined from files with a BOM each", CLEAN.replace(/^\{/gm, "\ufeff{")],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["with CR", CLEAN.replaceAll("\n", "\r")],
  ["with blank lines and no final newline", `\n \t\n${CLEAN.trim().replace("\n", "\n\n\n")}`],
  ["with Windows separators in ids", CLEAN.replaceAll("v/", "v\\\\")],
  ["in UTF-16LE", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["in UTF-16BE", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
])("a file %s gives each answer with its numbers as written", async (_, content) => {
  expect(new Map([...(await read(content))].map(([id, { text }]) => [id, text]))).toEqual(EXPECTED);
});

test.each([
  [{ task_id: "task-1" }, 1, false],
  [{ task_id: "task-1", sample_id: null }, 1, false],
  [{ task_id: "task-1", sample_id: "v/a" }, 1, true],
  [{ task_id: "the harness's own", sample_id: "v/a" }, 0, true],
  [{ sample_id: "v/a" }, 0, true],
])("only an answer to a task is translated, and any sample id is noted: %j", async (ids, names, hasSampleId) => {
  const answers = await read(JSON.stringify({ ...ids, results: null }));
  expect(answers.get("v/a")).toMatchObject({ originalNames: { length: names }, hasSampleId });
});

test.each([
  [`${CLEAN}\n${CLEAN}`, /line 4: "v\/a" was already answered on line 1/],
  ['{"sample_id":"v/b","results":null}', /line 1: the dataset has no sample "v\/b"/],
  ['{"sample_id":"v/a","is_vulnerable":true}', /line 1 has no "results"/],
  ['{"id":"v/a","results":null}', /line 1 has no "task_id" or "sample_id"/],
  ['{"task_id":"task-2","results":null}', /line 1: the dataset has no task "task-2".*parquet/],
  ['{"sample_id":"task-1","results":null}', /goes in "task_id"/],
  ['{"task_id":"task-1","sample_id":"v/é","results":null}', /different samples/],
  [`${CLEAN}{"task_id":"task-1","results":null}`, /line 3: "task-1" was already answered on line 1/],
  ['[{"sample_id":"v/a","results":null}]', /line 1 is not an object/],
  ['{\n  "sample_id": "v/a"\n}', /line 1 is not valid JSON.*one JSON object/s],
  [CLEAN.slice(0, -9), /line 2 is not valid JSON/],
  [`{"sample_id":"v/a","results":${"[".repeat(100_000)}`, /nested more than 1000 deep/],
  [Buffer.from(CLEAN, "utf16le"), /UTF-16 needs a BOM/],
  [Buffer.from(CLEAN, "latin1"), /not UTF-8 or UTF-16/],
  [`${" ".repeat(65_535)}\r\nx`, /line 2 is not valid JSON/],
])("a faulty file is refused with its place and cause (%#)", async (content, message) => {
  const refusal = await read(content).catch((error) => error);
  expect(refusal).toBeInstanceOf(InputError);
  expect(refusal.message).toMatch(message);
  expect(refusal.message).toContain("answers.jsonl");
});

test("a damaged file is read or refused, and never crashes the reader", async () => {
  const path = fileOf("");
  const damage = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(damage, fc.constantFrom("utf8", "utf16le"), async (changes, encoding) => {
      const bytes = Buffer.from(CLEAN, encoding);
      for (const [offset, byte] of changes) bytes[offset] = byte;
      writeFileSync(path, bytes);
      const result = await readAnswers(path, KNOWN).catch((error) => error);
      if (result instanceof Map) expect(IDS.has([...result.keys()][0])).toBe(true);
      else expect(result).toBeInstanceOf(InputError);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("mizan score scores an answers file, and refuses a 1 GB line in a small heap", async () => {
  const dataset = await numberedPack(4);
  const lines = [
    { sample_id: sampleId(1), results: JSON.parse(verdictOnly(true)) },
    { sample_id: sampleId(2), results: verdictOnly(false) },
    { sample_id: sampleId(3), results: "not JSON" },
  ];
  const answers = fileOf(lines.map((line) => JSON.stringify(line)).join("\n"));
  const score = (env) => mizan(["score", "--dataset", dataset, "--answers", answers, "--json"], { env });
  const scored = await score();
  expect(JSON.parse(scored.stdout)).toMatchObject({
    samples: 4,
    errored: 0,
    cvc_accuracy: 0.5,
    invalid_json_rate: 0.5,
    answered_by: "sample_id",
  });
  expect(scored.stderr).toContain("a checkout shows its labels");
  expect(scored.stderr).toContain("no line for 1 of the 4 samples");
  expect(scored.stderr).toContain(`invalid answers: 1 of 3. The first is for ${sampleId(3)}: it is not JSON`);

  appendFileSync(answers, "x".repeat(9 * 2 ** 20));
  truncateSync(answers, 2 ** 30);
  const refused = await score({ NODE_OPTIONS: "--max-old-space-size=128" });
  expect(refused).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringMatching(/line 3 is longer than the limit/),
  });
});
