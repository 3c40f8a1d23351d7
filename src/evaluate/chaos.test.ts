import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { seededRandom } from "../base/random.ts";
import { scoreRun } from "../results/score/score.ts";
import { readRun } from "../results/store/read-run.ts";
import { startMizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { numberedPack, numberIn, scriptedModel, solver } from "../testing/numbered-pack.ts";
import { killed, startQueueServer } from "../testing/queue-server.ts";
import { describeMounting, smallDisk } from "../testing/small-disk.ts";
import { evaluate } from "./evaluate.ts";

// `npm run chaos` runs these at full size.
const IS_FULL = Boolean(process.env.MIZAN_CHAOS);
const LOCAL = IS_FULL ? { samples: 200, epochs: 5, rounds: 3 } : { samples: 40, epochs: 2, rounds: 1 };
const QUEUE = { samples: IS_FULL ? 60 : 16, epochs: 1 };
const WORKER_CONCURRENCY = 2;

const solve = solver((number) => number % 5 !== 0);
/** It misses the vulnerable crates 5, 15, 25 and so on, and refuses the sound crates 12, 62, 112 and so on. */
const script = (request) =>
  numberIn(request) % 50 === 12 ? { text: "No.", finish: "content_filter" } : solve(request);
const UNKNOWN_FINISH = { text: "The crate", finish: "network_error" };
const MISHAPS = [{ status: 500 }, { status: 429, headers: { "retry-after": "0" } }, { drop: true }, UNKNOWN_FINISH];

/**
 * A model that fails one request in `odds`, and does to all what `trouble` does while it is set. Each reply costs a
 * dollar, and has its number as its count of output tokens, so that it can be found on the bill.
 */
async function unreliableModel(random, odds) {
  const model = { requests: 0, failed: 0, submits: 0, repliedAt: [], trouble: undefined };
  const server = await scriptedModel(async (request) => {
    model.requests++;
    const failure = (await model.trouble?.(request)) ?? (random.below(odds) === 0 ? random.pick(MISHAPS) : undefined);
    if (failure) model.failed++;
    else if (request.turn === 2) model.submits++;
    const action = failure ?? script(request);
    if (action.status || action.drop) return action;
    return { ...action, usage: { prompt_tokens: 100, completion_tokens: model.repliedAt.push(Date.now()) } };
  });
  return Object.assign(model, { flags: [...server.flags, "--prices", "input=10000,output=0"] });
}

function start(args, env) {
  const child = startMizan(args, { stdio: ["ignore", "ignore", "pipe"], env: { TMPDIR: temporaryFolder(), ...env } });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  onTestFinished(() => killed(child));
  return { child, ended: once(child, "close").then(([exitCode]) => ({ exitCode, stderr })) };
}

async function whileRunning({ child, ended }, until) {
  while (!until()) {
    if (child.exitCode !== null) throw new Error(`The run ended too soon: ${(await ended).stderr}`);
    await sleep(20);
  }
}

function recordCount(out) {
  const folder = join(out, "attempts");
  return existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")).length : 0;
}

/** The script answers alike in every epoch, so one epoch is made and stands for all. */
async function undisturbedRun(dataset, epochs) {
  const run = await evaluate({ dataset, out: temporaryFolder(), ...(await scriptedModel(script)).options });
  return {
    ...run,
    info: { ...run.info, epochs },
    attempts: run.attempts.flatMap((attempt) =>
      Array.from({ length: epochs }, (_, at) => ({ ...attempt, epoch: at + 1 })),
    ),
    readTranscript: (attempt) => run.readTranscript({ ...attempt, epoch: 1 }),
  };
}

/** `killedAt` has the moments at which a process that talks to the model was killed. */
async function expectUndisturbed(out, dataset, { samples, epochs }, model, killedAt, met) {
  const calm = await undisturbedRun(dataset, epochs);
  const run = await readRun(out);
  const [score, expected] = await Promise.all([scoreRun(run), scoreRun(calm)]);
  expect({ ...score, spending: null }).toEqual({ ...expected, spending: null });
  const wrong = Math.floor((samples + 5) / 10) + Math.floor((samples + 38) / 50);
  expect(score).toMatchObject({ errored: 0, unfinished: 0, cvc_accuracy: expect.closeTo(1 - wrong / samples, 9) });
  const transcripts = ({ attempts, readTranscript }) =>
    Promise.all(attempts.map(async (attempt) => (await readTranscript(attempt)).map(({ usage, ...said }) => said)));
  expect(await transcripts(run)).toEqual(await transcripts(calm));

  const billed = new Set(
    readFileSync(join(out, "bill.jsonl"), "utf8")
      .match(/(?<="outputTokens":)\d+/g)
      .map(Number),
  );
  const unbilled = model.repliedAt.filter((_, index) => !billed.has(index + 1));
  expect(unbilled.filter((at) => !killedAt.some((killed) => Math.abs(at - killed) < 3000))).toEqual([]);
  expect(unbilled.length).toBeLessThanOrEqual(killedAt.length * 8);
  expect(score.spending.billed_usd).toBe(model.repliedAt.length - unbilled.length);
  const { requests, failed, repliedAt } = model;
  const { billed_usd, made_again } = score.spending;
  const made = { attempts: run.attempts.length, errored: score.errored, made_again };
  console.info({ ...made, requests, failed, replies: repliedAt.length, billed_usd, kills: killedAt.length, ...met });
}

describeMounting("with default settings", import.meta.filename, () => {
  test("a local run survives its provider, a full disk and kill -9", async () => {
    const [dataset, disk, random] = [await numberedPack(LOCAL.samples), smallDisk(), seededRandom("local")];
    const out = join(disk.folder, "run");
    const model = await unreliableModel(random.fork("model"), 12);
    const command = ["evaluate", "run", dataset, "--out", out, "--epochs", String(LOCAL.epochs), ...model.flags];
    const startRun = () => start(command, { XDG_CACHE_HOME: disk.folder });
    const killedAt = [];
    let run = startRun();

    /** For each trouble, the requests that it failed. For the full disk, the times that mizan spoke of it. */
    const met = {};
    const count = (name) => {
      met[name] = (met[name] ?? 0) + 1;
    };

    const lasting = (name, trouble) => async () => {
      const before = met[name] ?? 0;
      model.trouble = () => {
        const failure = trouble();
        if (failure) count(name);
        return failure;
      };
      await whileRunning(run, () => met[name] > before + 2);
      await sleep(random.below(IS_FULL ? 6000 : 1000));
      model.trouble = undefined;
    };
    async function fillDisk() {
      const before = met.full_disk ?? 0;
      const hear = (text) => /disk.* is full/.test(text) && count("full_disk");
      run.child.stderr.on("data", hear);
      const filling = setInterval(disk.fill, 10);
      // It says so only once a minute, so the first time alone can be awaited.
      const lasted = whileRunning(run, () => met.full_disk > 0).then(() => sleep(before > 0 ? 3000 : 500));
      await lasted.finally(() => clearInterval(filling));
      disk.free();
      run.child.stderr.off("data", hear);
    }
    async function kill() {
      await sleep(random.below(60));
      killedAt.push(Date.now());
      await killed(run.child);
      run = startRun();
    }
    const suspended = { status: 400, body: { error: { code: "cyber_policy", message: "Access is limited." } } };
    const storm = random.fork("storm");
    const troubles = [
      lasting("outage", () => ({ status: 503 })),
      lasting("rate_limit", () => (storm.below(4) > 0 ? { status: 429 } : undefined)),
      // The default limit on silence is 15 minutes, so a hang ends as at a proxy: the connection is cut.
      lasting("hang", () => sleep(IS_FULL ? 5000 : 1000, { drop: true })),
      lasting("unknown_finish", () => UNKNOWN_FINISH),
      lasting("suspension", () => suspended),
      fillDisk,
      kill,
      kill,
    ];
    const plan = Array.from({ length: LOCAL.rounds }, () => random.shuffle(troubles)).flat();
    const spacing = (LOCAL.samples * LOCAL.epochs * 0.7) / plan.length;
    for (const [index, trouble] of plan.entries()) {
      const { submits } = model;
      await whileRunning(run, () => model.submits > submits && recordCount(out) > index * spacing);
      await trouble();
    }

    expect(await run.ended).toMatchObject({ exitCode: 0 });
    await expectUndisturbed(out, dataset, LOCAL, model, killedAt, met);
  }, 3_600_000);
});

test("a run on three workers survives the death of one, of the submitter and of the server", async () => {
  const [dataset, out, queue] = [await numberedPack(QUEUE.samples), temporaryFolder(), await startQueueServer()];
  const model = await unreliableModel(seededRandom("queue"), 3);
  const command = ["evaluate", "run", dataset, "--out", out, "--queue", queue.url, ...model.flags];
  const workerCommand = ["worker", "--queue", queue.url, "--concurrency", String(WORKER_CONCURRENCY)];
  const workers = [1, 2, 3].map(() => start(workerCommand, { XDG_CACHE_HOME: temporaryFolder() }));

  let submitter = start(command);
  await whileRunning(submitter, () => model.submits >= QUEUE.samples * 0.2);
  const killedAt = [Date.now()];
  await killed(workers[0].child);
  await whileRunning(submitter, () => model.submits >= QUEUE.samples * 0.4);
  await queue.kill();
  await sleep(1000);
  await queue.start();
  await whileRunning(submitter, () => model.submits >= QUEUE.samples * 0.6);
  await killed(submitter.child);
  expect(recordCount(out)).toBeLessThan(QUEUE.samples);
  submitter = start(command);

  expect(await submitter.ended).toMatchObject({ exitCode: 0 });
  await expectUndisturbed(out, dataset, QUEUE, model, killedAt);
  // Only what the dead worker held can have been made twice.
  expect(model.submits).toBeLessThanOrEqual(QUEUE.samples + WORKER_CONCURRENCY);
  workers[1].child.kill("SIGINT");
  expect(await workers[1].ended).toMatchObject({ exitCode: 0 });
}, 3_600_000);
