import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { WorkError } from "../../base/errors.ts";
import type { JobOptions, JobResult } from "../../study/run-job.ts";
import { example, list } from "../arguments.ts";
import { addEvaluationOptions, addSelectionOptions } from "../options/evaluation-options.ts";
import { addFilterOptions } from "../options/filter-options.ts";
import { addMutationOptions } from "../options/mutation-options.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Flags = Omit<JobOptions, "variants"> & Readonly<{ variant?: string[]; json?: boolean }>;

export function addRunCommand(parent: Command): void {
  const command = parent
    .command("run")
    .summary("The whole job: check out, mutate, pack, evaluate, score and report.")
    .description(
      "The whole job: check out, mutate, pack, evaluate, score and report. The same command again resumes.\n" +
        "Without --model a baseline agent answers. Fixed samples are included unless --only-vulnerable is given.",
    )
    .option("--dataset <dataset>", "a folder, or a git URL[#ref] (default: this folder if it is one, else the starter)")
    .option("--out <folder>", "where variants, runs and the site go", "mizan-results")
    .option("--name <name>", "the folder below runs/ (default: named for the model)")
    .option(
      "--variant <name...>",
      "vanilla, neutral, benign, malignant, rust-specific (default: vanilla, benign)",
      list,
    )
    .option("-m, --mutations <name...>", "a variant of your own: these mutations, in order", list);
  addSelectionOptions(addEvaluationOptions(addFilterOptions(addMutationOptions(command))))
    .option("--json", "print the scores as JSON")
    .addHelpText(
      "after",
      example(
        "mizan run",
        "mizan run --dataset ./rust-mizan --model anthropic/NAME --variant vanilla --variant benign",
      ),
    )
    .action(run);
}

async function run({ variant, json, ...flags }: Flags): Promise<void> {
  const [{ runJob }, { formatOverview }] = await Promise.all([
    import("../../study/run-job.ts"),
    import("../../results/format/format-score.ts"),
  ]);
  const result = await withProgress(async (work) => {
    const job = await runJob({ ...flags, variants: variant, ...work });
    for (const { folder } of job.runs) work.reporter.info(`Run folder: ${folder}`);
    return job;
  });
  if (json) printJson(result);
  else printText(`\n${formatOverview(result.runs.map(({ score }) => score))}\n\nSite: ${pathToFileURL(result.page)}`);
  const faults = result.runs.flatMap(faultsOf);
  if (faults.length > 0) throw new WorkError(faults.join("\n"));
}

function faultsOf({ folder, score: { errored, unfinished }, unmutated }: JobResult["runs"][number]): string[] {
  return [
    errored + unfinished > 0 && `${folder}: ${errored} errored, ${unfinished} unfinished. The same command resumes.`,
    unmutated.length > 0 && `${folder}: evaluated without their mutations: ${unmutated.join(", ")}.`,
  ].filter((fault) => fault !== false);
}
