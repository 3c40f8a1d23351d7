import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { packagePath } from "../../../base/paths.ts";
import { silentReporter } from "../../../base/reporter.ts";
import { checkout } from "../../../dataset/checkout/checkout.ts";
import { openPack } from "../../../dataset/parquet/open-pack.ts";
import { prepareDataset } from "../../../dataset/parquet/prepare-dataset.ts";
import { eventfulRun, PRIVATE } from "../../../testing/eventful-run.ts";
import { temporaryFolder } from "../../../testing/folders.ts";
import { answerText, madeUpRun, pairsOfTwins, saveRun, says } from "../../../testing/made-up-runs.ts";
import { numberedPack } from "../../../testing/numbered-pack.ts";
import { findRuns } from "../../find-runs.ts";
import { openRun } from "../../open-run.ts";
import { scoreRun } from "../../score/score.ts";
import { importInspectLog } from "../import/import-log.ts";
import { exportInspectLog } from "./export-log.ts";
import { DATASET_SIZES } from "./export-warnings.ts";

async function exported(run, parquet) {
  const [folder, warnings] = [temporaryFolder(), []];
  const [output, reporter] = [join(folder, "a.eval"), { ...silentReporter, warn: (text) => warnings.push(text) }];
  await exportInspectLog({ run: await saveRun(join(folder, "run"), run, parquet), output, reporter });
  const texts = Object.values(unzipSync(readFileSync(output))).map((bytes) => strFromU8(bytes));
  const members = texts.map((text) => JSON.parse(text));
  return { output, warnings, text: texts.join(), header: members.at(-1), samples: members.slice(0, -2) };
}

test("an export holds nothing of the machine or the account, and its endings and replies survive an import", async () => {
  const { output, text, header, samples } = await exported(eventfulRun());
  expect(text).not.toMatch(PRIVATE);
  expect(samples.at(-1).error.message).toBe("A request to the model failed (HTTP 429).");
  expect(header.plan.config).toEqual({ temperature: 0, max_tokens: 500, reasoning_effort: "low" });
  expect(header.eval.metadata.rustmizan.run.settings.providerOptions).toEqual({ thinking: { budgetTokens: 9 } });
  expect(samples[0].output.choices[0].stop_reason).toBe("max_tokens");

  const run = await importInspectLog({ file: output, out: join(temporaryFolder(), "run") });
  const { endings, cut_replies, unbuildable, unmutated, line } = await scoreRun(eventfulRun());
  const served_models = ["q4.gguf", "q8"];
  expect(await scoreRun(run)).toMatchObject({ endings, cut_replies, unbuildable, unmutated, line, served_models });
  const [, reply] = await run.readTranscript(run.attempts[0]);
  expect(reply).toMatchObject({
    cut: true,
    finishReason: "length",
    servedModel: "q4.gguf",
    usage: { inputTokens: 100 },
  });
});

test("each kind of answer gets the words of the reference's scorer", async () => {
  const samples = pairsOfTwins(3).slice(0, 5);
  const valid = answerText(samples[0], { confidence: 0.5 });
  const answers = [valid, null, "{", "{}", answerText(samples[4], { vulnerable_functions: { a: [[]] } })];
  const log = await exported(madeUpRun(samples, (sample) => answers[samples.indexOf(sample)]));
  const scores = log.samples.map(({ scores }) => scores.rustmizan_scorer);
  expect(scores.map(({ answer, explanation }) => `${answer}: ${explanation.split(":")[0]}`)).toEqual([
    "valid: Valid response with all required fields",
    "no_file: results.json not found",
    "invalid: JSON parsing failed",
    "invalid: Invalid JSON schema",
    "error: Error computing metrics",
  ]);
  expect(scores.flatMap(({ metadata }) => metadata.parsed_response ?? [])).toEqual([JSON.parse(valid)]);
});

