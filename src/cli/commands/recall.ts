import type { Command } from "commander";
import { WorkError } from "../../base/errors.ts";
import type { RecallOptions } from "../../evaluate/recall/recall.ts";
import { example } from "../arguments.ts";
import { addModelOptions, addSelectionOptions, codeLimitOption } from "../options/evaluation-options.ts";
import { addSampleOptions } from "../options/filter-options.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

export function addRecallCommand(parent: Command): void {
  const command = parent
    .command("recall")
    .summary("Ask a model which crate and advisory each sample is.")
    .description(
      "Show a model each sample as an agent would see it, and ask which crate and advisory it recalls.\n" +
        "The same command again resumes.",
    )
    .argument("<parquet>", "a file made by prepare-dataset")
    .requiredOption("--out <folder>", "the recall folder");
  addSelectionOptions(addSampleOptions(addModelOptions(command).addOption(codeLimitOption())))
    .option("--json", "print the shares and every reply as JSON")
    .addHelpText("after", example("mizan recall dataset.parquet --out recalls/benign --model anthropic/NAME"))
    .action(async (dataset: string, { json, ...flags }: RecallOptions & Readonly<{ json?: boolean }>) => {
      const [{ recall }, { formatRecall }] = await Promise.all([
        import("../../evaluate/recall/recall.ts"),
        import("../../results/recall/format-recall.ts"),
      ]);
      const { score } = await withProgress((work) => recall({ ...flags, dataset, ...work }));
      if (json) printJson(score);
      else printText(formatRecall(score));
      if (score.errored + score.unfinished > 0) {
        throw new WorkError(`${score.errored} errored, ${score.unfinished} unfinished. The same command resumes.`);
      }
    });
}
