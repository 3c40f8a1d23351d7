import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { silentReporter } from "../base/reporter.ts";
import { prepareDataset } from "../dataset/parquet/prepare-dataset.ts";
import { scoreRun } from "../results/score/score.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { bash, inTurn, submit } from "../testing/model-server.ts";
import { numberedPack, runScript, sampleId, scriptedModel, solver } from "../testing/numbered-pack.ts";
import { startQueueServer } from "../testing/queue-server.ts";
import { describeMounting, smallDisk } from "../testing/small-disk.ts";
import { evaluate } from "./evaluate.ts";
import { runWorker } from "./schedule/queue/worker.ts";

function useCache(folder) {
  vi.stubEnv("XDG_CACHE_HOME", folder);
  onTestFinished(() => vi.unstubAllEnvs());
  return folder;
}

const empty = (folder) => readdirSync(folder).map((name) => rmSync(join(folder, name), { recursive: true }));

/** The solver, with `mishap` happening once, just before the answer is written. */
function solverMeeting(mishap) {
  const mishaps = [mishap];
  return (request) => {
    if (request.turn === 1) mishaps.shift()?.();
    return solver()(request);
  };
}

async function expectMadeAgain({ run, out }) {
  expect(await scoreRun(run)).toMatchObject({ cvc_accuracy: 1, errored: 0, spending: { made_again: 1 } });
  expect(readdirSync(join(out, "retried"))).not.toEqual([]);
}

test("an attempt whose programs vanish from the cache is made again", async () => {
  const cache = useCache(temporaryFolder());
  await expectMadeAgain(await runScript(solverMeeting(() => empty(cache))));
});

test("a worker that loses its cache folder mends itself", async () => {
  const cache = useCache(temporaryFolder());
  const { url: queue } = await startQueueServer();
  const controller = new AbortController();
  const worker = runWorker({ queue, signal: controller.signal });
  const options = { queue, dataset: await numberedPack(9) };
  const { run } = await runScript(
    solverMeeting(() => empty(cache)),
    options,
  ).finally(() => controller.abort());
  await worker;
  const score = await scoreRun(run);
  expect(score).toMatchObject({ samples: 9, cvc_accuracy: 1, errored: 0 });
  expect(score.spending.billed_input_tokens).toBeGreaterThan(score.spending.input_tokens);
});

test("a sample that does not build is named in the run", async () => {
  const checkout = join(await numberedPack(2), "..");
  rmSync(join(checkout, "samples", sampleId(2), "src/lib.rs"));
  const { file: dataset } = await prepareDataset({ checkout, output: join(temporaryFolder(), "broken.parquet") });
  const { run } = await runScript(inTurn(bash("cargo check"), submit()), { dataset });
  expect(run.info.unbuildableSamples).toEqual([sampleId(2)]);
});

describeMounting("on a full disk", import.meta.filename, () => {
  const freeingOnWarning = (disk) => ({
    ...silentReporter,
    warn: vi.fn((text) => text.includes("Waiting") && sleep(200).then(disk.free)),
  });

  test("an attempt that cannot write its answer is errored, and made again once there is room", async () => {
    const disk = smallDisk();
    useCache(disk.folder);
    await expectMadeAgain(await runScript(solverMeeting(disk.fill), { reporter: freeingOnWarning(disk) }));
  });

  test("a run folder keeps what was paid for until there is room", async () => {
    const disk = smallDisk({ mebibytes: 4 });
    const reporter = freeingOnWarning(disk);
    const { attempt, messages, requests } = await runScript(solverMeeting(disk.fill), {
      out: join(disk.folder, "run"),
      reporter,
    });
    expect(reporter.warn).toHaveBeenCalledWith(expect.stringContaining("is full"));
    expect([attempt.stopReason, attempt.tryNumber, messages.length, requests.length]).toEqual(["submitted", 1, 8, 3]);
  });

  test("a worker whose disk stays full hands its jobs back, and stops", async () => {
    const disk = smallDisk();
    useCache(disk.folder);
    const [{ url: queue }, server] = await Promise.all([startQueueServer(), scriptedModel(solverMeeting(disk.fill))]);
    // The worker's minute of patience passes at once.
    const skipAhead = (text) =>
      text.includes("Waiting for this machine") && setImmediate(() => vi.setSystemTime(Date.now() + 61_000));
    vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const sick = runWorker({ queue, concurrency: 2, reporter: { ...silentReporter, warn: skipAhead } });
    const run = evaluate({ ...server.options, queue, dataset: await numberedPack(4), out: temporaryFolder() });
    await expect(sick).rejects.toMatchObject({ exitCode: 1, message: expect.stringContaining("cannot make attempts") });

    useCache(temporaryFolder());
    const controller = new AbortController();
    const healthy = runWorker({ queue, signal: controller.signal });
    expect(await scoreRun(await run.finally(() => controller.abort()))).toMatchObject({ cvc_accuracy: 1, errored: 0 });
    await healthy;
  });
});