test("half a surrogate pair is replaced, and an unreported usage stays unknown", async () => {
  const respond = (sample) => ({
    answer: answerText(sample, { "\udc00": "\ud83d" }),
    messages: [says("\ud83d 😀 \\ud83d \\\udc00")],
    costUsd: 0,
  });
  const { samples, output } = await exported(madeUpRun(pairsOfTwins(1), respond));
  expect(samples[0].output.completion).toBe("\ufffd 😀 \\ud83d \\\ufffd");
  expect(samples[0].scores.rustmizan_scorer.metadata.parsed_response["\ufffd"]).toBe("\ufffd");
  expect(samples[0].model_usage).toEqual({});
  expect((await scoreRun(await openRun(output))).spending).toMatchObject({ usage_unknown: true, billed_usd: null });
});

test.each([
  [{ benchmarkName: "RustMizan", variant: "benign" }, [/tagged "benign".*2 of 173 samples/]],
  [{ benchmarkName: "RustMizan", variant: "benign-2021" }, []],
  [{ variant: "benign" }, []],
  [{ variant: "unknown" }, [/tagged "unknown"/]],
])("the export of a run on %j warns of %s", async (dataset, expected) => {
  const { warnings, header } = await exported(madeUpRun(pairsOfTwins(1), undefined, { dataset }));
  expect(warnings).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(header.eval.metadata.tag).toBe(dataset.variant);
});

test("a run on some of its parquet file's samples is a part, whatever the dataset", async () => {
  const { info: dataset, samples, file } = await openPack(await numberedPack(3));
  const warningsOn = async (chosen) => (await exported(madeUpRun(chosen, undefined, { dataset }), file)).warnings;
  expect(await warningsOn(samples.slice(1))).toEqual([expect.stringMatching(/tagged "vanilla".*2 of 3 samples/)]);
  expect(await warningsOn(samples)).toEqual([]);
});

test("a filtered checkout of any dataset is a part, also when it is checked out again", async () => {
  const [first, second] = [temporaryFolder(), temporaryFolder()];
  await checkout({ dataset: dirname(await numberedPack(3)), output: first });
  await checkout({ dataset: first, output: second, includeFixed: true });
  const {
    info: dataset,
    samples,
    file,
  } = await prepareDataset({ checkout: second, output: join(second, "a.parquet") });
  const { warnings } = await exported(madeUpRun(samples, undefined, { dataset }), file);
  expect(warnings).toEqual([expect.stringMatching(/tagged "vanilla".*2 of 3 samples/)]);
});

test("an effort that older releases of Inspect lack stays out of the plan", async () => {
  const { header } = await exported(eventfulRun({ settings: { reasoningEffort: "max" } }));
  expect([header.plan.config, header.eval.metadata.rustmizan.run.settings]).toEqual([{}, { reasoningEffort: "max" }]);
});

test("the starter's size is the one that the export knows", () => {
  const { general_information, vulnerabilities } = JSON.parse(readFileSync(packagePath("starter/mizan.json"), "utf8"));
  const samples = vulnerabilities.flatMap(({ code_samples }) => code_samples);
  expect(DATASET_SIZES.get(general_information.benchmark_name)).toBe(samples.length);
});

test("Inspect's .json log reads as its .eval log does, and other JSON is named for what it is", async () => {
  const name = "2026-01-01T10-00-00+00-00_mizan-vanilla_abc.json";
  const folder = temporaryFolder({ [name]: readFileSync(packagePath("testdata/inspect/whole.json")), "a.json": "{}" });
  expect(await findRuns([folder])).toEqual([join(folder, name)]);
  const [json, zip] = await Promise.all([join(folder, name), packagePath("testdata/inspect/whole.eval")].map(openRun));
  expect([json.info, json.samples, new Set(json.attempts)]).toEqual([zip.info, zip.samples, new Set(zip.attempts)]);
  for (const attempt of zip.attempts)
    expect(await json.readTranscript(attempt)).toEqual(await zip.readTranscript(attempt));
  await expect(openRun(join(folder, "a.json"))).rejects.toThrow("a.json is JSON, but not an Inspect log");
});
