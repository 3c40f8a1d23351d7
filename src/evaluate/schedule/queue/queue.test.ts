import { readdirSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../../../testing/folders.ts";
import { numberedPack, numberIn, scriptedModel, solver } from "../../../testing/numbered-pack.ts";
import { freePort, startQueueServer } from "../../../testing/queue-server.ts";
import { evaluate } from "../../evaluate.ts";
import { decode, reportSchema } from "./protocol.ts";
import { runWorker } from "./worker.ts";

const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 50 });

/** Gives a function that stops the worker. */
function startWorker(options) {
  const controller = new AbortController();
  const stopped = runWorker({ ...options, signal: controller.signal });
  const stop = () => {
    controller.abort();
    return stopped;
  };
  onTestFinished(stop);
  return stop;
}

async function setUp(count, script = solver()) {
  const [{ url: queue }, server] = await Promise.all([
    startQueueServer({ password: "hunter2" }),
    scriptedModel(script),
  ]);
  const redis = new Redis(queue).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  const options = { ...server.options, dataset: await numberedPack(count), out: temporaryFolder(), queue };
  return { queue, server, redis, options, waiting: () => redis.lrange("bull:mizan:wait", 0, -1) };
}

test("a queue leaves the same run folder as a local run", async () => {
  const { queue, options } = await setUp(3);
  startWorker({ queue });
  const localOut = temporaryFolder();
  const runs = [
    await evaluate({ ...options, concurrency: 2 }),
    await evaluate({ ...options, queue: undefined, out: localOut }),
  ];
  const [queued, local] = await Promise.all(
    runs.map(async (run) => ({
      info: { ...run.info, createdAt: 0 },
      attempts: run.attempts.map((attempt) => ({ ...attempt, startedAt: 0, durationMs: 0 })),
      transcripts: await Promise.all(run.attempts.map(run.readTranscript)),
    })),
  );
  expect(queued).toEqual(local);
  expect(readdirSync(options.out, { recursive: true }).sort()).toEqual(
    readdirSync(localOut, { recursive: true }).sort(),
  );
});

test("a job holds no label, sample id or key, and a stopped run takes its waiting jobs back", async () => {
  const { redis, options, waiting } = await setUp(1);
  const controller = new AbortController();
  const run = evaluate({ ...options, apiKey: "sk-of-the-submitter", signal: controller.signal });
  const jobId = await until(async () => (await waiting())[0]);

  const job = await redis.hgetall(`bull:mizan:${jobId}`);
  const order = JSON.parse(gunzipSync(Buffer.from(JSON.parse(job.data).payload.slice(2), "base64")));
  const files = order.task.files.map(({ content }) => Buffer.from(content, "base64").toString());
  const sent = JSON.stringify([jobId, job, order, files]);
  expect(sent).toContain("pub fn number()");
  for (const secret of ["sample-1", "vuln-1", "origin1", "CWE-416", "sk-of-the-submitter"])
    expect(sent).not.toContain(secret);

  controller.abort(new Error("Stopped."));
  await expect(run).rejects.toThrow("Stopped.");
  expect(await waiting()).toEqual([]);
});

test("a worker sends its key only where its operator allows", async () => {
  vi.stubEnv("OPENAI_COMPATIBLE_API_KEY", "sk-of-the-worker");
  onTestFinished(() => vi.unstubAllEnvs());
  const { queue, server, options } = await setUp(3);
  const stop = startWorker({ queue });
  await expect(evaluate(options)).rejects.toThrow(`--allow-base-url ${server.baseUrl}`);
  expect(server.requests).toEqual([]);
  await stop();

  startWorker({ queue, allowBaseUrls: [`${server.baseUrl}/`] });
  expect((await evaluate(options)).attempts.map(({ stopReason }) => stopReason)).toEqual(Array(3).fill("submitted"));
  expect(server.requests[0].headers.authorization).toBe("Bearer sk-of-the-worker");
});

