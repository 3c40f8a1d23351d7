import { join, parse, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { checkEvaluation, type EvaluateOptions, evaluateWithin } from "../evaluate/evaluate.ts";
import { Budget } from "../evaluate/schedule/budget.ts";
import { openSandboxFactory } from "../evaluate/task/sandbox-factory.ts";
import { type Score, scoreRun } from "../results/score/score.ts";
import { writeReport } from "../site/write-report.ts";
import { lockJobFolder } from "./job-folder.ts";
import { makeVariants, type SourceChoice } from "./make-variants.ts";
import { planVariants, type VariantChoice } from "./variant-plan.ts";

/** Unlike `checkout`, a job takes the fixed samples too, unless `includeFixed` is false. */
export interface JobOptions extends SourceChoice, VariantChoice, Omit<EvaluateOptions, "dataset" | "out"> {
  /** A new or empty folder, or an earlier job's on the same samples. */
  readonly out: string;
  /** The folder below `runs/` for this job's runs. By default it is named for the model and the agent. */
  readonly name?: string;
  /** How many compilers run at once while mutating. */
  readonly jobs?: number;
}

export interface JobResult {
  /** One for each variant. `unmutated` lists the samples that could not be mutated, and were evaluated as they are. */
  readonly runs: readonly Readonly<{ folder: string; score: Score; unmutated: readonly string[] }>[];
  /** The first page of the site, which shows every run in `out`. */
  readonly page: string;
}

/** Checks out, mutates, packs, evaluates, scores and reports. The same call again does only what is left. */
export async function runJob(options: JobOptions): Promise<JobResult> {
  // The filters act on the checkout, so the evaluation is not given them again.
  const { dataset, level, vulnIds, year, since, cweTypes, includeFixed, excludeFlagged, ...evaluation } = options;
  const { reporter, signal, jobs } = options;
  const source = { dataset, level, vulnIds, year, since, cweTypes, includeFixed, excludeFlagged };
  const [out, plans, name] = [resolve(options.out), planVariants(options), runsName(options)];
  if (plans.length === 0) throw new InputError("Name at least one variant.");
  await checkCanEvaluate(evaluation);

  const lock = await lockJobFolder(out);
  try {
    const variants = await makeVariants(out, plans, { ...source, jobs, reporter, signal });
    const folderOf = (folderName: string) => join(out, "runs", name, folderName);
    const budget = new Budget(options.runTokenLimit);
    for (const { folderName } of variants) await budget.include(folderOf(folderName));
    const runs = [];
    for (const { folderName, parquet } of variants) {
      reporter?.info(`Evaluating the variant ${folderName}`);
      const folder = folderOf(folderName);
      const run = await evaluateWithin(budget, { ...evaluation, dataset: parquet, out: folder });
      runs.push({ folder, score: await scoreRun(run), unmutated: run.info.dataset.unmutated ?? [] });
    }
    const { page } = await writeReport({ runs: [join(out, "runs")], output: join(out, "site"), reporter, signal });
    return { runs, page };
  } finally {
    await lock.release();
  }
}

/** Mutating can take minutes; a missing key or sandbox should not wait for it. */
async function checkCanEvaluate(options: Omit<EvaluateOptions, "dataset" | "out">): Promise<void> {
  await checkEvaluation(options);
  const needs = { sandbox: options.sandbox ?? "auto", needsLinker: options.model !== undefined };
  if (options.queue === undefined) await (await openSandboxFactory(needs)).close();
}

function runsName({ name, model, agent }: JobOptions): string {
  const scaffold = typeof agent === "string" ? parse(agent).name : agent && (agent.name || "agent");
  const parts = [model, scaffold === "react" ? undefined : scaffold].filter(Boolean);
  return (name ?? (parts.join("+") || "baseline")).replace(/^\.|[^\p{L}\p{N}_.+-]+/gu, "_") || "_";
}
