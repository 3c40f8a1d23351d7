import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runProgram } from "../../base/process.ts";
import { silentReporter } from "../../base/reporter.ts";
import { prepareDataset } from "../../dataset/parquet/prepare-dataset.ts";
import { compareRuns } from "../../results/compare/compare.ts";
import { formatScores } from "../../results/format/format-score.ts";
import { exportInspectLog } from "../../results/inspect/export/export-log.ts";
import { openRun } from "../../results/open-run.ts";
import { scanRun } from "../../results/scan/scan.ts";
import { scoreRun } from "../../results/score/score.ts";
import { writeReport } from "../../site/write-report.ts";
import { mizan } from "../../testing/cli.ts";
import { cargoToml, datasetFolder } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { answer, bash, inTurn, submit } from "../../testing/model-server.ts";
import { numberedPack, runScript } from "../../testing/numbered-pack.ts";
import { importAnswers } from "./import-answers.ts";
import { writeTasks } from "./write-tasks.ts";

const [FILE, SIGNATURE] = ["src/cve_2021_25900.rs", "pub fn cve_2021_25900(_: firmware::Status)"];

/** One sample with names that tell, a path dependency and one from the registry. */
async function tellingPack() {
  const files = {
    "Cargo.toml": cargoToml("sample-00007", '[dependencies]\nfirmware.path = "../../deps/firmware"\ncfg-if = "1"'),
    "src/lib.rs": "pub mod cve_2021_25900;",
    [FILE]: `${SIGNATURE} {}`,
  };
  const labels = { vulnerable_functions: { [FILE]: [SIGNATURE] }, vulnerable_lines: { [FILE]: [1] } };
  const checkout = datasetFolder([{ id: "vuln-7/sample-00007", files, labels }], {
    "samples/deps/firmware/Cargo.toml": cargoToml("firmware"),
    "samples/deps/firmware/src/lib.rs": "pub struct Status;",
  });
  return (await prepareDataset({ checkout, output: join(temporaryFolder(), "a.parquet") })).file;
}

const pathsIn = (folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path));
const listing = (folder, more) =>
  `(cd ${folder} && find . -type f ! -name .contents ! -path './compiled/*' ! -name config.toml ${more} -printf '%p %m ' -exec cksum {} ';' | LC_ALL=C sort)`;

test("a task is what our own agent sees, and an answer in its names is scored, compared, shown and exported", async () => {
  const [dataset, work] = [await tellingPack(), temporaryFolder()];
  const [output, answers, out] = ["tasks", "answers.jsonl", "run"].map((name) => join(work, name));
  const list = JSON.parse((await mizan(["tasks", dataset, "-o", output, "--json"])).stdout);
  expect(JSON.parse(readFileSync(join(output, "tasks.json"), "utf8"))).toEqual(list);
  const [{ task_id, dependencies }] = list.tasks;

  const look = (workspace, deps) =>
    `${listing(workspace, "! -name Cargo.toml")}; ${listing(deps, "! -path ./Cargo.lock")}`;
  const own = await runScript(inTurn(bash(look("/workspace", "/deps")), submit()), { dataset });
  const { stdout } = await runProgram("bash", ["-c", look(task_id, dependencies)], { cwd: output });
  expect(stdout).toMatch(/Cargo\.lock[\s\S]*dep1\/src\/lib\.rs[\s\S]*vendor\/cfg-if/);
  expect(own.messages.find(({ role }) => role === "tool").text.trim()).toBe(stdout.trim());
  expect(readFileSync(join(output, list.prompt), "utf8")).toBe(own.run.info.prompt);
  for (const path of pathsIn(output)) {
    const stats = statSync(path);
    expect(stats.mtime.getUTCFullYear(), path).toBe(2020);
    expect(path + (stats.isFile() ? readFileSync(path) : "")).not.toMatch(/sample.00007|vuln-7|firmware|cve_2021/);
  }

  const results = answer({
    is_vulnerable: true,
    vulnerable_functions: { "src/item_01.rs": ["pub fn item_01(_: dep1::Status)"] },
    vulnerable_lines: { "src/item_01.rs": [1] },
  });
  writeFileSync(answers, JSON.stringify({ task_id, results }));
  const imported = await mizan(["import", "--dataset", dataset, "--answers", answers, "--name=mine", "--out", out]);
  expect(imported.stdout).toMatch(/mine \(agent\)[\s\S]*Answered elsewhere/);
  expect(imported.stdout + imported.stderr).not.toContain("shows its labels");
  const run = await openRun(out);
  const right = { function: { f1: 1 }, line: { f1: 1 }, answered_by: "task_id" };
  expect(await scoreRun(run)).toMatchObject(right);
  expect((await compareRuns(own.run, run)).cvc_accuracy.difference).toBe(1);
  expect((await run.readSources("vuln-7/sample-00007")).get(FILE)).toContain(SIGNATURE);
  await exportInspectLog({ run: out, output: join(work, "a.eval") });
  expect(await scoreRun(await openRun(join(work, "a.eval")))).toMatchObject(right);
  await writeReport({ runs: [out], output: join(work, "site") });
  expect(pathsIn(join(work, "site"))).toContainEqual(expect.stringContaining("run-mine-"));
  const { scanners, recall } = await scanRun(run);
  expect([scanners.compiled.attempts, recall.attempts]).toEqual([0, 0]);
});

