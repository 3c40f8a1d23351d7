import type { Command } from "commander";
import { WorkError } from "../../../base/errors.ts";
import type { FreshResult } from "../../../curation/advisories/fresh-set.ts";
import { example, isoDay, list } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

interface Options {
  readonly output: string;
  readonly advisory?: string[];
  readonly list?: string;
  readonly newerThan?: string;
  readonly advisoryDb?: string;
  readonly json?: boolean;
}

export function addDatasetFreshCommand(parent: Command): void {
  parent
    .command("fresh")
    .description("Rebuild the fresh set, pairs from advisories of 2025 and later, from the crates registry.")
    .option("-o, --output <folder>", "the dataset to make, or to complete", "fresh")
    .option("--advisory <id>", "only this advisory (repeatable)", list)
    .option("--list <file>", "a list of your own, in place of the one in the package")
    .option("--newer-than <date>", "only advisories after this day; those that the list lacks are drafted", isoDay)
    .option("--advisory-db <folder-or-url>", "for --newer-than, a copy of rustsec/advisory-db (default: clone it)")
    .option("--json", "print which pairs were added, were there already, or failed")
    .addHelpText(
      "after",
      example(
        "mizan dataset fresh -o fresh",
        "mizan run --dataset fresh --variant benign",
        "mizan dataset fresh --newer-than 2026-08-11 -o newest",
      ),
    )
    .action(async ({ advisory, json, ...options }: Options) => {
      const { buildFreshSet } = await import("../../../curation/advisories/fresh-set.ts");
      const result = await withProgress((work) => buildFreshSet({ ...options, advisories: advisory, ...work }));
      const { added, present, failed, drafted = [], notDrafted = [] } = result;
      if (json) printJson(result);
      else printText(describe(result, options.output));
      if (notDrafted.length > 0 && [added, present, failed, drafted].flat().length === 0) {
        throw new WorkError("No advisory gave a pair.");
      }
      if (failed.length === 0) return;
      const reasons = failed.map(({ advisory, reason }) => `${advisory}: ${reason}`);
      throw new WorkError(
        ["Some pairs could not be rebuilt. The same command tries them again.", ...reasons].join("\n"),
      );
    });
}

function describe({ labelOrigin, added, present, drafted, notDrafted = [] }: FreshResult, output: string): string {
  const listed = `Pairs in ${output} (${labelOrigin}): ${added.length} added, ${present.length} already there.`;
  if (drafted === undefined) return listed;
  const drafts = `Drafted by a program: ${drafted.join(", ")}. Read their labels against the advisories, and add CWEs.`;
  return [
    listed,
    drafted.length > 0 ? drafts : "Nothing was drafted.",
    ...notDrafted.map(({ advisory, reason }) => `Not drafted, ${advisory}: ${reason}`),
  ].join("\n");
}
