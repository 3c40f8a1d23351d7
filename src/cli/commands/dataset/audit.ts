import type { Command } from "commander";
import { example } from "../../arguments.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

export function addAuditCommand(parent: Command): void {
  parent
    .command("audit")
    .description("Find faults and leaks in a dataset. Exits with 1 if there is an error or a warning.")
    .argument("[dataset]", "a folder, a git URL or a parquet file (default: this folder, else the starter)")
    .option("--no-build", "do not build the samples or run their triggers")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      example("mizan dataset audit ./my-dataset", "mizan dataset audit benign.parquet --no-build --json"),
    )
    .action(async (dataset: string | undefined, { build, json }: Readonly<{ build: boolean; json?: boolean }>) => {
      const { auditDataset } = await import("../../../curation/audit/audit.ts");
      const { formatAudit } = await import("../../../curation/audit/format-audit.ts");
      const report = await withProgress((work) => auditDataset({ dataset, build, ...work }));
      if (json) printJson(report);
      else printText(formatAudit(report));
      if (report.findings.some(({ severity }) => severity !== "info")) process.exitCode = 1;
    });
}
