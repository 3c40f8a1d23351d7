import type { Command } from "commander";
import { InputError, WorkError } from "../../base/errors.ts";
import type { Selection } from "../../evaluate/selection.ts";
import { example } from "../arguments.ts";
import { addEvaluationOptions, addSelectionOptions, type EvaluationFlags } from "../options/evaluation-options.ts";
import { addSampleOptions } from "../options/filter-options.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Flags = EvaluationFlags & Selection & Readonly<{ out: string; json?: boolean }>;

export function addEvaluateRunCommand(parent: Command): void {
  const command = parent
    .command("run")
    .description("Run an agent on every sample of a parquet file. The same command again resumes.")
    .argument("<parquet>", "a file made by prepare-dataset")
    .requiredOption("--out <folder>", "the run folder");
  addSelectionOptions(addSampleOptions(addEvaluationOptions(command)))
    .option("--json", "print the scores as JSON")
    .addHelpText(
      "after",
      example(
        "mizan evaluate run dataset.parquet --out runs/baseline --agent baseline",
        "mizan evaluate run dataset.parquet --out runs/local --model openai-compatible/qwen --base-url http://127.0.0.1:8080/v1",
      ),
    )
    .action(run);
}

async function run(dataset: string, flags: Flags): Promise<void> {
  if ((flags.model ?? flags.agent ?? flags.agentCommand) === undefined) {
    throw new InputError("Say who answers: --model PROVIDER/NAME, --agent-command CMD, or --agent baseline.");
  }
  const [{ evaluate }, { scoreRun }, { formatScores }] = await Promise.all([
    import("../../evaluate/evaluate.ts"),
    import("../../results/score/score.ts"),
    import("../../results/format/format-score.ts"),
  ]);
  const score = await scoreRun(await withProgress((work) => evaluate({ ...flags, dataset, ...work })));
  if (flags.json) printJson(score);
  else printText(formatScores([score]));
  if (score.errored + score.unfinished > 0) {
    throw new WorkError(`${score.errored} errored, ${score.unfinished} unfinished. The same command resumes the run.`);
  }
}
