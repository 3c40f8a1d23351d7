import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { addScoreOptions, type ScoreFlags } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Flags = ScoreFlags & Readonly<{ metric?: string }>;

export function addCompareCommand(parent: Command): void {
  const command = parent
    .command("compare")
    .summary("Give the paired differences between two runs, or all those of a study.")
    .description(
      "Give the paired differences between two runs, B minus A, and the verdicts that flipped.\n" +
        "With more runs, or a folder of them: the effect of each variant, mutation and model, with the seeds pooled.",
    )
    .argument("<run...>", "run folders, Inspect .eval files, or folders that hold them")
    .option("--metric <key>", "what a study's tables show, such as line.f1 (default: cvc_accuracy)");
  addScoreOptions(command)
    .addHelpText(
      "after",
      example("mizan compare runs/vanilla runs/benign", "mizan compare mizan-results --metric function.f1"),
    )
    .action(async (paths: string[], flags: Flags) => {
      const [a, b, ...more] = paths;
      const { namesSingleRuns } = await import("../../../results/find-runs.ts");
      const areTwo = a !== undefined && b !== undefined && more.length === 0 && (await namesSingleRuns(paths));
      await (areTwo && flags.metric === undefined ? compareTwo(a, b, flags) : compareMany(paths, flags));
    });
}

async function compareTwo(a: string, b: string, flags: Flags): Promise<void> {
  const { openRun } = await import("../../../results/open-run.ts");
  const { compareWithSources } = await import("../../../results/compare/compare-with-sources.ts");
  const { formatComparison } = await import("../../../results/compare/format-comparison.ts");
  const comparison = await compareWithSources(await openRun(a), await openRun(b), flags);
  if (flags.json) printJson(comparison);
  else printText(formatComparison(comparison));
}

async function compareMany(paths: readonly string[], { json, metric, ...options }: Flags): Promise<void> {
  const [{ openRuns }, { compareStudy }, { checkMetricKey, formatStudyComparison }] = await Promise.all([
    import("../../../results/find-runs.ts"),
    import("../../../results/compare/compare-study.ts"),
    import("../../../results/format/format-study.ts"),
  ]);
  if (metric !== undefined) checkMetricKey(metric);
  const comparison = await withProgress((work) => compareStudy(openRuns(paths, work), { ...options, ...work }));
  if (json) printJson(comparison);
  else printText(formatStudyComparison(comparison, metric));
}
