import { counted } from "../../format/wording.ts";
import { coverageOfRun } from "../../score/results.ts";
import { openOwnPack } from "../../store/read-run.ts";
import type { Run } from "../../store/record.ts";

const PLAIN_VARIANT = /^(mizan-)?(vanilla|neutral|benign|malignant|rust-specific)$/;
/** Packs of other tools and of 0.1.0 do not say how large their dataset was, so these are known by their name. */
export const DATASET_SIZES: ReadonlyMap<string, number> = new Map([
  ["RustMizan", 173],
  ["rustmizan starter", 18],
]);

/** Why the log of the run at `path` may not pass for what its tag says. */
export async function exportWarnings(run: Run, path: string): Promise<string[]> {
  const { variant, benchmarkName, wholeSize = 0 } = run.info.dataset;
  const { samples, errored, unfinished, scored } = coverageOfRun(run);
  const packed = (await openOwnPack(path, run))?.samples.length ?? 0;
  const whole = Math.max(packed, wholeSize, DATASET_SIZES.get(benchmarkName) ?? 0);
  const lacking = errored + unfinished;
  return [
    lacking > 0 && `${lacking} of ${lacking + scored} attempts have no score, so the log is marked "cancelled".`,
    PLAIN_VARIANT.test(variant) &&
      samples < whole &&
      `The log is tagged "${variant}", but holds only a part of the dataset: ${samples} of ${counted(whole, "sample")}. A leaderboard would rank it among whole runs. To name the part, pack it with prepare-dataset --tag.`,
    variant === "unknown" && 'The dataset does not say how it was mutated, so the log is tagged "unknown".',
  ].filter((warning) => warning !== false);
}
