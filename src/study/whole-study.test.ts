import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { diffSample } from "../results/samples/diff-sample.ts";
import { mizan } from "../testing/cli.ts";
import { datasetFiles, FIRST_BYTE } from "../testing/datasets.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { inTurn, submit, writeAnswer } from "../testing/model-server.ts";
import { scriptedModel } from "../testing/numbered-pack.ts";
import { planJob } from "./plan-job.ts";
import { runJob } from "./run-job.ts";
import { statusOf } from "./status.ts";
import { planVariants } from "./variant-plan.ts";

const DATASET = datasetFiles([{ id: "one/a-function" }, { id: "two/b-function" }]);
const SOURCE = "data/samples/one/a-function/src/lib.rs";

/** A folder with the dataset in `data/`, and other files. */
function project(files) {
  const dataset = Object.entries(DATASET).map(([path, text]) => [`data/${path}`, text]);
  return temporaryFolder({ ...Object.fromEntries(dataset), ...files });
}

test("a study is planned, piloted, grown, capped and finished, and a co-author repeats it", async () => {
  let firstStatus;
  const script = async (request) => {
    firstStatus ??= statusOf({ runs: [out] });
    await firstStatus;
    return inTurn(writeAnswer(), submit())(request);
  };
  const servers = [await scriptedModel(script), await scriptedModel(script)];
  const requests = () => servers.map((server) => server.requests.length);
  // A reply costs one dollar of the first model, and two of the second.
  const models = servers.map(
    ({ baseUrl }, index) =>
      `[[models]]\nmodel = "openai-compatible/m${index}"\nbase-url = "${baseUrl}"\n` +
      `prices = { input = ${5000 * (index + 1)}, output = ${50_000 * (index + 1)} }\n`,
  );
  const head = `dataset = "data"\nout = "out"\nverify = false\nseeds = [1, 2]
variants = ["vanilla", { name = "returns", mutations = ["explicit-return"] }]\n`;
  const folder = project({ "plan.toml": `\ufeff${[head, ...models].join("").replaceAll("\n", "\r\n")}` });
  const [study, out] = [join(folder, "plan.toml"), join(folder, "out")];

  const guess = await planJob({ study });
  expect(guess).toMatchObject({ attempts: 12, attempts_left: 12, billed_usd: 0 });
  expect(guess.models[0].basis).toContain("no finished attempt");
  expect([existsSync(out), requests()]).toEqual([false, [0, 0]]);

  await runJob({ study, vulnIds: ["one"] });
  expect(await firstStatus).toMatchObject({ state: "running", attempts: 6, unfinished: 6 });
  const plan = await planJob({ study });
  expect(plan).toMatchObject({ attempts_left: 6, billed_usd: 18, cost_usd: { low: 9, high: 36 } });
  expect(plan.models[0].basis).toContain("3 finished attempts");

  expect((await runJob({ study, costLimit: 21, concurrency: 1 })).limit_reached).toContain("the limit is $21.00");
  const capped = await statusOf({ runs: [out] });
  expect(capped).toMatchObject({ state: "stopped", billed_usd: requests()[0] + 2 * requests()[1] });
  expect(capped.billed_usd).toBeGreaterThanOrEqual(21);
  expect(capped.billed_usd).toBeLessThan(21 + 1 + 2);

  // A part of the study has no limit of its own.
  const [part, before] = [{ study, costLimit: 21, models: ["openai-compatible/m1"], seeds: [3] }, requests()];
  const { billed_usd, other_billed_usd } = await planJob(part);
  expect(billed_usd + other_billed_usd).toBe(capped.billed_usd);
  const stopped = await runJob({ ...part, seeds: [2], variants: ["returns"] });
  expect([stopped.limit_reached, requests()]).toEqual([expect.stringContaining(`$${capped.billed_usd}.00`), before]);

  const done = await runJob({ study, costLimit: 100 });
  expect(requests()).toEqual([12, 12]);
  expect(done.runs.map(({ score }) => score.scored)).toEqual([2, 2, 2, 2, 2, 2]);
  expect(done.pooled).toMatchObject(Array(2).fill({ variant: "returns", seeds: [1, 2], summary: { samples: 2 } }));

  const { files } = await diffSample({ source: done.runs[1].folder, sample: "b-function" });
  const checkout = join(out, "variants/returns-seed-1/checkout");
  const mutated = readFileSync(join(checkout, "samples/two/b-function/src/lib.rs"), "utf8");
  expect(mutated).toContain("return");
  expect(applyPatch(FIRST_BYTE, files[0].patch)).toBe(mutated);
  expect((await diffSample({ source: checkout, sample: "two/b-function" })).files).toEqual(files);

  const theirs = project({});
  cpSync(done.study, join(theirs, "sent/study.toml"));
  const again = { study: join(theirs, "sent/study.toml"), out: join(theirs, "again") };
  expect(await planJob(again)).toMatchObject({ attempts_left: 12, cost_limit: 100, differences: [] });
  appendFileSync(join(theirs, SOURCE), "\npub fn added() {}\n");
  const { differences } = await runJob({
    ...again,
    models: ["openai-compatible/m0"],
    variants: ["vanilla"],
    temperature: 1,
  });
  expect(differences).toEqual([
    expect.stringMatching(/^samples was 2, digest/),
    expect.stringMatching(/^variant vanilla was /),
    "openai-compatible_m1 is left out",
    expect.stringMatching(/^variants was /),
    "openai-compatible_m0: temperature was not set, and is now 1",
  ]);
});

const MINE = `import { InputError, type Mutation } from "rustmizan";
import { greeting } from "./greeting.js";
const mutation: Mutation = {
  name: "greet",
  category: "robustness",
  summary: InputError.name,
  examples: [],
  *sites({ crate }) {
    for (const { path } of crate.files) yield { edits: [{ file: path, span: { start: 0, end: 0 }, parts: [greeting] }] };
  },
};
export default mutation;
`;

test("a mutation in a file that imports rustmizan is ablated where no node_modules is, and may not change after", async () => {
  const cwd = project({ "mine.ts": MINE, "greeting.ts": 'export const greeting: string = "// Hello\\n";' });
  const args =
    "run --dataset data --vuln-ids one --no-verify -m ./mine.ts explicit-return --variant-name both --ablate both";
  const { exitCode, stdout, stderr } = await mizan(args.split(" "), { cwd });
  expect(exitCode, stderr).toBe(0);
  for (const row of ["greet +alone", "explicit-return +alone", "greet +in both", "explicit-return +in both"])
    expect(stdout).toMatch(new RegExp(`${row} +1 `));

  writeFileSync(join(cwd, "mine.ts"), MINE.replace("[greeting]", "[greeting, greeting]"));
  await expect(planJob({ study: join(cwd, "mizan-results/study.toml") })).rejects.toThrow("other code");
});

test("an ablation has vanilla, the variant, each mutation alone and the variant without each, under readable names", async () => {
  const names = (await planVariants({ ablate: ["neutral"], seeds: [42, 7] })).map(({ folderName }) => folderName);
  expect(new Set(names).size).toBe(1 + 2 * (1 + 9 + 9));
  expect(names).toEqual(
    expect.arrayContaining(["vanilla", "neutral", "for-to-while", "neutral-without-use-reorder-seed-7"]),
  );
});
