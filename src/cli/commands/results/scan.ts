import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addScanCommand(parent: Command): void {
  parent
    .command("scan")
    .description(
      "Find recalled ids and names, quoted cues and unwritten answers in a run. Exits with 1 if there are any.",
    )
    .argument("<run>", "a run folder or an Inspect .eval file")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan scan runs/malignant"))
    .action(async (path: string, flags: Readonly<{ json?: boolean }>) => {
      const { openRun } = await import("../../../results/open-run.ts");
      const { scanRun } = await import("../../../results/scan/scan.ts");
      const { concerningFindings, formatScan } = await import("../../../results/scan/format-scan.ts");
      const report = await withProgress(async (work) => scanRun(await openRun(path), work));
      if (flags.json) printJson(report);
      else printText(formatScan(report));
      if (concerningFindings(report).length > 0) process.exitCode = 1;
    });
}
