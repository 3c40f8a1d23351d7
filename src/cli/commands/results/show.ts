import type { Command } from "commander";
import { example, wholeNumber } from "../../arguments.ts";
import { printJson, printLines } from "../../output.ts";

export function addShowCommand(parent: Command): void {
  parent
    .command("show")
    .description("Print one trajectory, with its answer, the labels and what it scored.")
    .argument("<run>", "a run folder, or an Inspect .eval file")
    .argument("<sample>", "a sample's id, or a part that no other id has")
    .option("--epoch <n>", "which attempt at the sample (default: 1)", wholeNumber(1))
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan show mizan-results/runs/baseline/benign sample-00001"))
    .action(async (run: string, sample: string, { epoch, json }: Readonly<{ epoch?: number; json?: boolean }>) => {
      const { showAttempt } = await import("../../../results/samples/show-attempt.ts");
      const { formatAttempt } = await import("../../../results/samples/format-attempt.ts");
      const shown = await showAttempt({ run, sample, epoch });
      if (json) printJson(shown);
      else await printLines(formatAttempt(shown));
    });
}
