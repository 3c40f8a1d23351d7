import type { Command } from "commander";
import { example } from "../arguments.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

export function addStatusCommand(parent: Command): void {
  parent
    .command("status")
    .description("Tell how far a run or a study has come and what it has cost, also while it runs.")
    .argument("[run...]", "run folders, or folders that hold them (default: mizan-results)")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan status", "mizan status runs/first --json"))
    .action(async (paths: string[], { json }: Readonly<{ json?: boolean }>) => {
      const { statusOf } = await import("../../study/status.ts");
      const { formatStatus } = await import("../../study/format-status.ts");
      const runs = paths.length > 0 ? paths : ["mizan-results"];
      const status = await withProgress((work) => statusOf({ runs, ...work }));
      if (json) printJson(status);
      else printText(formatStatus(status));
    });
}
