import { resolve } from "node:path";
import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { recallOption } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addReportCommand(parent: Command): void {
  parent
    .command("report")
    .description("Write a static site with the leaderboard and every trajectory, and its charts as SVG files.")
    .argument("<runs...>", "run folders, Inspect .eval files, or folders that hold them")
    .requiredOption("-o, --output <folder>", "a new or empty folder, or an earlier site")
    .option("--exclude-flagged", "leave out the samples whose label is refuted")
    .addOption(recallOption("recalls that lie outside those folders"))
    .option("--cutoff <date>", "the end of the training data, for every model (default: each one's own)")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan report runs/vanilla runs/benign submitted.eval -o site"))
    .action(
      async (
        runs: string[],
        { json, ...flags }: Readonly<{ output: string; excludeFlagged?: boolean; json?: boolean }>,
      ) => {
        const { writeReport } = await import("../../../site/write-report.ts");
        const report = await withProgress((work) => writeReport({ runs, ...flags, ...work }));
        if (json) printJson(report);
        else printText(`Open ${resolve(report.page)} in a browser.\nCharts: ${resolve(flags.output, "charts")}`);
      },
    );
}
