import { join } from "node:path";
import { exists } from "../base/files.ts";
import { foldersAt } from "../results/find-runs.ts";
import { readCharges } from "../results/store/bill.ts";
import { HEADER_FILES, RECALLS_FOLDER, RUNS_FOLDER } from "../results/store/layout.ts";
import { RunningBill } from "../results/store/running-bill.ts";
import { readAttempts, readHeader } from "../results/store/stored-files.ts";
import type { Study } from "./study.ts";

/**
 * What counts against the cost limit beside the command's own runs. With a study file that is every other run of the
 * folder, since flags that pick a part of the study must not start its limit afresh.
 */
export async function billedForOtherRuns({ out, file, options, runs, recalls }: Study): Promise<number> {
  if (file === undefined || options.costLimit === undefined) return 0;
  const own = new Set([...runs, ...recalls].map(({ folder }) => folder));
  let usd = 0;
  for (const [kind, parent] of [
    ["run", RUNS_FOLDER],
    ["recall", RECALLS_FOLDER],
  ] as const) {
    for (const folder of await foldersAt(join(out, parent), kind)) {
      if (own.has(folder) || !(await exists(join(folder, HEADER_FILES[kind])))) continue;
      const header = await readHeader(folder, kind);
      usd += new RunningBill(await readCharges(folder, header, await readAttempts(folder, header))).knownUsd;
    }
  }
  return usd;
}
