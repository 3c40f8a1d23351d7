import { resolve } from "node:path";
import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addReportCommand(parent: Command): void {
  parent
    .command("report")
    .description("Write a static site with the leaderboard and every trajectory.")
    .argument("<runs...>", "run folders, Inspect .eval files, or folders that hold them")
    .requiredOption("-o, --output <folder>", "a new or empty folder, or an earlier site")
    .option("--exclude-flagged", "leave out the samples whose label is refuted")
    .addHelpText("after", example("mizan report runs/vanilla runs/benign submitted.eval -o site"))
    .action(async (runs: string[], flags: Readonly<{ output: string; excludeFlagged?: boolean }>) => {
      const { writeReport } = await import("../../../site/write-report.ts");
      const { page } = await withProgress((work) => writeReport({ runs, ...flags, ...work }));
      printText(`Open ${resolve(page)} in a browser.`);
    });
}
