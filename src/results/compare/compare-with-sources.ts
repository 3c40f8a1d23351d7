import { flagUnsafe } from "../score/baselines.ts";
import type { Run } from "../store/record.ts";
import { type CompareOptions, type Comparison, compareRuns } from "./compare.ts";

/** `compareRuns`, with the baseline that has to read the sources. */
export async function compareWithSources(a: Run, b: Run, options: CompareOptions = {}): Promise<Comparison> {
  const flag = (run: Run) =>
    flagUnsafe({ ...run, samples: run.samples.filter(({ evidence }) => evidence?.label === "confirmed") }, options);
  return compareRuns(a, b, options, { a: await flag(a), b: await flag(b) });
}
