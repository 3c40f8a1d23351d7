import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { addScoreOptions, recallOption, type ScoreFlags } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Flags = ScoreFlags & Readonly<{ recall?: string[]; cutoff?: string; metric?: string }>;

export function addContaminationCommand(parent: Command): void {
  const command = parent
    .command("contamination")
    .summary("Show whether each model finds the bugs or remembers them.")
    .description(
      "For each model: what it recognises in each variant, its scores on recalled and other samples,\n" +
        "its scores before and after its cut-off, and the paired effect of each variant.",
    )
    .argument("<run...>", "jobs, run folders, Inspect .eval files, or folders that hold them")
    .addOption(recallOption("recalls that lie outside those folders"))
    .option("--cutoff <date>", "the end of the training data, for every model (default: each one's own)")
    .option("--metric <key>", "what the tables show, such as line.f1 (default: cvc_accuracy)");
  addScoreOptions(command)
    .addHelpText(
      "after",
      example("mizan contamination mizan-results", "mizan contamination runs --recall recalls --cutoff 2025-03-31"),
    )
    .action(async (paths: string[], { json, metric, recall = [], ...options }: Flags) => {
      const [{ openRuns }, { openRecalls }, { contaminationOf }, { formatContamination }] = await Promise.all([
        import("../../../results/find-runs.ts"),
        import("../../../results/recall/find-recalls.ts"),
        import("../../../results/recall/contamination.ts"),
        import("../../../results/recall/format-recall.ts"),
      ]);
      if (metric !== undefined) (await import("../../../results/format/format-study.ts")).checkMetricKey(metric);
      const view = await withProgress(async (work) =>
        contaminationOf(openRuns(paths, work), { ...options, ...work, recalls: await openRecalls(recall, paths) }),
      );
      if (json) printJson(view);
      else printText(formatContamination(view, metric));
    });
}
