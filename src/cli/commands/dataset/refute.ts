import type { Command } from "commander";
import type { RefutationOptions } from "../../../curation/add-refutation.ts";
import { example, wholeNumber } from "../../arguments.ts";
import { sandboxOption } from "../../options/evaluation-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Options = Pick<RefutationOptions, "sample" | "epoch" | "dataset" | "sandbox"> & Readonly<{ json?: boolean }>;

export function addRefuteCommand(parent: Command): void {
  parent
    .command("refute")
    .description("Add an agent's proof of a fault in a fixed sample to a dataset, as a refutation. No label changes.")
    .argument("<run>", "a run folder, made with --ask-proof")
    .requiredOption("--sample <id>", "the path_to_crate of the disputed sample")
    .option("--epoch <n>", "whose proof to take (default: the first that shows a fault)", wholeNumber(1))
    .option("--dataset <folder>", "the dataset to add to", ".")
    .addOption(sandboxOption("where the program is built and run"))
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      example("mizan dataset refute runs/vanilla --sample vuln-0003/sample-10003-file --dataset my-dataset"),
    )
    .action(async (run: string, { json, ...options }: Options) => {
      const { addRefutation } = await import("../../../curation/add-refutation.ts");
      const refutation = await withProgress((work) => addRefutation({ run, ...options, ...work }));
      const { added, file, fault, sample } = refutation;
      if (json) printJson(refutation);
      else printText(`${added ? "Added" : "The dataset already has"} ${file}, which shows ${fault} in ${sample}.`);
    });
}