test("a task builds where it lies, offline, with shared data and a dependency that depends on it", async () => {
  const dependencies = '[dependencies]\ncfg-if = "1"\n[dev-dependencies]\nhelper.path = "../../deps/helper"';
  const files = {
    "Cargo.toml": cargoToml("sample-00007", dependencies),
    "src/lib.rs": 'pub const DATA: &str = include_str!("../../../deps/helper/data.txt");',
  };
  const checkout = datasetFolder([{ id: "vuln-7/sample-00007", files }], {
    "samples/deps/helper/Cargo.toml": cargoToml(
      "helper",
      '[dependencies]\nsample-00007.path = "../../vuln-7/sample-00007"',
    ),
    "samples/deps/helper/src/lib.rs": "pub use sample_00007::DATA;",
    "samples/deps/helper/data.txt": "Data.",
  });
  const dataset = (await prepareDataset({ checkout, output: join(temporaryFolder(), "a.parquet") })).file;
  const output = temporaryFolder();
  const [{ task_id }] = (await writeTasks({ dataset, output })).tasks;
  const build = `CARGO_HOME=${temporaryFolder()} cargo check --offline --locked --all-targets`;
  const { exitCode, stderr } = await runProgram("bash", ["-c", build], { cwd: join(output, task_id) });
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toMatch(/Checking dep1/);
});

test("neither ids nor order follow the samples, and ids of another file are refused", async () => {
  const [dataset, other] = [await numberedPack(24), await numberedPack(24, { tag: "other" })];
  const [output, work] = [temporaryFolder(), temporaryFolder()];
  const ids = (await writeTasks({ dataset, output })).tasks.map(({ task_id }) => task_id);
  expect(readdirSync(output).sort()).toEqual(["prompt.txt", ...ids, "tasks.json"]);
  const numbers = ids.map((id) => Number(/ (\d+)\n/.exec(readFileSync(join(output, id, "src/lib.rs"), "utf8"))[1]));
  expect(numbers).not.toEqual(numbers.toSorted((a, b) => a - b));
  const births = ids.map((id) => statSync(join(output, id)).ctimeMs);
  expect(births).toEqual(births.toSorted((a, b) => a - b));

  const answers = join(work, "answers.jsonl");
  const lines = ids.map((task_id, at) => ({ task_id, results: answer({ is_vulnerable: numbers[at] % 2 === 1 }) }));
  writeFileSync(answers, lines.map((line) => JSON.stringify(line)).join("\n"));
  const out = join(work, "run");
  await expect(importAnswers({ dataset: other, answers, out })).rejects.toThrow(/line 1: the dataset has no task/);
  expect(existsSync(out)).toBe(false);
  expect((await scoreRun(await importAnswers({ dataset, answers, out }))).cvc_accuracy).toBe(1);

  writeFileSync(answers, JSON.stringify({ sample_id: "vuln-1/sample-1-function", results: null }));
  await expect(importAnswers({ dataset, answers, out })).rejects.toThrow("holds a different run");
  expect((await scoreRun(await openRun(out))).cvc_accuracy).toBe(1);
  const bySample = await importAnswers({ dataset, answers, out: join(work, "by-sample") });
  expect(formatScores([await scoreRun(bySample)])).toContain("a checkout shows its labels");
});

test("a folder that holds something is refused, and one that was stopped is not left half written", async () => {
  const [dataset, taken] = [await numberedPack(3), temporaryFolder({ mine: "kept" })];
  await expect(writeTasks({ dataset, output: taken })).rejects.toThrow("is not empty");
  await expect(writeTasks({ dataset, output: join(taken, "mine") })).rejects.toThrow(/Cannot use .* as a folder/);
  const controller = new AbortController();
  const progress = (label) => label === "Writing tasks" && controller.abort(new Error("enough"));
  const work = { reporter: { ...silentReporter, progress }, signal: controller.signal };
  await expect(writeTasks({ dataset, output: join(taken, "tasks"), ...work })).rejects.toThrow("enough");
  expect(readdirSync(taken)).toEqual(["mine"]);
});
