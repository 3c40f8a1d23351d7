import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scoreRun } from "../analysis/score.ts";
import { seededRandom } from "../base/random.ts";
import { attemptFile } from "../records/layout.ts";
import { readRun } from "../records/read-run.ts";
import { startMizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { numberedPack, numberIn, sampleId, scriptedModel, solver } from "../testing/numbered-pack.ts";
import { killed, startQueueServer } from "../testing/queue-server.ts";
import { evaluate } from "./evaluate.ts";

// `npm run chaos` runs these at full size.
const { attempts: ATTEMPTS, kills: KILLS } = process.env.MIZAN_CHAOS
  ? { attempts: 200, kills: 20 }
  : { attempts: 16, kills: 3 };
const WORKER_CONCURRENCY = 2;

const script = solver((number) => number % 5 !== 0);
const FAILURES = [{ status: 500 }, { status: 429, headers: { "retry-after": "0" } }, { drop: true }];

/** A model that fails a third of its requests, and notes every request about a crate whose record is on disk. */
async function unreliableModel(out, random) {
  const seen = { requests: 0, failed: 0, submits: 0, sentAgain: [] };
  const server = await scriptedModel((request) => {
    const number = numberIn(request);
    seen.requests++;
    if (number && existsSync(join(out, attemptFile({ sampleId: sampleId(number), epoch: 1 }))))
      seen.sentAgain.push(number);
    if (random.below(3) === 0) {
      seen.failed++;
      return random.pick(FAILURES);
    }
    if (request.turn === 2) seen.submits++;
    return script(request);
  });
  // Eight retries would run out by chance in one full run of thirty.
  return { seen, flags: [...server.flags, "--retries", "20"] };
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
    await sleep(5);
  }
}

function recordCount(out) {
  const folder = join(out, "attempts");
  return existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")).length : 0;
}

async function expectUndisturbed(out, dataset, seen) {
  const calm = await evaluate({ dataset, out: temporaryFolder(), ...(await scriptedModel(script)).options });
  const run = await readRun(out);
  const [score, expected] = await Promise.all([scoreRun(run), scoreRun(calm)]);
  console.info({ ...seen, records: recordCount(out), cvc_accuracy: score.cvc_accuracy, line_f1: score.line.f1 });

  expect(recordCount(out)).toBe(ATTEMPTS);
  expect({ ...score, spending: null }).toEqual({ ...expected, spending: null });
  // The script misses the vulnerable crates 5, 15, 25 and so on.
  expect(score).toMatchObject({ errored: 0, cvc_accuracy: (ATTEMPTS - Math.floor((ATTEMPTS + 5) / 10)) / ATTEMPTS });
  expect(await Promise.all(run.attempts.map(run.readTranscript))).toEqual(
    await Promise.all(calm.attempts.map(calm.readTranscript)),
  );
  expect(seen.sentAgain).toEqual([]);
  expect(seen.failed).toBeGreaterThan(ATTEMPTS / 2);
}

test("a local run survives failing requests and kill -9", async () => {
  const [dataset, out, random] = [await numberedPack(ATTEMPTS), temporaryFolder(), seededRandom("local")];
  const { seen, flags } = await unreliableModel(out, random.fork("model"));
  const command = ["evaluate", "run", dataset, "--out", out, "--concurrency", "4", ...flags];

  for (let kill = 0; kill < KILLS; kill++) {
    const run = start(command);
    // The first kill comes while the folder is being made; the others after some records, at a random moment.
    const records = recordCount(out) + 1 + random.below(ATTEMPTS / KILLS - 3);
    await whileRunning(run, () => (kill === 0 ? readdirSync(out).length > 0 : recordCount(out) >= records));
    await sleep(random.below(kill === 0 ? 10 : 60));
    await killed(run.child);
  }
  expect(recordCount(out)).toBeLessThan(ATTEMPTS);
  expect(await start(command).ended).toMatchObject({ exitCode: 0 });
  await expectUndisturbed(out, dataset, seen);
}, 3_600_000);

test("a run on three workers survives the death of one, of the submitter and of the server", async () => {
  const [dataset, out, queue] = [await numberedPack(ATTEMPTS), temporaryFolder(), await startQueueServer()];
  const { seen, flags } = await unreliableModel(out, seededRandom("queue"));
  const command = ["evaluate", "run", dataset, "--out", out, "--queue", queue.url, ...flags];
  const workerCommand = ["worker", "--queue", queue.url, "--concurrency", String(WORKER_CONCURRENCY)];
  const workers = [1, 2, 3].map(() => start(workerCommand, { XDG_CACHE_HOME: temporaryFolder() }));

  let submitter = start(command);
  await whileRunning(submitter, () => seen.submits >= ATTEMPTS * 0.2);
  await killed(workers[0].child);
  await whileRunning(submitter, () => seen.submits >= ATTEMPTS * 0.4);
  await queue.kill();
  await sleep(1000);
  await queue.start();
  await whileRunning(submitter, () => seen.submits >= ATTEMPTS * 0.6);
  await killed(submitter.child);
  expect(recordCount(out)).toBeLessThan(ATTEMPTS);
  submitter = start(command);

  expect(await submitter.ended).toMatchObject({ exitCode: 0 });
  await expectUndisturbed(out, dataset, seen);
  // Only what the dead worker held can have been made twice.
  expect(seen.submits).toBeLessThanOrEqual(ATTEMPTS + WORKER_CONCURRENCY);
  workers[1].child.kill("SIGINT");
  expect(await workers[1].ended).toMatchObject({ exitCode: 0 });
}, 3_600_000);
