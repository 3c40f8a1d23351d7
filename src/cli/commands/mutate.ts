import type { Command } from "commander";
import { WorkError } from "../../base/errors.ts";
import type { MutateCheckoutOptions } from "../../mutate/checkout/mutate-checkout.ts";
import { example, list } from "../arguments.ts";
import { addMutationOptions } from "../options/mutation-options.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Options = Omit<MutateCheckoutOptions, "checkout"> & Readonly<{ json?: boolean }>;

export function addMutateCommand(parent: Command): void {
  const command = parent
    .command("mutate")
    .description("Mutate the samples of the checkout in this folder, in place. The same command again resumes.")
    .option(
      "-m, --mutations <name...>",
      'mutations or .ts files in order, after the variant\'s (default: "all"); see "mizan mutations"',
      list,
    )
    .option("--variant <name>", "vanilla, neutral, benign, malignant or rust-specific");
  addMutationOptions(command)
    .option("--json", "print the summary as JSON")
    .addHelpText(
      "after",
      example("mizan mutate --variant benign --seed 7", "mizan mutate -m remove-comments -m for-to-while"),
    )
    .action(async ({ json, ...options }: Options) => {
      const { mutateCheckout } = await import("../../mutate/checkout/mutate-checkout.ts");
      const { failureOf, formatSummary } = await import("../../mutate/checkout/summary.ts");
      const summary = await withProgress((work) => mutateCheckout({ checkout: ".", ...options, ...work }));
      if (json) printJson(summary);
      else printText(formatSummary(summary));
      const failure = failureOf(summary);
      if (failure !== undefined) throw new WorkError(failure);
    });
}
