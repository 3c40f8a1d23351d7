import { type Command, Option } from "commander";
import { WorkError } from "../../base/errors.ts";
import type { MutateCheckoutOptions } from "../../pipeline/mutate-checkout.ts";
import { example, list, wholeNumber } from "../arguments.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Options = Omit<MutateCheckoutOptions, "checkout"> & Readonly<{ json?: boolean }>;

export function addMutateCommand(parent: Command): void {
  parent
    .command("mutate")
    .description("Mutate the samples of the checkout in this folder, in place. The same command again resumes.")
    .option(
      "-m, --mutations <name...>",
      'mutations in order, after the variant\'s (default: "all"); see "mizan mutations"',
      list,
    )
    .option("--variant <name>", "vanilla, neutral, benign, malignant or rust-specific")
    .option("-s, --seed <n>", "the same seed gives the same bytes", wholeNumber(0), 42)
    .addOption(
      new Option("--placement <where>", "put cues everywhere, or only near labelled lines")
        .choices(["blind", "targeted"])
        .default("blind"),
    )
    .option("--jobs <n>", "compilers at once (default: one for each core)", wholeNumber(1))
    .option("--json", "print the summary as JSON")
    .addHelpText(
      "after",
      example("mizan mutate --variant benign --seed 7", "mizan mutate -m remove-comments -m for-to-while"),
    )
    .action(async ({ json, ...options }: Options) => {
      const { mutateCheckout } = await import("../../pipeline/mutate-checkout.ts");
      const { failureOf, formatSummary } = await import("../../pipeline/summary.ts");
      const summary = await withProgress((work) => mutateCheckout({ checkout: ".", ...options, ...work }));
      if (json) printJson(summary);
      else printText(formatSummary(summary));
      const failure = failureOf(summary);
      if (failure !== undefined) throw new WorkError(failure);
    });
}
