import { extname } from "node:path";
import { type Command, Option } from "commander";
import { InputError } from "../../../base/errors.ts";
import type { WorkOptions } from "../../../base/reporter.ts";
import type { ExportResultsOptions } from "../../../results/export/export-results.ts";
import { example } from "../../arguments.ts";
import { addScoreOptions, type ScoreFlags } from "../../options/score-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Format = ExportResultsOptions["format"] | "inspect";
type Options = Omit<ExportResultsOptions, "runs" | "format">;
type Flags = Options & ScoreFlags & Readonly<{ format?: Format }>;

const FORMATS_BY_EXTENSION: Readonly<Record<string, Format>> = { ".csv": "csv", ".tex": "latex" };

export function addExportCommand(parent: Command): void {
  const command = parent
    .command("export")
    .summary("Write attempts as CSV, tables as LaTeX, or a run as an Inspect log.")
    .description(
      "Write results for other programs: a row for each attempt as CSV, tables as LaTeX,\n" +
        "or one run as an Inspect log, the form that the public leaderboard takes.",
    )
    .argument("<run...>", "run folders, Inspect .eval files, or folders that hold them")
    .addOption(
      new Option("--format <format>", "the format to write (default: by the file's ending)").choices([
        "csv",
        "latex",
        "inspect",
      ]),
    )
    .requiredOption("-o, --output <file>", "the .csv, .tex or .eval file to write")
    .option("--force", "replace the file if it exists")
    .addOption(new Option("--table <table>", "for latex (default: scores)").choices(["scores", "effects"]))
    .option("--metric <key>", "for the table of effects, such as line.f1 (default: cvc_accuracy)");
  addScoreOptions(command)
    .addHelpText(
      "after",
      example(
        "mizan export mizan-results --format csv -o attempts.csv",
        "mizan export mizan-results --format latex -o scores.tex",
        "mizan export runs/first --format inspect -o first.eval",
      ),
    )
    .action(async (runs: string[], { json, format: given, ...options }: Flags) => {
      const { output } = options;
      const format = given ?? FORMATS_BY_EXTENSION[extname(output).toLowerCase()] ?? "inspect";
      await withProgress(async (work) => {
        if (format === "inspect") return exportLog(runs, options, work);
        const { exportResults } = await import("../../../results/export/export-results.ts");
        await exportResults({ ...options, runs, format, ...work });
      });
      if (json) printJson({ version: 1, format, output });
      else printText(output);
    });
}

async function exportLog([run = "", ...more]: string[], { output, force, ...others }: Options, work: WorkOptions) {
  const { namesSingleRuns } = await import("../../../results/find-runs.ts");
  if (more.length > 0 || !(await namesSingleRuns([run])))
    throw new InputError("An Inspect log holds one run. Name one run folder, or use --format csv or latex.");
  if (Object.keys(others).length > 0) throw new InputError("Only --output and --force apply to an Inspect log.");
  const { exportInspectLog } = await import("../../../results/inspect/export/export-log.ts");
  await exportInspectLog({ run, output, force, ...work });
}
