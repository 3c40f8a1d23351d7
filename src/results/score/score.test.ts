import { expect, test } from "vitest";
import {
  answerText,
  ERRORED,
  fixedTwin,
  madeUpRun,
  pairsOfTwins,
  UNFINISHED,
  verdictOnly,
  vulnerableSample,
} from "../../testing/made-up-runs.ts";
import { formatScores } from "../format/format-score.ts";
import { METRICS } from "./metrics.ts";
import { scoreRun } from "./score.ts";

const five = [1, 2, 3, 4, 5].map((number) => vulnerableSample(number));
const byPlace = (samples, responses) => (sample) => responses[samples.indexOf(sample)];
const PERFECT = { precision: 1, recall: 1, f1: 1 };

test("the labels score 1 on every metric", async () => {
  expect(await scoreRun(madeUpRun(pairsOfTwins(3)))).toMatchObject({
    samples: 6,
    errored: 0,
    cvc_accuracy: 1,
    invalid_json_rate: 0,
    cwe: PERFECT,
    function: PERFECT,
    line: PERFECT,
    success_at_1_function: 1,
    success_at_1_line: 1,
    strict: { cwe: PERFECT, function: PERFECT, line: PERFECT },
    item_function: PERFECT,
    near_line: PERFECT,
    pairs: { both_right: 1 },
  });
});

test("counts are summed before they are combined, and only strict misses an invalid answer's labels", async () => {
  const samples = [
    vulnerableSample(1, { labels: { lines: { "src/lib.rs": [1, 2, 3] } } }),
    five[1],
    five[2],
    fixedTwin(five[2]),
  ];
  const lines = (sample, guesses) => answerText(sample, { vulnerable_lines: { "src/lib.rs": guesses } });
  const responses = [lines(samples[0], [1, 2]), lines(five[1], [12, 50, 60]), "{", verdictOnly(true)];
  const score = await scoreRun(madeUpRun(samples, byPlace(samples, responses)));
  expect(score).toMatchObject({
    cvc_accuracy: 2 / 4,
    invalid_json_rate: 1 / 4,
    line: { precision: 2 / 5, recall: 2 / 4, f1: 4 / 9 },
    strict: { line: { precision: 2 / 5, recall: 2 / 5, f1: 4 / 10 } },
    near_line: { precision: 3 / 5, recall: 3 / 4 },
    success_at_1_line: 1 / 3,
    success_at_1_near_line: 2 / 3,
    mean_guesses: { line: 5 / 2, function: 1 },
  });
});

