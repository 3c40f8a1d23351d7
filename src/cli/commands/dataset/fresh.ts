import type { Command } from "commander";
import { WorkError } from "../../../base/errors.ts";
import { example, list } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Options = Readonly<{ output: string; advisory?: string[]; list?: string; json?: boolean }>;

export function addDatasetFreshCommand(parent: Command): void {
  parent
    .command("fresh")
    .description("Rebuild the fresh set, pairs from advisories of 2025 and later, from the crates registry.")
    .option("-o, --output <folder>", "the dataset to make, or to complete", "fresh")
    .option("--advisory <id>", "only this advisory (repeatable)", list)
    .option("--list <file>", "a list of your own, in place of the one in the package")
    .option("--json", "print which pairs were added, were there already, or failed")
    .addHelpText("after", example("mizan dataset fresh -o fresh", "mizan run --dataset fresh --variant benign"))
    .action(async ({ output, advisory, list, json }: Options) => {
      const { buildFreshSet } = await import("../../../curation/advisories/fresh-set.ts");
      const result = await withProgress((work) => buildFreshSet({ output, advisories: advisory, list, ...work }));
      const { labelOrigin, added, present, failed } = result;
      if (json) printJson(result);
      else printText(`Pairs in ${output} (${labelOrigin}): ${added.length} added, ${present.length} already there.`);
      if (failed.length === 0) return;
      const reasons = failed.map(({ advisory, reason }) => `${advisory}: ${reason}`);
      throw new WorkError(
        ["Some pairs could not be rebuilt. The same command tries them again.", ...reasons].join("\n"),
      );
    });
}
