import type { Command } from "commander";
import type { VerifyOptions } from "../../../verify/verify-dataset.ts";
import { example, wholeNumber } from "../../arguments.ts";
import { sandboxOption } from "../../options/evaluation-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Options = Pick<VerifyOptions, "sandbox" | "jobs"> & Readonly<{ sample?: string[]; json?: boolean }>;

export function addVerifyCommand(parent: Command): void {
  parent
    .command("verify")
    .description("Run the triggers of a dataset or a checkout under the checkers. Exits with 1 if a label is refuted.")
    .argument("[dataset]", "a folder or a git URL (default: this folder, else the starter)")
    .option("--sample <id>", "only this path_to_crate; may be repeated", (id, ids: string[] = []) => [...ids, id])
    .option("--jobs <n>", "crates to check at once (default: the number of cores, up to 8)", wholeNumber(1))
    .addOption(sandboxOption("where the programs are built and run"))
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan dataset verify ./my-dataset", "mizan dataset verify output --json"))
    .action(async (dataset: string | undefined, { sample: sampleIds, jobs, sandbox, json }: Options) => {
      const { verifyDataset } = await import("../../../verify/verify-dataset.ts");
      const { formatVerification } = await import("../../../verify/format-verification.ts");
      const report = await withProgress((work) => verifyDataset({ dataset, sampleIds, jobs, sandbox, ...work }));
      if (json) printJson(report);
      else printText(formatVerification(report));
      if (report.samples.some(({ label }) => label === "refuted")) process.exitCode = 1;
    });
}
