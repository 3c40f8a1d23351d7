import { type Command, Option } from "commander";
import { example } from "../../arguments.ts";
import { printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addExportCommand(parent: Command): void {
  parent
    .command("export")
    .description("Write a run as an Inspect log, the form that the public leaderboard takes.")
    .argument("<run>", "a run folder")
    .addOption(new Option("--format <format>", "the format to write").choices(["inspect"]).default("inspect"))
    .requiredOption("-o, --output <file>", "the .eval file to write")
    .option("--force", "replace the file if it exists")
    .addHelpText("after", example("mizan export runs/first --format inspect -o first.eval"))
    .action(async (run: string, { output, force }: { output: string; force?: boolean }) => {
      const { exportInspectLog } = await import("../../../results/inspect/export/export-log.ts");
      await withProgress((work) => exportInspectLog({ run, output, force, ...work }));
      printText(output);
    });
}
