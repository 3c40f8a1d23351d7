import type { Command } from "commander";
import type { ProofsOptions } from "../../../evaluate/proofs/check-proofs.ts";
import { example, wholeNumber } from "../../arguments.ts";
import { sandboxOption } from "../../options/evaluation-options.ts";
import { printJson, printText } from "../../output.ts";
import { withProgress } from "../../work.ts";

type Options = Pick<ProofsOptions, "sandbox" | "jobs"> & Readonly<{ json?: boolean }>;

export function addProofsCommand(parent: Command): void {
  parent
    .command("proofs")
    .description("Run the proofs of a run made with --ask-proof. Exits with 1 if one could not be checked.")
    .argument("<run...>", "run folders, or folders that hold them")
    .option("--jobs <n>", "proofs to check at once (default: the number of cores, up to 8)", wholeNumber(1))
    .addOption(sandboxOption("where the programs are built and run"))
    .option("--json", "print one JSON document")
    .addHelpText("after", example("mizan proofs runs/vanilla"))
    .action(async (runs: string[], { jobs, sandbox, json }: Options) => {
      const { checkProofs } = await import("../../../evaluate/proofs/check-proofs.ts");
      const { formatProofs } = await import("../../../evaluate/proofs/format-proofs.ts");
      const report = await withProgress((work) => checkProofs({ runs, jobs, sandbox, ...work }));
      if (json) printJson(report);
      else printText(formatProofs(report));
      if (report.proofs.some(({ result }) => result === "unchecked")) process.exitCode = 1;
    });
}
