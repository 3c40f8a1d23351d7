import type { Command } from "commander";
import type { MutateCratesOptions } from "../../mutate/crates/mutate-crates.ts";
import { example, list, wholeNumber } from "../arguments.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Options = MutateCratesOptions & Readonly<{ json?: boolean }>;

export function addMutateCratesCommand(parent: Command): void {
  parent
    .command("mutate")
    .description("Apply mutations to a cargo crate or workspace, in place.")
    .requiredOption("-r, --root <folder>", "the folder with the Cargo.toml")
    .option("-m, --mutations <name...>", 'mutations in order, after the variant\'s; see "mizan mutations"', list)
    .option("--variant <name>", "neutral, benign, malignant or rust-specific")
    .option("-i, --ignore <file...>", "files or folders to leave as they are", list)
    .option("-s, --seed <n>", "the same seed gives the same bytes", wholeNumber(0), 42)
    .option("--json", "print what was applied, dropped and left alone in each crate")
    .addHelpText("after", example("mizan-mut mutate -r ./my-crate -m for-to-while if-else-reorder -i src/generated.rs"))
    .action(async ({ json, ...options }: Options) => {
      const { mutateCrates } = await import("../../mutate/crates/mutate-crates.ts");
      const { formatTotals, totalsOf } = await import("../../mutate/checkout/summary.ts");
      const { crates } = await withProgress((work) => mutateCrates({ ...options, ...work }));
      if (json) return printJson({ crates });
      const changed = crates.reduce((count, { changedFiles }) => count + changedFiles, 0);
      printText(
        `${formatTotals(totalsOf(crates.map(({ steps }) => steps)), crates.length)}\n\nFiles changed: ${changed}`,
      );
    });
}
