import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addImportCommand(parent: Command): void {
  parent
    .command("import")
    .description("Turn an Inspect log into a run folder, and score it afresh from its raw answers.")
    .argument("<file>", "an .eval file")
    .requiredOption("--out <folder>", "the run folder to make")
    .option("--json", "print the scores as JSON")
    .addHelpText("after", example("mizan import first.eval --out runs/first"))
    .action(async (file: string, { out, json }: { out: string; json?: boolean }) => {
      const [{ importInspectLog }, { scoreRun }, { formatScores }] = await Promise.all([
        import("../../../results/inspect/import/import-log.ts"),
        import("../../../results/score/score.ts"),
        import("../../../results/format/format-score.ts"),
      ]);
      const score = await scoreRun(await withProgress((work) => importInspectLog({ file, out, ...work })));
      if (json) printJson(score);
      else printText(formatScores([score]));
    });
}
