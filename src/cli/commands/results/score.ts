import type { Command } from "commander";
import { InputError } from "../../../base/errors.ts";
import type { WorkOptions } from "../../../base/reporter.ts";
import type { Run } from "../../../results/store/record.ts";
import { example } from "../../arguments.ts";
import { addScoreOptions, type ScoreFlags } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Flags = ScoreFlags & Readonly<{ dataset?: string; answers?: string }>;

export function addScoreCommand(parent: Command): void {
  const command = parent
    .command("score")
    .description("Score a run, or answers made elsewhere.")
    .argument("[run]", "a run folder or an Inspect .eval file")
    .option("--dataset <file>", "the parquet file that the answers are about")
    .option("--answers <file>", 'one JSON object a line: {"sample_id": "…", "results": …}');
  addScoreOptions(command)
    .addHelpText(
      "after",
      example("mizan score runs/vanilla", "mizan score --dataset dataset.parquet --answers answers.jsonl"),
    )
    .action(async (path: string | undefined, flags: Flags) => {
      const { scoreRun } = await import("../../../results/score/score.ts");
      const { formatScores } = await import("../../../results/format/format-score.ts");
      const score = await withProgress(async (work) => scoreRun(await open(path, flags, work), { ...flags, ...work }));
      if (flags.json) printJson(score);
      else printText(formatScores([score]));
    });
}

async function open(path: string | undefined, { dataset, answers }: Flags, work: WorkOptions): Promise<Run> {
  if (path !== undefined && dataset === undefined && answers === undefined) {
    return (await import("../../../results/open-run.ts")).openRun(path);
  }
  if (path === undefined && dataset !== undefined && answers !== undefined) {
    return (await import("../../../results/answers-file.ts")).openAnswers({ dataset, answers, ...work });
  }
  throw new InputError("Name either a run, or both --dataset and --answers.");
}
