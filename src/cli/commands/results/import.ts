import type { Command } from "commander";
import { InputError } from "../../../base/errors.ts";
import type { WorkOptions } from "../../../base/reporter.ts";
import type { Run } from "../../../results/store/record.ts";
import { example } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Flags = Readonly<{ out: string; dataset?: string; answers?: string; name?: string; json?: boolean }>;

export function addImportCommand(parent: Command): void {
  parent
    .command("import")
    .description("Turn an Inspect log, or answers made elsewhere, into a run folder, and score its raw answers.")
    .argument("[file]", "an .eval file")
    .option("--dataset <file>", "the parquet file that the answers are about")
    .option("--answers <file>", 'one JSON object a line: {"task_id": "…", "results": …}')
    .option("--name <name>", "who answered (default: the name of the answers file)")
    .requiredOption("--out <folder>", "the run folder to make")
    .option("--json", "print the scores as JSON")
    .addHelpText(
      "after",
      example(
        "mizan import first.eval --out runs/first",
        "mizan import --dataset dataset.parquet --answers answers.jsonl --name my-agent --out runs/mine",
      ),
    )
    .action(async (file: string | undefined, flags: Flags) => {
      const [{ scoreRun }, { formatScores }] = await Promise.all([
        import("../../../results/score/score.ts"),
        import("../../../results/format/format-score.ts"),
      ]);
      const score = await scoreRun(await withProgress((work) => importRun(file, flags, work)));
      if (flags.json) printJson(score);
      else printText(formatScores([score]));
    });
}

async function importRun(file: string | undefined, flags: Flags, work: WorkOptions): Promise<Run> {
  const { out, dataset, answers, name } = flags;
  if (file !== undefined && (dataset ?? answers ?? name) === undefined) {
    return (await import("../../../results/inspect/import/import-log.ts")).importInspectLog({ file, out, ...work });
  }
  if (file === undefined && dataset !== undefined && answers !== undefined) {
    const { importAnswers } = await import("../../../evaluate/elsewhere/import-answers.ts");
    return importAnswers({ dataset, answers, name, out, ...work });
  }
  throw new InputError("Name either an Inspect log alone, or both --dataset and --answers.");
}
