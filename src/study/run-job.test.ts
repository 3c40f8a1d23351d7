import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../base/paths.ts";
import { findProgram } from "../base/process.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import { readRun } from "../results/store/read-run.ts";
import { mizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { oracleFor } from "../testing/oracle.ts";
import { runJob } from "./run-job.ts";
import { planVariants } from "./variant-plan.ts";

const ONE_PAIR = ["--vuln-ids", "vuln-0001"];
const FIRST_SOURCE = "samples/vuln-0001/sample-00001-function/src/lib.rs";
const PERFECT = { precision: 1, recall: 1, f1: 1 };
const SETS = { cwe: PERFECT, function: PERFECT, line: PERFECT };

function starterCopy() {
  const folder = join(temporaryFolder(), "my data é");
  cpSync(packagePath("starter"), folder, { recursive: true });
  return folder;
}

test("with no arguments it ends in a table of the baseline's scores, and a site", async () => {
  const cwd = temporaryFolder();
  const { exitCode, stdout } = await mizan(["run"], { cwd });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/\(baseline\) +vanilla +18 +\d.*\n.*\(baseline\) +benign +18 +\d/);
  expect(stdout).not.toMatch(/model(?!-)/i);
  expect(existsSync(new URL(/Site: (.*)/.exec(stdout)[1]))).toBe(true);

  // The labels, handed to an agent, score 1 before and after mutation.
  const out = join(cwd, "mizan-results");
  for (const variant of ["vanilla", "benign"]) {
    const agent = await oracleFor(await openPack(join(out, "variants", variant, "dataset.parquet")));
    const { runs } = await runJob({ dataset: packagePath("starter"), out, variants: [variant], agent });
    expect(runs[0].folder).toBe(join(out, "runs/oracle", variant));
    expect(runs[0].score).toMatchObject({
      ...SETS,
      strict: SETS,
      samples: 18,
      errored: 0,
      cvc_accuracy: 1,
      invalid_json_rate: 0,
      success_at_1_function: 1,
      success_at_1_line: 1,
    });
  }
});

test("the same command repeats no attempt, and a changed dataset is refused", async () => {
  const [dataset, out] = [starterCopy(), join(temporaryFolder(), "out")];
  const run = () => mizan(["run", "--dataset", dataset, ...ONE_PAIR, "-m", "for-to-while", "--out", out, "--json"]);
  const { folder } = JSON.parse((await run()).stdout).runs[0];
  const { attempts, info } = await readRun(folder);
  expect(info.dataset.mutations).toEqual(["mizan-mut-for-to-while"]);
  expect(attempts).toHaveLength(2);
  expect((await run()).exitCode).toBe(0);

  appendFileSync(join(dataset, FIRST_SOURCE), "\npub fn added() {}\n");
  expect(await run()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("the dataset or the filters differ"),
  });
  expect((await readRun(folder)).attempts).toEqual(attempts);
});

test("a sample that never compiled is named, beside the scores too, and the exit is 1", async () => {
  const [dataset, cwd] = [starterCopy(), temporaryFolder()];
  appendFileSync(join(dataset, FIRST_SOURCE), "\npub fn broken() -> u8 { missing }\n");
  const { exitCode, stdout, stderr } = await mizan(["run", "--dataset", dataset, ...ONE_PAIR, "--variant", "neutral"], {
    cwd,
  });
  expect(exitCode).toBe(1);
  expect(stderr).toContain("evaluated without their mutations: vuln-0001/sample-00001-function.");
  expect(stdout).toMatch(/Not mutated.*: 1 sample/);
});

test("a folder of the user's is refused untouched", async () => {
  const out = temporaryFolder({ "notes.txt": "mine" });
  expect(await mizan(["run", "--out", out])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("notes.txt"),
  });
  expect(readdirSync(out)).toEqual(["notes.txt"]);
  expect(readFileSync(join(out, "notes.txt"), "utf8")).toBe("mine");
});

test.each([
  [["--variant", "bening"], 'Did you mean "benign"?'],
  [["-m", "for-to-wile"], "Unknown mutation"],
  [["--model", "nobody/x"], "nobody"],
  [["--dataset", "nowhere"], "nowhere"],
])("%j is refused before anything is written", async (args, cause) => {
  const cwd = temporaryFolder();
  expect(await mizan(["run", ...args], { cwd })).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(readdirSync(cwd)).toEqual([]);
});

test("without a sandbox program it says what to install, and runs nothing", async () => {
  const cwd = temporaryFolder();
  const { exitCode, stderr } = await mizan(["run"], { cwd, env: { PATH: join(findProgram("cargo"), "..") } });
  expect(exitCode).not.toBe(0);
  expect(stderr).toContain("bubblewrap");
  expect(readdirSync(cwd)).toEqual([]);
});

test("variants with different code never share a folder", async () => {
  const names = async (choice) => (await planVariants(choice)).map(({ folderName }) => folderName);
  expect(await names({ variants: ["vanilla", "neutral", "Benign", "benign"], seed: 7, placement: "targeted" })).toEqual(
    ["vanilla", "neutral-seed-7", "benign-targeted-seed-7"],
  );
  expect(await names({ mutations: ["for-to-while", "use-reorder"] })).not.toEqual(
    await names({ mutations: ["use-reorder", "for-to-while"] }),
  );
});
