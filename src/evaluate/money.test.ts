import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { silentReporter } from "../base/reporter.ts";
import { exportInspectLog } from "../results/inspect/export/export-log.ts";
import { importInspectLog } from "../results/inspect/import/import-log.ts";
import { scoreRun } from "../results/score/score.ts";
import { readRun } from "../results/store/read-run.ts";
import { runJob } from "../study/run-job.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { bash, inTurn, submit, writeAnswer } from "../testing/model-server.ts";
import { numberedPack, runScript, scriptedModel, solver } from "../testing/numbered-pack.ts";
import { evaluate } from "./evaluate.ts";

/** A scripted reply, of 100 and 10 tokens, costs a dollar. */
const prices = { input: 5000, output: 50_000 };
const spendingOf = async (run) => (await scoreRun(run)).spending;

/** One try errors after a reply and a probe, one is stopped after two replies, and one finishes after three and two failures. */
async function threeTries(betweenTries = () => {}, out = temporaryFolder()) {
  let script = inTurn(bash("true"), { status: 400 });
  const server = await scriptedModel((request) => script(request));
  const options = { ...server.options, dataset: await numberedPack(1), out, prices };
  await evaluate(options);

  const controller = new AbortController();
  script = inTurn(bash("true"), bash("true"), () => new Promise(() => controller.abort(new Error("Stopped."))));
  await expect(evaluate({ ...options, signal: controller.signal })).rejects.toThrow("Stopped.");
  await betweenTries(options.out);

  const failures = [
    { text: "The", finish: "network_error" },
    { text: "The", drop: true },
  ];
  script = (request) => failures.shift() ?? solver()(request);
  return evaluate(options);
}

test("the bill has the replies of errored and interrupted tries, and failed requests", async () => {
  const run = await threeTries();
  expect(await spendingOf(run)).toMatchObject({ cost_usd: 3, billed_usd: 8 });
  expect(run.attempts[0].tryNumber).toBe(3);
});

test("the bill and the number of tries survive an export and an import", async () => {
  const file = join(temporaryFolder(), "run.eval");
  const out = temporaryFolder();
  await threeTries(undefined, out);
  await exportInspectLog({ run: out, output: file });
  const imported = await importInspectLog({ file, out: temporaryFolder() });
  expect(await spendingOf(imported)).toMatchObject({ cost_usd: 3, billed_usd: 8, made_again: 1, broken_replies: 1 });
});

test("a run of version 1 is billed from its transcripts, before and after it is resumed", async () => {
  const run = await threeTries(async (out) => {
    rmSync(join(out, "bill.jsonl"));
    const header = JSON.parse(readFileSync(join(out, "run.json"), "utf8"));
    writeFileSync(join(out, "run.json"), JSON.stringify({ ...header, version: 1 }));
    expect(await spendingOf(await readRun(out))).toMatchObject({ cost_usd: 1, billed_usd: 3 });
  });
  expect((await spendingOf(run)).billed_usd).toBe(7);
});

test("a line of the bill that a kill cut short costs no later line", async () => {
  const run = await threeTries((out) => writeFileSync(join(out, "bill.jsonl"), '{"usage":{"inp\0\0', { flag: "a" }));
  expect((await spendingOf(run)).billed_usd).toBe(8);
});

test("the probe after a refusal is on the bill, and not in the attempt", async () => {
  const { run } = await runScript(inTurn(writeAnswer(), { text: "No.", finish: "content_filter" }), { prices });
  expect(await spendingOf(run)).toMatchObject({ cost_usd: 2, billed_usd: 3 });
});

test("reasoning that is counted outside the completion is paid for", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 5110 };
  const { run } = await runScript(() => ({ ...submit(), usage }), { prices: { input: 1, output: 100 } });
  expect(await spendingOf(run)).toMatchObject({ output_tokens: 5010, billed_usd: expect.closeTo(0.5011, 9) });
});

const withoutUsage = () => ({ ...submit(), usage: null });

test("without usage the cost is unknown, and not 0", async () => {
  const { run, attempt } = await runScript(inTurn(writeAnswer(), withoutUsage), { prices });
  expect([attempt.usageUnknown, attempt.costUsd]).toEqual([true, undefined]);
  expect(await spendingOf(run)).toMatchObject({ cost_usd: null, billed_usd: null });
});

test.each([{ tokenLimit: 5000 }, { runTokenLimit: 5000 }])(
  "without usage a run with a limit stops: %j",
  async (limit) => {
    const out = temporaryFolder();
    await expect(runScript(withoutUsage, { ...limit, out })).rejects.toThrow("reports no usage");
    expect((await runScript(withoutUsage, { out })).attempt.stopReason).toBe("submitted");
  },
);

test("a job's token limit holds for all its variants together, and across resumes", async () => {
  const server = await scriptedModel(submit);
  const options = {
    ...server.options,
    out: temporaryFolder(),
    concurrency: 1,
    vulnIds: ["vuln-0001"],
    level: "function",
  };
  const requestsAt = async (runTokenLimit, variants) => {
    await runJob({ ...options, epochs: 2, runTokenLimit, variants });
    return server.requests.length;
  };
  expect(await requestsAt(5 * 110, ["vanilla", "neutral"])).toBe(5);
  expect(await requestsAt(5 * 110, ["neutral", "vanilla"])).toBe(5);
  expect(await requestsAt(7 * 110, ["neutral", "vanilla"])).toBe(7);
});

test("the served model is recorded, and a change within the run is said", async () => {
  const reporter = { ...silentReporter, warn: vi.fn() };
  const script = inTurn({ ...bash("true"), model: "m-june" }, { ...submit(), model: "m-july" });
  const { run, messages } = await runScript(script, { reporter });
  expect(messages[2].servedModel).toBe("m-june");
  expect(run.info.environment.servedModel).toBe("m-june | m-july");
  expect(reporter.warn).toHaveBeenCalledWith(expect.stringContaining("was m-june, and is now m-july"));
});
