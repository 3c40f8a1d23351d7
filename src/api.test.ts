import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareRuns, evaluate, InputError, runJob, scoreRun } from "./index.ts";
import { temporaryFolder } from "./testing/folders.ts";
import { madeUpRun, pairsOfTwins, verdictOnly } from "./testing/made-up-runs.ts";

const run = madeUpRun(pairsOfTwins(2), () => verdictOnly(true));

test("an unknown option is refused before any work is done", async () => {
  const out = join(temporaryFolder(), "out");
  await expect(runJob({ out, variant: "benign" })).rejects.toThrow(/runJob has no option "variant".*variants/);
  await expect(evaluate({ out, dataset: "a.parquet", tokenlimit: 5 })).rejects.toThrow(/no option "tokenlimit"/);
  await expect(compareRuns(run, run, { sead: 1 })).rejects.toThrow(InputError);
  expect(existsSync(out)).toBe(false);
});

test("known options, undefined ones and none at all are taken", async () => {
  for (const options of [{ seed: 1, other: undefined }, undefined]) {
    expect((await scoreRun(run, options)).cvc_accuracy).toBe(0.5);
  }
});
