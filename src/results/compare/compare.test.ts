import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { findItems, headerOf } from "../../dataset/labels/items.ts";
import { prepareDataset } from "../../dataset/parquet/prepare-dataset.ts";
import { mutateCheckout } from "../../mutate/checkout/mutate-checkout.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import {
  answerText,
  ERRORED,
  madeUpRun,
  pairsOfTwins,
  verdictOnly,
  vulnerableSample,
} from "../../testing/made-up-runs.ts";
import { figureAt, METRICS } from "../score/metrics.ts";
import { scoreRun } from "../score/score.ts";
import { compareRuns } from "./compare.ts";
import { formatComparison } from "./format-comparison.ts";

const moved = (comparison) =>
  METRICS.filter((metric) => figureAt(comparison, metric).difference !== 0).map(({ key }) => key);
const OTHER = { subject: { kind: "model", name: "scripted/two" } };

test("differences are B minus A, paired, with the verdicts that flipped", async () => {
  const samples = pairsOfTwins(20);
  const a = madeUpRun(samples, (sample) => (samples.indexOf(sample) < 24 ? verdictOnly(true) : answerText(sample)));
  const comparison = await compareRuns(a, madeUpRun(samples, undefined, OTHER));
  expect(comparison).toMatchObject({ samples: 40, comparable: true, basis: "as-scored", warnings: [] });
  expect(comparison.cvc_accuracy).toMatchObject({ a: 0.7, b: 1, difference: expect.closeTo(0.3) });
  expect(comparison.cvc_accuracy.low).toBeGreaterThan(0.15);
  expect(comparison.cvc_accuracy.p).toBeLessThan(0.01);
  expect(comparison.strict.line.recall.difference).toBeCloseTo(0.6);
  expect(comparison.flipped).toHaveLength(12);
  expect(comparison.flipped[0]).toEqual({ sample_id: samples[1].id, truth: "safe", a: "vulnerable", b: "safe" });
  expect(formatComparison(comparison)).toMatch(
    /CVC accuracy +70\.0 +100\.0 +\+30\.0.*sample-11-file +safe +vulnerable +safe +now right/s,
  );
  expect((await compareRuns(a, a)).cvc_accuracy).toMatchObject({ difference: 0, low: 0, high: 0, p: 1 });
});

test("a sample that errored in one run leaves both, and is stated", async () => {
  const samples = pairsOfTwins(2);
  const a = madeUpRun(samples, (sample) => (sample === samples[0] ? verdictOnly(false) : answerText(sample)));
  const comparison = await compareRuns(
    a,
    madeUpRun(samples, (sample) => (sample === samples[0] ? ERRORED : answerText(sample))),
  );
  expect(comparison).toMatchObject({ samples: 3, errored: 1, flipped: [] });
  expect(moved(comparison)).toEqual([]);
  expect(formatComparison(comparison)).toMatch(/CVC accuracy.*1 errored/);
});

test("runs with nothing in common are refused, even if their ids agree", async () => {
  const [one, two] = [vulnerableSample(1), vulnerableSample(2)];
  const withCode = (code) =>
    madeUpRun([one], undefined, { dataset: { digest: code }, sources: () => ({ "src/lib.rs": code }) });
  await expect(compareRuns(madeUpRun([one]), madeUpRun([two]))).rejects.toThrow(
    "not comparable: they have no sample in common",
  );
  await expect(compareRuns(madeUpRun([one]), madeUpRun([{ ...two, id: one.id }]))).rejects.toThrow(
    "differ in their code or labels",
  );
  await expect(compareRuns(withCode("fn a() {}"), withCode("fn b() {}"))).rejects.toThrow(
    "differ in their code or labels",
  );
});

test("other samples, other labels and another set-up are all said", async () => {
  const samples = [1, 2, 3].map((number) => vulnerableSample(number));
  const relabelled = vulnerableSample(2, { labels: { lines: { "src/lib.rs": [11] } } });
  const b = madeUpRun([samples[0], relabelled], undefined, {
    dataset: { digest: "other" },
    prompt: "Be brief.",
    settings: { messageLimit: 5 },
  });
  const { comparable, samples: paired, warnings } = await compareRuns(madeUpRun(samples), b);
  expect([comparable, paired]).toEqual([false, 1]);
  expect(warnings.join("\n")).toMatch(
    /1 sample only in A.*labels differ.*sample-02.*prompts differ.*messageLimit \(unset and 5\)/s,
  );
});

test("another compiler or sandbox is said", async () => {
  const on = (environment) => madeUpRun([vulnerableSample(1)], undefined, { environment });
  const { warnings } = await compareRuns(on({ rustc: "1.95", sandbox: "a" }), on({ rustc: "1.99", sandbox: "b" }));
  expect(warnings.join()).toMatch(/compilers differ \(1.95 and 1.99\).*sandboxes differ/);
  expect((await compareRuns(on({ rustc: "1.95" }), on({}))).warnings.join()).not.toContain("compilers");
});

test("an equal digest does not vouch for other labels", async () => {
  const relabelled = vulnerableSample(1, { labels: { lines: { "src/lib.rs": [11] } } });
  await expect(compareRuns(madeUpRun([vulnerableSample(1)]), madeUpRun([relabelled]))).rejects.toThrow(
    "differ in their code or labels",
  );
});

test("lines that cannot be traced are not passed off as comparable", async () => {
  const shifted = vulnerableSample(1, { labels: { lines: { "src/lib.rs": [20] } } });
  const imported = madeUpRun([shifted], undefined, { ...OTHER, dataset: { variant: "benign" } });
  const comparison = await compareRuns(madeUpRun([vulnerableSample(1)]), imported);
  expect(comparison).toMatchObject({ comparable: false, samples: 1, line: { f1: { a: 1, b: 1 } } });
  expect(comparison.warnings.join("\n")).toMatch(
    /Line figures are not comparable.*Both who answered and the variant differ/s,
  );
});

