import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { printJson, printLines } from "../../output.ts";

export function addDiffCommand(parent: Command): void {
  parent
    .command("diff")
    .description("Print what the mutations did to a sample, and where its labels went.")
    .argument("<run-or-checkout>", "a run folder, a checkout, or a parquet file")
    .argument("<sample>", "a sample's id, or a part that no other id has")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan diff mizan-results/runs/baseline/benign sample-00001"))
    .action(async (source: string, sample: string, { json }: Readonly<{ json?: boolean }>) => {
      const { diffSample, formatDiff } = await import("../../../results/samples/diff-sample.ts");
      const diff = await diffSample({ source, sample });
      if (json) printJson(diff);
      else await printLines(formatDiff(diff));
    });
}
