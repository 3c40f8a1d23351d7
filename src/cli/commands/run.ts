import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { WorkError } from "../../base/errors.ts";
import type { JobOptions } from "../../study/job-options.ts";
import { example, list } from "../arguments.ts";
import { addEvaluationOptions, addSelectionOptions, codeLimitOption } from "../options/evaluation-options.ts";
import { addFilterOptions } from "../options/filter-options.ts";
import { addMutationOptions } from "../options/mutation-options.ts";
import { printJson, printText } from "../output.ts";
import { withProgress } from "../work.ts";

type Flags = Omit<JobOptions, "variants" | "model" | "seed"> &
  Readonly<{ variant?: string[]; model?: string[]; seed?: number[]; dryRun?: boolean; json?: boolean }>;

export function addRunCommand(parent: Command): void {
  const command = parent
    .command("run")
    .summary("A whole study: check out, mutate, verify, pack, evaluate, score and report.")
    .description(
      "A whole study: every model on every variant and seed, from the checkout to the site. The same command again\n" +
        "resumes, and more samples, epochs, models or variants add to it. Without --model a baseline agent answers.\n" +
        "Fixed samples are included unless --only-vulnerable is given.",
    )
    .argument("[study]", "a study file, such as the study.toml that every job writes; options override it")
    .option("--dataset <dataset>", "a folder, or a git URL[#ref] (default: this folder if it is one, else the starter)")
    .option("--out <folder>", "where variants, runs and the site go (default: mizan-results, beside a study file)")
    .option("--name <name>", "the folder below runs/ (default: named for the model)")
    .option(
      "--variant <name...>",
      "vanilla, neutral, benign, malignant, rust-specific (default: vanilla, benign)",
      list,
    )
    .option("-m, --mutations <name...>", "a variant of your own: these mutations or .ts files, in order", list)
    .option("--variant-name <name>", "what to call that variant (default: named for its mutations)")
    .option("--ablate <variant>", "run each of its mutations alone, and the variant without each", list)
    .option("--no-verify", "do not run the triggers, which show that each bug survives mutation")
    .option("--recall", "also ask each model which crate and advisory each sample of each variant is")
    .addOption(codeLimitOption())
    .option("--dry-run", "list the attempts that are left and a range of their cost, and call no model");
  addFilterOptions(addMutationOptions(command, { manySeeds: true }));
  addSelectionOptions(addEvaluationOptions(command, { manyModels: true }))
    .option("--key-variable <name>", "the environment variable that holds the key, if not the provider's usual one")
    .option("--json", "print the scores, or the plan, as JSON")
    .addHelpText(
      "after",
      example(
        "mizan run",
        "mizan run --dataset ./rust-mizan --model anthropic/NAME --variant vanilla --variant benign --seed 1 --seed 2",
        "mizan run study.toml --dry-run",
        "mizan run study.toml --cost-limit 50",
      ),
    )
    .action((study: string | undefined, all: Flags) => {
      // A default must not override what the study file says.
      const given = Object.entries(all).filter(([name]) => command.getOptionValueSource(name) !== "default");
      const { variant, model, seed, dryRun, json = false, ...flags }: Flags = Object.fromEntries(given);
      return (dryRun ? plan : run)({ ...flags, study, variants: variant, models: model, seeds: seed }, json);
    });
}

async function plan(options: JobOptions, json: boolean): Promise<void> {
  const [{ planJob }, { formatPlan }] = await Promise.all([
    import("../../study/plan-job.ts"),
    import("../../study/format-plan.ts"),
  ]);
  const planned = await withProgress((work) => planJob({ ...options, ...work }));
  if (json) printJson(planned);
  else printText(formatPlan(planned));
}

async function run(options: JobOptions, json: boolean): Promise<void> {
  const [{ runJob }, { formatStudyScore, formatStudyComparison }, { formatContamination }] = await Promise.all([
    import("../../study/run-job.ts"),
    import("../../results/format/format-study.ts"),
    import("../../results/recall/format-recall.ts"),
  ]);
  const result = await withProgress(async (work) => {
    const job = await runJob({ ...options, ...work });
    for (const { folder } of job.runs) work.reporter.info(`Run folder: ${folder}`);
    return job;
  });
  if (json) printJson(result);
  else {
    const effects = result.effects === undefined ? [] : [formatStudyComparison(result.effects)];
    const { formatProofTotals } = await import("../../evaluate/proofs/format-proofs.ts");
    const proofs = result.proofs === undefined ? [] : [formatProofTotals(result.proofs)];
    const view = result.contamination === undefined ? [] : [formatContamination(result.contamination)];
    const differences = result.differences
      .map((difference) => `Differs from the study file: ${difference}.\n`)
      .join("");
    const places = `${differences}To repeat it: mizan run ${result.study}\nCharts: ${resolve(result.page, "../charts")}\nSite: ${pathToFileURL(result.page)}`;
    printText(`\n${[formatStudyScore(result), ...effects, ...proofs, ...view, places].join("\n\n")}`);
  }
  const { runs, recalls = [], limit_reached: limit } = result;
  // Behind a limit lie many unfinished runs, and the same command would not resume them.
  const faults = [
    ...[...runs, ...recalls].flatMap((one) => faultsOf(one, limit !== undefined)),
    ...(limit === undefined ? [] : [limit]),
  ];
  if (faults.length > 0) throw new WorkError(faults.join("\n"));
}

type Work = Readonly<{
  folder: string;
  score: Record<"errored" | "unfinished", number>;
  unmutated?: readonly string[];
}>;

function faultsOf({ folder, score: { errored, unfinished }, unmutated = [] }: Work, isLimited: boolean): string[] {
  return [
    errored + (isLimited ? 0 : unfinished) > 0 &&
      `${folder}: ${errored} errored, ${unfinished} unfinished. The same command resumes.`,
    unmutated.length > 0 && `${folder}: evaluated without their mutations: ${unmutated.join(", ")}.`,
  ].filter((fault) => fault !== false);
}
