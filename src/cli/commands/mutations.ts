import type { Command } from "commander";
import { example } from "../arguments.ts";
import { printJson, printText } from "../output.ts";

export function addMutationsCommand(parent: Command): void {
  parent
    .command("mutations")
    .description("List the mutations, each with a before and after, and the variants.")
    .option("--json", "print them as JSON, with every example")
    .addHelpText("after", example("mizan mutations"))
    .action(async ({ json }: Readonly<{ json?: boolean }>) => {
      const { catalogue, formatCatalogue } = await import("../../mutate/mutations/catalogue.ts");
      if (json) printJson(catalogue());
      else printText(formatCatalogue());
    });
}
