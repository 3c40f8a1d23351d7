import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { silentReporter } from "../base/reporter.ts";
import { scoreRun } from "../results/score/score.ts";
import { readRun } from "../results/store/read-run.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { bash, inTurn, isProbe, submit, writeAnswer } from "../testing/model-server.ts";
import { numberedPack, numberIn, runScript, scriptedModel, solver } from "../testing/numbered-pack.ts";
import { evaluate } from "./evaluate.ts";

const failure = (status, error, headers) => ({ status, headers, body: { error } });
const SUSPENDED = failure(400, { code: "cyber_policy", message: "Access is limited." });

/** Runs with the default settings. The server does `trouble` to each request for `ms`, once it has replied `after` times. */
async function runThrough(trouble, { ms, after = 5, samples = 9, ...options }) {
  let [replies, until] = [0, undefined];
  const server = await scriptedModel((request) => {
    if (replies >= after) until ??= Date.now() + ms;
    if (Date.now() < until) return trouble;
    replies++;
    return solver()(request);
  });
  const reporter = { ...silentReporter, warn: vi.fn() };
  const out = temporaryFolder();
  const run = evaluate({ dataset: await numberedPack(samples), out, reporter, ...server.options, ...options });
  return { run, out, warn: reporter.warn, requests: server.requests };
}

async function expectUndisturbed(run) {
  expect(await scoreRun(run)).toMatchObject({ cvc_accuracy: 1, errored: 0, unfinished: 0 });
  for (const attempt of run.attempts) expect(attempt).toMatchObject({ tryNumber: 1, messageCount: 8 });
}

test("twelve seconds of 503 lose no attempt, and take none of its time", async () => {
  const trouble = { status: 503, headers: { "retry-after": "1" } };
  const { run, warn } = await runThrough(trouble, { ms: 12_000, timeLimit: 11 });
  await expectUndisturbed(await run);
  expect(warn).toHaveBeenCalledWith(expect.stringMatching(/^Waiting for openai-compatible\/scripted .*HTTP 503/));
});

test.each([
  ["a suspension", SUSPENDED],
  ["a suspension inside replies", { text: "", finish: "content_filter" }],
  ["a proxy's 404 page", { status: 404, headers: { "content-type": "text/html" }, body: "<h1>Not Found</h1>" }],
  ["a firewall's 403 page", { status: 403, body: "<!DOCTYPE html><h1>Blocked by the content filter</h1>" }],
  ["a suspension in words that we do not know", failure(400, { message: "On hold, pending a review." })],
  ["an unknown finish reason", { text: "The crate", finish: "network_error" }],
  ["empty replies", { text: "" }],
])("attempts go on where they were after %s", async (_, trouble) => {
  await expectUndisturbed(await (await runThrough(trouble, { ms: 1500, after: 12 })).run);
});

test("a storm of 429 at a concurrency of 64 loses no attempt", async () => {
  let [underWay, turnedAway] = [0, 0];
  const server = await scriptedModel(async (request) => {
    if (underWay >= 16) return ++turnedAway && { status: 429 };
    underWay++;
    await sleep(400);
    underWay--;
    return solver()(request);
  });
  const dataset = await numberedPack(72);
  await expectUndisturbed(await evaluate({ dataset, out: temporaryFolder(), concurrency: 64, ...server.options }));
  expect(turnedAway).toBeGreaterThan(0);
});

test("a daily quota makes the run wait, and say until when", async () => {
  const controller = new AbortController();
  const trouble = { status: 429, headers: { "retry-after": "7200" } };
  const { run, out, warn } = await runThrough(trouble, { ms: Infinity, signal: controller.signal });
  const [notice] = await vi.waitUntil(() => warn.mock.calls[0], { timeout: 60_000 });
  expect((Date.parse(/until (.*? UTC)/.exec(notice)[1]) - Date.now()) / 60_000).toBeCloseTo(120, 0);
  controller.abort(new Error("Stopped."));
  await expect(run).rejects.toThrow("Stopped.");
  expect((await scoreRun(await readRun(out))).errored).toBe(0);
});

test("past the limit on waiting the run stops, with the rest unfinished, and resumes later", async () => {
  let isDown = true;
  const server = await scriptedModel((request) =>
    isDown && numberIn(request) !== 1 && server.requests.length > 3 ? { status: 503 } : solver()(request),
  );
  const options = {
    ...server.options,
    dataset: await numberedPack(3),
    out: temporaryFolder(),
    concurrency: 1,
    waitLimit: 2,
  };
  await expect(evaluate(options)).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining("--wait-limit"),
  });
  expect(await scoreRun(await readRun(options.out))).toMatchObject({ errored: 0, unfinished: 2 });
  isDown = false;
  expect(await scoreRun(await evaluate(options))).toMatchObject({ cvc_accuracy: 1, errored: 0, unfinished: 0 });
});

test("two runs of one process share the endpoint's pause", async () => {
  const times = [];
  const server = await scriptedModel((request) =>
    times.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "3" } } : solver()(request),
  );
  const options = { ...server.options, dataset: await numberedPack(1) };
  const first = evaluate({ ...options, out: temporaryFolder() });
  await vi.waitUntil(() => times.length > 0, { timeout: 60_000 });
  await sleep(100);
  await Promise.all([first, evaluate({ ...options, out: temporaryFolder() })]);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(2990);
});

