import type { Command } from "commander";
import { example } from "../arguments.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

export function addTasksCommand(parent: Command): void {
  parent
    .command("tasks")
    .description("Write each task as an agent sees it, with nothing that tells its label, for another harness.")
    .argument("<dataset>", "a parquet file")
    .option("-o, --output <folder>", "a new or empty folder", "tasks")
    .option("--json", "print the list of tasks as JSON")
    .addHelpText("after", example("mizan tasks dataset.parquet -o tasks"))
    .action(async (dataset: string, { output, json }: { output: string; json?: boolean }) => {
      const { writeTasks } = await import("../../evaluate/elsewhere/write-tasks.ts");
      const { counted } = await import("../../results/format/wording.ts");
      const list = await withProgress((work) => writeTasks({ dataset, output, ...work }));
      const wrote = `Wrote ${counted(list.tasks.length, "task")} to ${output}.`;
      if (json) printJson(list);
      else printText(`${wrote} Keep ${dataset} from the agent, and unchanged: "mizan import" needs it.`);
    });
}