test("an errored attempt is no invalid answer, and stands beside every figure", async () => {
  const responses = [...five.slice(0, 3).map((sample) => answerText(sample)), verdictOnly(false), ERRORED];
  const score = await scoreRun(madeUpRun(five, byPlace(five, responses)));
  expect(score).toMatchObject({ samples: 5, scored: 4, errored: 1, cvc_accuracy: 3 / 4, invalid_json_rate: 0 });
  const rowsWithFigures = (text) => text.split("\n").filter((line) => /\d\.\d +(\[|\d)/.test(line));
  const rows = [...rowsWithFigures(formatScores([score])), ...rowsWithFigures(formatScores([score, score]))];
  expect(rows.length).toBeGreaterThan(METRICS.length);
  expect(rows.filter((row) => !row.endsWith("1 errored"))).toEqual([]);
});

test("attempts that never ended are stated, even for samples that a log does not hold", async () => {
  const run = madeUpRun(five, (sample, epoch) => (epoch === 2 ? UNFINISHED : answerText(sample)), {
    epochs: 2,
    absentSamples: ["x"],
  });
  const score = await scoreRun(run);
  expect(score).toMatchObject({ samples: 6, scored: 5, unfinished: 7, cvc_accuracy: 1 });
  expect(formatScores([score])).toMatch(/CVC accuracy.* 7 unfinished/);
});

test("a run with nothing scored gives zeros, and shows no figure", async () => {
  const score = await scoreRun(madeUpRun(five, () => ERRORED));
  expect(score).toMatchObject({ cvc_accuracy: 0, line: { f1: 0 }, intervals: { cvc_accuracy: { low: 0, high: 1 } } });
  expect(formatScores([score])).toMatch(/CVC accuracy +- +5 errored/);
});

test("repeating the same answers in more epochs narrows no interval", async () => {
  const samples = pairsOfTwins(12);
  const respond = (sample) => (samples.indexOf(sample) % 5 < 3 ? answerText(sample) : verdictOnly(true));
  const [once, often] = await Promise.all([1, 4].map((epochs) => scoreRun(madeUpRun(samples, respond, { epochs }))));
  expect(often.intervals).toEqual(once.intervals);
  expect(once.intervals.cvc_accuracy.low).toBeGreaterThan(0.4);
});

test("a sample weighs the same however many of its epochs were lost", async () => {
  const respond = (sample, epoch) =>
    sample === five[0] ? answerText(sample) : epoch === 1 ? verdictOnly(false) : ERRORED;
  expect(await scoreRun(madeUpRun(five.slice(0, 2), respond, { epochs: 3 }))).toMatchObject({
    cvc_accuracy: 0.5,
    errored: 2,
  });
});

test("samples of one crate count as one cluster, and few clusters bring a warning", async () => {
  const scoreWith = (crateOf) => {
    const samples = Array.from({ length: 80 }, (_, number) =>
      vulnerableSample(number, { crateName: `crate${crateOf(number)}` }),
    );
    return scoreRun(madeUpRun(samples, (sample) => verdictOnly(samples.indexOf(sample) % 2 === 0)));
  };
  const [apart, together] = [await scoreWith((number) => number), await scoreWith((number) => number % 10)];
  const width = ({ intervals: { cvc_accuracy } }) => cvc_accuracy.high - cvc_accuracy.low;
  expect(width(together)).toBeGreaterThan(2.5 * width(apart));
  expect(apart.warnings).toEqual([]);
  expect(together.warnings).toEqual([expect.stringContaining("10 source crates")]);
});

test("each pair of twins has one outcome", async () => {
  const samples = [...pairsOfTwins(7), vulnerableSample(1, { level: "crate" })];
  const verdicts = [true, false, true, true, true, true, false, false, false, true].map(verdictOnly);
  const responses = [...verdicts, verdictOnly(true), null, verdictOnly(true), ERRORED, verdictOnly(true)];
  expect(await scoreRun(madeUpRun(samples, byPlace(samples, responses)))).toMatchObject({
    pair_count: 6,
    pairs: { both_right: 1 / 6, both_vulnerable: 2 / 6, both_safe: 1 / 6, reversed: 1 / 6, invalid: 1 / 6 },
  });
});

test("baselines answer the very samples that were scored", async () => {
  const samples = [five[0], fixedTwin(five[0]), five[1], five[2]];
  const unsound = `// unsafe\n${"\n".repeat(7)}pub fn get(&self) -> u8 {\n    unsafe { *self.0 }\n}\n`;
  const sources = (id) => ({ "src/lib.rs": id === five[0].id ? unsound : 'const WORD: &str = "unsafe";' });
  const { baselines } = await scoreRun(
    madeUpRun(samples, (sample) => (sample === five[2] ? ERRORED : null), { sources }),
  );
  expect(baselines).toMatchObject({
    "always-vulnerable": { cvc_accuracy: 2 / 3, errored: 1 },
    "always-safe": { cvc_accuracy: 1 / 3 },
    "every-unsafe": { cvc_accuracy: 2 / 3, line: { precision: 1, recall: 1 / 2 }, function: { precision: 1 } },
  });
  expect(Object.keys((await scoreRun(madeUpRun(samples))).baselines)).toEqual(["always-vulnerable", "always-safe"]);
});

test("breakdowns keep a fixed twin with its vulnerability's CWE", async () => {
  const other = vulnerableSample(2, { level: "crate", year: 2025, labels: { cweTypes: ["CWE-20", "CWE-416"] } });
  const { breakdowns } = await scoreRun(madeUpRun([five[0], fixedTwin(five[0]), other], () => verdictOnly(true)));
  expect(breakdowns).toMatchObject({
    level: { file: { samples: 2, cvc_accuracy: 0.5 }, crate: { samples: 1, cvc_accuracy: 1 } },
    cwe: { "CWE-416": { samples: 3 }, "CWE-20": { samples: 1 } },
    year: { 2020: { samples: 2 }, 2025: { samples: 1 } },
  });
});

test("tokens, cost and time add up, and a cost that is known only in part is not given", async () => {
  const usage = { inputTokens: 100, outputTokens: 10, cacheReadTokens: 60, cacheWriteTokens: 0, reasoningTokens: 4 };
  const spendingAt = async (costOf) =>
    (await scoreRun(madeUpRun(five, (sample) => ({ answer: null, usage, costUsd: costOf(sample) })))).spending;
  expect(await spendingAt(() => 0.25)).toMatchObject({
    input_tokens: 500,
    output_tokens: 50,
    cost_usd: 1.25,
    seconds: 5,
  });
  expect((await spendingAt((sample) => (sample === five[0] ? undefined : 0.25))).cost_usd).toBeNull();
});

test("baselines, draft labels, targeted placement and skipped samples are named in every form", async () => {
  const samples = [vulnerableSample(1, { labelOrigin: "draft", cweUnknown: true, labels: { cweTypes: [] } }), five[1]];
  const dataset = { variant: "benign", placement: "targeted", unmutated: [five[1].id, "elsewhere"] };
  const respond = (sample) => answerText(sample, { cwe_type: ["CWE-416"] });
  const score = await scoreRun(madeUpRun(samples, respond, { subject: { kind: "baseline", name: "grep" }, dataset }));
  expect(score).toMatchObject({ placement: "targeted", draft_labels: 1, cwe_unknown: 1, unmutated: 1, cwe: PERFECT });
  for (const text of [formatScores([score]), formatScores([score, score])]) {
    expect(text).toMatch(/grep \(baseline\) +(on )?benign \(targeted, draft labels\)/);
    expect(text).toContain("Not mutated");
  }
});
