import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { addScoreOptions, type ScoreFlags } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";

export function addCompareCommand(parent: Command): void {
  const command = parent
    .command("compare")
    .description("Give the paired differences between two runs, B minus A, and the verdicts that flipped.")
    .argument("<run-a>", "a run folder or an Inspect .eval file")
    .argument("<run-b>", "another model on the same variant, or the same model on another variant");
  addScoreOptions(command)
    .addHelpText("after", example("mizan compare runs/vanilla runs/benign"))
    .action(async (a: string, b: string, flags: ScoreFlags) => {
      const { openRun } = await import("../../../results/open-run.ts");
      const { compareRuns } = await import("../../../results/compare/compare.ts");
      const { formatComparison } = await import("../../../results/compare/format-comparison.ts");
      const comparison = await compareRuns(await openRun(a), await openRun(b), flags);
      if (flags.json) printJson(comparison);
      else printText(formatComparison(comparison));
    });
}
