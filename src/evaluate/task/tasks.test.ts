import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { prepareDataset } from "../../dataset/parquet/prepare-dataset.ts";
import { exportInspectLog } from "../../results/inspect/export/export-log.ts";
import { importInspectLog } from "../../results/inspect/import/import-log.ts";
import { trajectoriesOf } from "../../results/scan/scan.ts";
import { scoreRun } from "../../results/score/score.ts";
import { siteTrajectory } from "../../site/trajectory-files.ts";
import { cargoToml, datasetFolder } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { answer, inTurn, submit, writeAnswer } from "../../testing/model-server.ts";
import { scriptedModel } from "../../testing/numbered-pack.ts";
import { startQueueServer } from "../../testing/queue-server.ts";
import { evaluate } from "../evaluate.ts";
import { runWorker } from "../schedule/queue/worker.ts";
import { Tasks } from "./tasks.ts";

const [FILE, SIGNATURE] = ["src/cve_2021_25900.rs", "pub fn cve_2021_25900(_: firmware::Status)"];
const WRITTEN = {
  explanation: "item_01 trusts a dep1::Status",
  is_vulnerable: true,
  vulnerable_functions: { "src/item_01.rs": ["pub fn item_01(_: dep1::Status)"] },
  vulnerable_lines: { "src/item_01.rs": [1] },
};
const RIGHT = { function: { f1: 1 }, line: { f1: 1 } };

function renamedPack() {
  const files = {
    "Cargo.toml": cargoToml("a", '[dependencies]\nfirmware.path = "../../deps/firmware"'),
    "src/lib.rs": "pub mod cve_2021_25900;",
    [FILE]: `${SIGNATURE} {}`,
  };
  const labels = { vulnerable_functions: { [FILE]: [SIGNATURE] }, vulnerable_lines: { [FILE]: [1] } };
  const checkout = datasetFolder([{ id: "v/a", files, labels }], {
    "samples/deps/firmware/Cargo.toml": cargoToml("firmware"),
    "samples/deps/firmware/src/lib.rs": "pub struct Status;",
  });
  return prepareDataset({ checkout, output: join(temporaryFolder(), "a.parquet") });
}

async function queueWithWorker() {
  const [{ url: queue }, controller] = [await startQueueServer(), new AbortController()];
  const stopped = runWorker({ queue, signal: controller.signal });
  onTestFinished(() => {
    controller.abort();
    return stopped;
  });
  return queue;
}

test.each([
  ["locally", () => undefined],
  ["on a queue", queueWithWorker],
])(
  "an answer made %s is stored as written, and is scored, shown and exported in the labels' names",
  async (_, start) => {
    const { options } = await scriptedModel(inTurn(writeAnswer(WRITTEN), submit()));
    const [out, output] = [temporaryFolder(), join(temporaryFolder(), "a.eval")];
    const run = await evaluate({ ...options, dataset: (await renamedPack()).file, out, queue: await start() });
    expect(JSON.parse(run.attempts[0].answer)).toEqual(answer(WRITTEN));
    expect(await scoreRun(run)).toMatchObject(RIGHT);

    const { value: trajectory } = await trajectoriesOf(run).next();
    const shown = await siteTrajectory(run, trajectory, [], { filesOf: () => null });
    expect(shown.answer.answer.functions).toEqual([{ file: FILE, signature: SIGNATURE }]);

    await exportInspectLog({ run: out, output });
    const imported = await importInspectLog({ file: output, out: temporaryFolder() });
    expect(await scoreRun(imported)).toMatchObject(RIGHT);
    expect(JSON.parse(imported.attempts[0].answer).explanation).toBe(WRITTEN.explanation);
  },
);

test("a task holds no original name, and the names are known without having loaded it", async () => {
  const pack = await renamedPack();
  expect(JSON.stringify(await new Tasks(pack).load("v/a"))).not.toMatch(/firmware|cve_/);
  expect(await new Tasks(pack).originalNames("v/a")).toContainEqual(["dep1::", "firmware::"]);
});
