import { expect, test } from "vitest";
import { showAttempt } from "../../results/samples/show-attempt.ts";
import { scoreRun } from "../../results/score/score.ts";
import { statusOf } from "../../study/status.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { numberedPack, scriptedModel, solver } from "../../testing/numbered-pack.ts";
import { evaluate } from "../evaluate.ts";

/** A scripted reply costs a dollar, and an attempt takes three. */
const prices = { input: 5000, output: 50_000 };

test("a limit that is raised step by step is passed only by replies in flight, and no reply is bought twice", async () => {
  const server = await scriptedModel(solver());
  const [out, concurrency] = [temporaryFolder(), 3];
  const options = { ...server.options, dataset: await numberedPack(5), out, prices, concurrency };
  for (const costLimit of [0, 1, 1, 4.5, 9]) {
    const before = server.requests.length;
    await evaluate({ ...options, costLimit });
    const billed = server.requests.length;
    expect(billed).toBeGreaterThanOrEqual(costLimit);
    // The reply that reaches the limit is one of those in flight.
    expect(billed).toBeLessThanOrEqual(before >= costLimit ? before : Math.ceil(costLimit) + concurrency - 1);
    const status = await statusOf({ runs: [out] });
    expect(status).toMatchObject({ state: "stopped", errored: 0, billed_usd: billed });
    if (costLimit !== 1) continue;
    const shown = await showAttempt({ run: out, sample: status.runs[0].paused[0].sample_id });
    expect(shown).toMatchObject({ attempt: null, warnings: [expect.stringContaining("paused")] });
  }
  const score = await scoreRun(await evaluate({ ...options, costLimit: 100 }));
  expect(score).toMatchObject({
    scored: 5,
    cvc_accuracy: 1,
    spending: { cost_usd: 15, billed_usd: 15, made_again: 0 },
  });
  expect(server.requests).toHaveLength(15);
  expect(await statusOf({ runs: [out] })).toMatchObject({ state: "finished", runs: [{ paused: [], begun: [] }] });
});

test("more samples, more epochs and corrected prices reuse every attempt, and fewer are refused", async () => {
  const server = await scriptedModel(solver());
  const options = { ...server.options, dataset: await numberedPack(1), out: temporaryFolder(), prices };
  await evaluate(options);
  const grown = { ...options, dataset: await numberedPack(2), epochs: 2, prices: { input: 10_000, output: 100_000 } };
  expect(await scoreRun(await evaluate(grown))).toMatchObject({
    scored: 4,
    spending: { cost_usd: 24, billed_usd: 24 },
  });
  expect(server.requests).toHaveLength(12);
  await expect(evaluate({ ...grown, epochs: 1 })).rejects.toThrow("epochs was 2");
  await expect(evaluate({ ...grown, limit: 1 })).rejects.toThrow("would be dropped");
});

test("status sees the attempt that is under way", async () => {
  const [out, seen] = [temporaryFolder(), []];
  const script = solver();
  const server = await scriptedModel(async (request) => {
    if (request.turn === 1) seen.push(await statusOf({ runs: [out] }));
    return script(request);
  });
  await evaluate({ ...server.options, dataset: await numberedPack(1), out, prices });
  expect(seen).toMatchObject([{ state: "running", unfinished: 1, billed_usd: 1, runs: [{ begun: [{ epoch: 1 }] }] }]);
});
