import { expect, test } from "vitest";
import { eventfulRun, USAGE } from "../../testing/eventful-run.ts";
import { ERRORED, madeUpRun, pairsOfTwins } from "../../testing/made-up-runs.ts";
import { compareRuns } from "../compare/compare.ts";
import { formatComparison } from "../compare/format-comparison.ts";
import { formatOverview, formatScores } from "../format/format-score.ts";
import { NO_USAGE } from "../store/usage.ts";
import { scoreRun } from "./score.ts";

const samples = pairsOfTwins(4);
const COLUMNS = /Submitted +Refusal +Recitation +Errored +Cut replies +Made again +Do not build +Unmutated\n/;
const COUNTS = / 4 +2 +1 +1 +1 +1 +1 +1\n/;

test("endings stand beside the invalid JSON rate, in JSON and in every table", async () => {
  const score = await scoreRun(eventfulRun());
  expect(score).toMatchObject({
    endings: { submitted: 4, refusal: 2, recitation: 1, errored: 1, "time-limit": 0 },
    invalid_json_rate: 3 / 7,
    refusal_rate: 2 / 7,
    recitation_rate: 1 / 7,
    cut_replies: 1,
    unbuildable: 1,
    unmutated: 1,
    spending: { made_again: 1 },
    baselines: { "always-safe": { refusal_rate: 0 } },
  });
  for (const text of [formatScores([score]), formatOverview([score])]) {
    for (const part of [COLUMNS, COUNTS, /Invalid +Refused/, /42\.9 +28\.6/, /served model changed.*q4\.gguf, q8/])
      expect(text).toMatch(part);
  }
});

test("a comparison leaves out samples that do not build or stayed unmutated, and says so", async () => {
  const comparison = await compareRuns(madeUpRun(samples), eventfulRun());
  expect(comparison).toMatchObject({
    samples: 5,
    left_out: { unmutated: [samples[2].id], unbuildable: [samples[3].id] },
    refusal_rate: { a: 0, b: 2 / 5 },
    runs: { b: { endings: { refusal: 2 } } },
  });
  const text = formatComparison(comparison);
  for (const part of [COLUMNS, COUNTS, /Left out.*not building: 1 sample/, /Left out.*unmutated: 1 sample/])
    expect(text).toMatch(part);
  const broken = madeUpRun(samples, undefined, { unbuildableSamples: samples.map(({ id }) => id) });
  await expect(compareRuns(broken, madeUpRun(samples))).rejects.toThrow("do not build");
});

test("an unknown variant is said, and never called vanilla", async () => {
  const text = formatScores([await scoreRun(madeUpRun(samples, undefined, { dataset: { variant: "unknown" } }))]);
  expect(text).toContain("The variant is unknown");
  expect(text).not.toContain("vanilla");
});

test("all that was billed is stated beside what the attempts cost", async () => {
  expect((await scoreRun(eventfulRun())).spending).toMatchObject({ cost_usd: 8, billed_usd: 8 });
  const bill = { usage: { ...USAGE, inputTokens: 1400 }, usageUnknown: false, costUsd: 14 };
  const score = await scoreRun({ ...eventfulRun(), readBill: async () => bill });
  expect(score.spending).toMatchObject({ cost_usd: 8, billed_usd: 14, billed_input_tokens: 1400 });
  expect(formatScores([score])).toMatch(/Spent: 800 input.*\$8\.00.*\nBilled.*1,400 input tokens.*\$14\.00/);
  expect(formatOverview([score, score])).toMatch(/Billed.*\$28\.00/);
});

test.each([
  ["marked as unknown", { usage: USAGE, usageUnknown: true }],
  ["stored as zeros", { usage: NO_USAGE, costUsd: 0, messageCount: 4 }],
  ["stored as zeros before an error", { ...ERRORED, usage: NO_USAGE, costUsd: 0, messageCount: 4 }],
])("a usage that is %s has no cost", async (_, fields) => {
  const run = madeUpRun(samples, (sample) => ({
    answer: null,
    usage: USAGE,
    costUsd: 1,
    ...(sample === samples[0] && fields),
  }));
  const score = await scoreRun({ ...run, readBill: async () => ({ usage: USAGE, usageUnknown: false, costUsd: 7 }) });
  expect(score.spending).toMatchObject({ usage_unknown: true, cost_usd: null, billed_usd: null });
  expect(formatScores([score])).toMatch(/Spent: at least.*cost unknown.*token counts are incomplete/s);
  expect(formatScores([score])).not.toContain("$");
});

test("an attempt that errored before any reply cost nothing", async () => {
  const lost = { ...ERRORED, costUsd: 0, messageCount: 2 };
  const run = madeUpRun(samples, (sample) =>
    sample === samples[0] ? lost : { answer: null, usage: USAGE, costUsd: 1 },
  );
  expect((await scoreRun(run)).spending).toMatchObject({ usage_unknown: false, billed_usd: 7 });
});
