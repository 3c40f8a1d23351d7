import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addPrepareDatasetCommand(parent: Command): void {
  parent
    .command("prepare-dataset")
    .description(
      "Pack the checkout in the current folder as one parquet file, with all that its samples need to build.",
    )
    .option("-o, --output <file>", "the file to write", "dataset.parquet")
    .option("-t, --tag <tag>", "a name for this variant, shown beside its scores")
    .addHelpText("after", example("mizan evaluate prepare-dataset -o benign.parquet -t benign"))
    .action(async ({ output, tag }: Readonly<{ output: string; tag?: string }>) => {
      const { prepareDataset } = await import("../../../dataset/parquet/prepare-dataset.ts");
      const { samples, info } = await withProgress((work) => prepareDataset({ checkout: ".", output, tag, ...work }));
      printText(
        `Packed ${samples.length} ${samples.length === 1 ? "sample" : "samples"} (${info.variant}) into ${output}`,
      );
    });
}
