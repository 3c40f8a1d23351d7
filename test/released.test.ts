import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../src/base/paths.ts";
import { openPack } from "../src/dataset/parquet/open-pack.ts";
import { openRun, prepareDataset } from "../src/index.ts";
import { mizan } from "../src/testing/cli.ts";
import { temporaryFolder } from "../src/testing/folders.ts";
import { inTurn, startModelServer, submit, writeAnswer } from "../src/testing/model-server.ts";

const RUNS = "job/runs/openai-compatible_scripted";

function releasedCopy() {
  const folder = temporaryFolder();
  cpSync(packagePath("testdata/released"), folder, { recursive: true });
  return folder;
}

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Every number of a document with its path. Later releases may add figures and reword warnings. */
function figuresOf(value, path = "") {
  if (typeof value === "number") return { [path]: value };
  if (typeof value !== "object" || value === null) return {};
  return Object.assign({}, ...Object.entries(value).map(([key, inner]) => figuresOf(inner, `${path}/${key}`)));
}

test.each([
  ["vanilla", ["score", `${RUNS}/vanilla`]],
  ["benign", ["score", `${RUNS}/benign`]],
  ["eval", ["score", "vanilla.eval"]],
  ["compare", ["compare", `${RUNS}/vanilla`, `${RUNS}/benign`]],
])("every figure of %s is what the release gave", async (name, command) => {
  const cwd = releasedCopy();
  const released = figuresOf(readJson(cwd, "scores", `${name}.json`));
  expect(Object.keys(released).length).toBeGreaterThan(50);
  const { stdout } = await mizan([...command, "--json"], { cwd });
  expect(figuresOf(JSON.parse(stdout))).toMatchObject(released);
});

test.each([`${RUNS}/vanilla`, "vanilla.eval"])("%s opens with every attempt and message", async (path) => {
  const run = await openRun(join(releasedCopy(), path));
  expect(run.attempts).toHaveLength(8);
  for (const attempt of run.attempts) {
    const messages = await run.readTranscript(attempt);
    expect(messages).toHaveLength(attempt.messageCount);
    expect(messages[2]).toMatchObject({ role: "assistant", reasoning: "Look first." });
  }
});

test.each(["vanilla", "benign"])("the %s checkout packs to what the release packed", async (variant) => {
  const folder = join(releasedCopy(), "job/variants", variant);
  await prepareDataset({ checkout: join(folder, "checkout"), output: join(folder, "again.parquet") });
  const [released, again] = await Promise.all(
    ["dataset", "again"].map((name) => openPack(join(folder, `${name}.parquet`))),
  );
  expect(released.samples).toHaveLength(4);
  expect(again.samples).toMatchObject(released.samples);
  expect(again.info).toMatchObject({ ...released.info, digest: expect.any(String) });
  for (const { id } of released.samples) {
    expect(await again.readSource(id)).toEqual(await released.readSource(id));
    expect(await again.readProvenance(id)).toEqual(await released.readProvenance(id));
  }
});

test("a half-finished job resumes, and pays only for what was left", async () => {
  const cwd = releasedCopy();
  const records = (variant) => {
    const folder = join(cwd, RUNS, variant, "attempts");
    return Object.fromEntries(readdirSync(folder).map((name) => [name, readJson(folder, name)]));
  };
  const before = { vanilla: records("vanilla"), benign: records("benign") };
  const server = await startModelServer(inTurn(writeAnswer(), submit()));
  onTestFinished(() => server.close());
  const flags = [
    "--vuln-ids",
    "vuln-0001,vuln-0002",
    "--epochs",
    "2",
    "--prices",
    "input=3,output=15",
    ...server.flags,
  ];
  const { exitCode, stdout, stderr } = await mizan(["run", ...flags, "--out", "job", "--json"], { cwd });
  expect(exitCode, stderr).toBe(0);

  const firstRequests = server.requests.filter(({ turn }) => turn === 0);
  expect(firstRequests).toHaveLength(4);
  const { prompt } = readJson(packagePath("testdata/released"), RUNS, "benign/run.json").info;
  for (const { body } of firstRequests) expect(body.messages.at(-1).content).toBe(prompt);
  expect({ vanilla: records("vanilla"), benign: records("benign") }).toMatchObject(before);
  for (const { score } of JSON.parse(stdout).runs)
    expect(score).toMatchObject({ scored: 8, errored: 0, unfinished: 0 });
});