test("a worker runs only its own copy of an agent, and only if it is the same", async () => {
  const source = (text) => `export default (context) => context.writeAnswer("${text}");`;
  const folder = temporaryFolder({ "mine.mjs": source("a"), "copy.mjs": source("a"), "other/mine.mjs": source("b") });
  const { queue, options } = await setUp(1);
  const run = () => evaluate({ ...options, agent: join(folder, "mine.mjs") });
  const stop = startWorker({ queue, allowAgents: [join(folder, "other/mine.mjs")] });
  await expect(run()).rejects.toThrow("--allow-agent");
  await stop();

  startWorker({ queue, allowAgents: [join(folder, "copy.mjs")] });
  expect((await run()).attempts).toMatchObject([{ answer: "a" }]);
});

test("a stopped worker hands its attempt to the next", async () => {
  let hangs = true;
  const { queue, server, options, waiting } = await setUp(1, (request) =>
    hangs ? new Promise(() => {}) : solver()(request),
  );
  const stop = startWorker({ queue });
  const run = evaluate(options);
  await until(() => server.requests.length > 0);
  await stop();
  expect(await waiting()).toHaveLength(1);

  hangs = false;
  startWorker({ queue });
  expect((await run).attempts).toMatchObject([{ stopReason: "submitted" }]);
});

test("an attempt that finishes while the submitter is away is collected, not made again", async () => {
  const controller = new AbortController();
  const { queue, server, redis, options } = await setUp(1, (request) => {
    controller.abort(new Error("Stopped."));
    return solver()(request);
  });
  const stop = startWorker({ queue });
  await expect(evaluate({ ...options, signal: controller.signal })).rejects.toThrow("Stopped.");
  await until(async () => (await redis.keys("mizan:*:results")).length > 0);
  await stop();
  expect((await evaluate(options)).attempts).toMatchObject([{ stopReason: "submitted" }]);
  expect(server.requests).toHaveLength(3);
});

test("jobs that the server forgets are sent again", async () => {
  const { queue, redis, options, waiting } = await setUp(1);
  const run = evaluate(options);
  await until(async () => (await waiting()).length > 0);
  await redis.flushall();
  startWorker({ queue });
  expect((await run).attempts).toMatchObject([{ stopReason: "submitted" }]);
});

test("at the run's token limit, waiting jobs are withdrawn", async () => {
  const { queue, server, options, waiting } = await setUp(3, (request) =>
    // The second attempt lasts until the third has been taken back.
    numberIn(request) === 2
      ? until(async () => (await waiting()).length === 0).then(() => solver()(request))
      : solver()(request),
  );
  startWorker({ queue, concurrency: 1 });
  const { attempts } = await evaluate({ ...options, runTokenLimit: 1 });
  expect(attempts.length).toBeLessThan(3);
  expect(server.requests).toHaveLength(attempts.length * 3);
});

test("workers hold the cost limit, and what it paused goes on without paying again", async () => {
  const { queue, server, options } = await setUp(3);
  startWorker({ queue, concurrency: 2 });
  // A reply costs a dollar.
  const priced = { ...options, prices: { input: 5000, output: 50_000 } };
  expect((await evaluate({ ...priced, costLimit: 2 })).attempts.length).toBeLessThan(2);
  expect([2, 3]).toContain(server.requests.length);
  const { attempts } = await evaluate({ ...priced, costLimit: 20 });
  expect(attempts.map(({ costUsd }) => costUsd)).toEqual([3, 3, 3]);
  expect(server.requests).toHaveLength(9);
});

test("a queue that cannot be used is named at once, without its password", async () => {
  const { options } = await setUp(1);
  for (const queue of [options.queue.replace("hunter2", "hunter3"), `redis://:hunter3@127.0.0.1:${await freePort()}`]) {
    const { message } = await evaluate({ ...options, queue }).catch((error) => error);
    expect(message).toMatch(/^Cannot use the queue at redis:\/\/127\.0\.0\.1:\d+: .*(WRONGPASS|ECONNREFUSED)/);
    expect(message).not.toContain("hunter");
  }
});

test("a payload of a newer version is refused as such", async () => {
  await expect(decode(reportSchema, "3:AAAA", "A result")).rejects.toThrow("A result has version 3");
});
