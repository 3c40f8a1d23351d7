import type { Command } from "commander";
import type { SampleFilters } from "../../../dataset/filters.ts";
import { example } from "../../arguments.ts";
import { addFilterOptions, filtersOf } from "../../options/filter-options.ts";
import { printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Options = SampleFilters & Readonly<{ dataset?: string; output: string; force?: boolean }>;

export function addCheckoutCommand(parent: Command): void {
  const command = parent
    .command("checkout")
    .description("Copy samples of a dataset into a cargo workspace of their own.")
    .option(
      "--dataset <folder-or-url>",
      "a folder, or a git URL with optional #ref (default: this folder, else the starter)",
    )
    .option("-o, --output <folder>", "where to put the checkout", "output");
  addFilterOptions(command)
    .option("--force", "replace a checkout that is already in the output folder")
    .addHelpText("after", example("mizan checkout --level function --cwe-types 416 --include-fixed -o work"))
    .action(async (options: Options) => {
      const { checkout } = await import("../../../dataset/checkout/checkout.ts");
      const { dataset, output, force } = options;
      const { samples } = await withProgress((work) =>
        checkout({ dataset, output, force, ...filtersOf(options), ...work }),
      );
      const vulnerable = samples.filter(({ labels }) => labels.isVulnerable).length;
      printText(`Checked out ${vulnerable} vulnerable and ${samples.length - vulnerable} fixed samples into ${output}`);
    });
}