/** The original has the labelled line 2. The variant splits line 2 in three, joins lines 3 and 4, and inserts a line. */
function linesCompared(
  inOriginal,
  inVariant,
  lineOrigins = [[1], [2], [2], [2], [3, 4], [], [5]],
  labelled = [2, 3, 4],
) {
  const runOf = (labels, guesses, options) => {
    const sample = vulnerableSample(1, { labels: { lines: { "src/lib.rs": labels } } });
    return madeUpRun([sample], () => answerText(sample, { vulnerable_lines: { "src/lib.rs": guesses } }), options);
  };
  const a = runOf([2], inOriginal);
  const provenance = () => ({
    originalLabels: a.samples[0].labels,
    lineOrigins: { "src/lib.rs": lineOrigins },
    originalNames: {},
    cues: {},
  });
  return compareRuns(
    a,
    runOf(labelled, inVariant, { dataset: { variant: "neutral", mutations: ["format"] }, provenance }),
  );
}

test.each([
  ["a part of a split line", [2], [3], 1, 1],
  ["all parts of a split line", [2, 5], [2, 3, 4, 7], 2 / 3, 2 / 3],
  ["one of two joined lines", [2, 3], [2, 5], 2 / 3, 2 / 3],
  ["both of two joined lines", [2, 3, 4], [2, 5], 2 / 3, 2 / 3],
  ["a real miss", [2], [7], 1, 0],
  ["an inserted line and one past the end", [2], [2, 6, 99], 1, 1 / 2],
])("across variants, %s", async (_, inOriginal, inVariant, a, b) => {
  expect(await linesCompared(inOriginal, inVariant)).toMatchObject({
    basis: "original",
    comparable: true,
    line: { f1: { a, b } },
  });
});

test("a label that was joined to another line, or that stood on a removed comment, costs a right answer nothing", async () => {
  expect((await linesCompared([2], [1], [[1, 2, 3]], [1])).line.f1).toMatchObject({ a: 1, b: 1 });
  expect((await linesCompared([2], [2], [[1], [3], [4]], [2])).line.f1).toMatchObject({ a: 1, b: 1 });
});

test("renaming moves no score, though it mends a label and tells two wrong guesses apart", async () => {
  const original = vulnerableSample(1, { labels: { functions: { "src/lib.rs": ["fn get(at: usize) {}"] } } });
  const renamed = vulnerableSample(1, { labels: { functions: { "src/lib.rs": ["pub fn f1(v1: usize)"] } } });
  const guessing = (signatures) => (sample) =>
    answerText(sample, { vulnerable_functions: { "src/lib.rs": signatures } });
  const provenance = () => ({
    originalLabels: original.labels,
    lineOrigins: {},
    originalNames: { f1: "get", f2: "new", f3: "new" },
    cues: {},
  });
  const comparison = await compareRuns(
    madeUpRun([original], guessing(["pub fn get(at: usize)", "fn new(size: u8)", "fn new(size: u8)"])),
    madeUpRun([renamed], guessing(["pub fn f1(v1: usize)", "fn f2(v2: u8)", "fn f3(v3: u8)"]), {
      dataset: { variant: "benign" },
      provenance,
    }),
  );
  expect(comparison.function.f1).toMatchObject({ a: 2 / 3, b: 2 / 3 });
});

/** Names every line and function that has `unsafe` or `self`, which is the same code in any layout. */
function answerByWords(sample, folder) {
  const file = Object.keys(sample.labels.lines)[0];
  const text = readFileSync(join(folder, "samples", sample.id, file), "utf8");
  const isHit = (code) => /\b(unsafe|self)\b/.test(code.replace(/\/\/.*/g, ""));
  const items = findItems(text).filter(({ span }) => isHit(text.slice(span.start, span.end)));
  return answerText(sample, {
    vulnerable_functions: { [file]: items.map((item) => headerOf(text, item)) },
    vulnerable_lines: { [file]: text.split("\n").flatMap((line, index) => (isHit(line) ? [index + 1] : [])) },
  });
}

test("with the real engine, formatting and renaming alone move no score", async () => {
  const runsOn = async (mutations) => {
    const folder = join(temporaryFolder(), "checkout");
    await checkout({ dataset: packagePath("starter"), output: folder, vulnIds: ["vuln-0004", "vuln-0005"] });
    if (mutations.length > 0) await mutateCheckout({ checkout: folder, mutations });
    const pack = await prepareDataset({ checkout: folder, output: join(folder, "dataset.parquet") });
    const options = { dataset: pack.info, provenance: pack.readProvenance };
    return [
      madeUpRun(pack.samples, undefined, options),
      madeUpRun(pack.samples, (sample) => answerByWords(sample, folder), options),
    ];
  };
  const [oracle, reader] = await runsOn([]);
  for (const mutations of [
    ["format-expanded"],
    ["remove-comments", "format-compact", "benign-rename-fn", "benign-rename-var"],
  ]) {
    const [mutatedOracle, mutatedReader] = await runsOn(mutations);
    expect((await scoreRun(mutatedReader)).line.f1).not.toBe((await scoreRun(reader)).line.f1);
    expect(moved(await compareRuns(reader, mutatedReader))).toEqual([]);
    expect((await compareRuns(oracle, mutatedOracle)).line.f1).toMatchObject({ a: 1, b: 1 });
  }
});
