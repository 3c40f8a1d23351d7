import type { Command } from "commander";
import { InputError } from "../../../base/errors.ts";
import type { WorkOptions } from "../../../base/reporter.ts";
import type { Recall } from "../../../results/recall/score-recall.ts";
import type { Run } from "../../../results/store/record.ts";
import { example } from "../../arguments.ts";
import { addScoreOptions, recallOption, type ScoreFlags } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Flags = ScoreFlags & Readonly<{ dataset?: string; answers?: string; cutoff?: string; recalls?: Recall[] }>;

export function addScoreCommand(parent: Command): void {
  const command = parent
    .command("score")
    .description("Score a run, a whole study, or answers made elsewhere.")
    .argument("[run...]", "run folders, Inspect .eval files, or folders that hold them")
    .option(
      "--cutoff <date>",
      "also score the bugs published by this day, and those after it (default: the model's own)",
    )
    .addOption(recallOption("also score the samples that the model recalled in this recall, and the others"))
    .option("--dataset <file>", "the parquet file that the answers are about")
    .option("--answers <file>", 'one JSON object a line: {"task_id": "…", "results": …}, or with "sample_id"');
  addScoreOptions(command)
    .addHelpText(
      "after",
      example(
        "mizan score runs/vanilla",
        "mizan score mizan-results --cutoff 2025-03-31",
        "mizan score runs/benign --recall recalls/benign",
        "mizan score --dataset dataset.parquet --answers answers.jsonl",
      ),
    )
    .action(async (paths: string[], { recall, ...given }: Flags & Readonly<{ recall?: string[] }>) => {
      const recalls = recall && (await (await import("../../../results/recall/find-recalls.ts")).openRecalls(recall));
      const flags = { ...given, recalls };
      const { namesSingleRuns } = await import("../../../results/find-runs.ts");
      const hasAnswers = (flags.dataset ?? flags.answers) !== undefined;
      if (!hasAnswers && (paths.length > 1 || !(await namesSingleRuns(paths)))) return scoreMany(paths, flags);
      const [path] = paths;
      const { scoreRun } = await import("../../../results/score/score.ts");
      const { formatScores } = await import("../../../results/format/format-score.ts");
      const { ownFirst } = await import("../../../results/recall/recalled-split.ts");
      const options = { ...flags, recalls: recalls && ownFirst(recalls, path ?? "") };
      const score = await withProgress(async (work) =>
        scoreRun(await open(path, flags, work), { ...options, ...work }),
      );
      if (flags.json) printJson(score);
      else printText(formatScores([score]));
    });
}

async function scoreMany(paths: readonly string[], { json, ...options }: Flags): Promise<void> {
  const [{ openRuns }, { scoreStudy }, { formatStudyScore }] = await Promise.all([
    import("../../../results/find-runs.ts"),
    import("../../../results/compare/score-study.ts"),
    import("../../../results/format/format-study.ts"),
  ]);
  const study = await withProgress((work) => scoreStudy(openRuns(paths, work), { ...options, ...work }));
  if (json) printJson(study);
  else printText(formatStudyScore(study));
}

async function open(path: string | undefined, { dataset, answers }: Flags, work: WorkOptions): Promise<Run> {
  if (path !== undefined && dataset === undefined && answers === undefined) {
    return (await import("../../../results/open-run.ts")).openRun(path);
  }
  if (path === undefined && dataset !== undefined && answers !== undefined) {
    return (await import("../../../evaluate/elsewhere/answers-file.ts")).openAnswers({ dataset, answers, ...work });
  }
  throw new InputError("Name either a run, or both --dataset and --answers.");
}