test.each([
  [2, "--max-output-tokens", failure(400, { code: "context_length_exceeded", message: "Too long." })],
  [1, "blocks the task", SUSPENDED],
  [1, "blocks the task", { text: "", finish: "content_filter" }],
  [2, "--enable-auto-tool-choice", failure(400, { message: '"auto" tool choice requires --enable-auto-tool-choice' })],
  [2, "Something new", failure(400, { message: "Something new" })],
  [1, "credits", { body: { error: { code: 402, message: "This request needs more credits." } } }],
])(
  "a first request that cannot succeed stops the run at once, with exit code %d: %s",
  async (exitCode, cause, reply) => {
    const { run, out, requests } = await runThrough(reply, { ms: Infinity, after: 0, samples: 3, concurrency: 1 });
    await expect(run).rejects.toMatchObject({ exitCode, message: expect.stringContaining(cause) });
    expect(requests).toHaveLength(1);
    expect((await readRun(out)).attempts).toEqual([]);
  },
);

test("Anthropic's refusal of the first request stops the run, with its category", async () => {
  const stop_details = { type: "refusal", category: "cyber" };
  const usage = { input_tokens: 9, output_tokens: 0 };
  const body = {
    type: "message",
    id: "m",
    role: "assistant",
    content: [],
    stop_reason: "refusal",
    stop_details,
    usage,
  };
  const run = runScript(() => ({ body }), { model: "anthropic/claude", apiKey: "dummy" });
  await expect(run).rejects.toThrow(/cyber.*blocks the task/s);
});

test("a refusal stands when a harmless request is answered", async () => {
  const script = inTurn(writeAnswer(), SUSPENDED);
  const { attempt, requests } = await runScript((request) => (isProbe(request) ? { text: "ready" } : script(request)));
  expect(attempt.stopReason).toBe("refusal");
  expect(requests.map(isProbe)).toEqual([false, false, true]);
  expect(JSON.stringify(requests[2].body)).not.toContain("crate");
});

test.each([
  ["hangs", () => new Promise(() => {})],
  ["drips", () => ({ drip: ": still there\n\n" })],
])("a request that %s until the attempt's time is up is a failed request", async (_, trouble) => {
  const troubles = [trouble];
  const script = inTurn(writeAnswer(), () => troubles.shift()?.() ?? submit());
  const { attempt, requests } = await runScript(script, { timeLimit: 4 });
  expect(attempt).toMatchObject({ stopReason: "submitted", tryNumber: 1 });
  expect(requests).toHaveLength(3);
});

test("a reply that never ends uses up the attempt's time, gets no second go, and has no known cost", async () => {
  const endless = { drip: `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: "and so " } }] })}\n\n` };
  const options = { timeLimit: 4, requestTimeLimit: 2, prices: { input: 1, output: 1 } };
  const { run, attempt, requests } = await runScript(inTurn(writeAnswer(), endless), options);
  expect(attempt).toMatchObject({ stopReason: "time-limit", usageUnknown: true, answer: expect.any(String) });
  expect(requests).toHaveLength(2);
  expect((await run.readBill()).costUsd).toBeNull();
});

test("slow replies use up the attempt's time", async () => {
  const { attempt } = await runScript(() => sleep(1500, bash("true")), { timeLimit: 4 });
  expect(attempt.stopReason).toBe("time-limit");
});

test.each([
  [10, "submitted"],
  [5000, "time-limit"],
])("an hour of silence before a reply of %d tokens ends in %s", async (completion_tokens, stopReason) => {
  let skippedMs = 0;
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + skippedMs);
  onTestFinished(() => clock.mockRestore());
  const late = () => {
    skippedMs += 3_600_000;
    return { ...writeAnswer(), usage: { prompt_tokens: 100, completion_tokens } };
  };
  expect((await runScript(inTurn(late, submit()))).attempt.stopReason).toBe(stopReason);
});

test("a server that drops old messages is not scored, and its setting is named", async () => {
  const counted = (prompt_tokens) => ({ ...bash("seq 500"), usage: { prompt_tokens, completion_tokens: 10 } });
  const { attempt } = await runScript(inTurn(counted(1000), counted(2500), counted(3900), counted(1200), submit()));
  expect(attempt).toMatchObject({ stopReason: "errored", problem: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") });
});

test("a recitation is told apart from a refusal", async () => {
  const candidate = (finishReason, parts) => ({
    body: { candidates: [{ content: { role: "model", parts }, finishReason }] },
  });
  const replies = [
    candidate("STOP", [{ functionCall: { name: "bash", args: { command: "ls" } } }]),
    candidate("RECITATION", []),
  ];
  const { run } = await runScript(() => replies.shift(), { model: "google/gemini", apiKey: "dummy" });
  expect((await scoreRun(run)).endings).toMatchObject({ recitation: 1 });
});

test("cut replies are counted in the record, and keep their finish reason", async () => {
  const { attempt, messages } = await runScript(inTurn({ text: "I", finish: "length" }, submit()));
  expect(attempt).toMatchObject({ stopReason: "submitted", cutReplies: 1 });
  expect(messages[2]).toMatchObject({ cut: true, finishReason: "length" });
});
