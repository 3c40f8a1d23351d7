import { join } from "node:path";
import { distinct } from "../base/collections.ts";
import { silentReporter } from "../base/reporter.ts";
import { openModel } from "../evaluate/attempt/setup.ts";
import { checkEvaluation } from "../evaluate/evaluate.ts";
import { checkProofs, type ProofsReport } from "../evaluate/proofs/check-proofs.ts";
import { openSandboxFactory } from "../evaluate/task/sandbox-factory.ts";
import { NotComparable } from "../results/compare/compare.ts";
import { compareStudy, type StudyComparison } from "../results/compare/compare-study.ts";
import { type StudyScore, scoreStudy } from "../results/compare/score-study.ts";
import { openRuns } from "../results/find-runs.ts";
import { readHeader } from "../results/store/stored-files.ts";
import { writeReport } from "../site/write-report.ts";
import { evaluateRuns, scheduleOf } from "./evaluate-runs.ts";
import { lockJobFolder } from "./job-folder.ts";
import type { JobOptions } from "./job-options.ts";
import { makeVariants } from "./make-variants.ts";
import { type RecallResult, scoreRecalls } from "./score-recalls.ts";
import { withSource } from "./source.ts";
import { notePlannedAttempts } from "./status.ts";
import { evaluationOf, resolveStudy, type Study } from "./study.ts";
import type { Facts } from "./study-file.ts";
import { differencesFromFile, factsOf, writeStudyFile } from "./study-record.ts";

export interface JobResult extends Pick<StudyScore, "pooled">, RecallResult {
  readonly version: 1;
  /**
   * For each model in turn, one for each variant and seed. `unmutated` lists the samples that could not be mutated,
   * and were evaluated as they are.
   */
  readonly runs: readonly (StudyScore["runs"][number] & Readonly<{ unmutated: readonly string[] }>)[];
  /** With `ablate`: the paired effect of each mutation, once there are attempts to compare. */
  readonly effects?: StudyComparison;
  /** If a limit on cost or tokens has left attempts unmade, a sentence that says so. */
  readonly limit_reached?: string;
  /** With `askProof`: what the proofs of each run showed. */
  readonly proofs?: ProofsReport;
  /** The first page of the site, which shows every run in `out`. */
  readonly page: string;
  /** The file with which the study is repeated. */
  readonly study: string;
  /** How this job differs from the one that wrote the study file it was given. */
  readonly differences: readonly string[];
}

/** Checks out, mutates, packs, evaluates, scores and reports. The same call again does only what is left. */
export async function runJob(options: JobOptions): Promise<JobResult> {
  const { reporter, signal } = options;
  const study = await resolveStudy(options);
  const environment = await checkCanEvaluate(study);
  const lock = await lockJobFolder(study.out);
  try {
    const { schedule, ...record } = await withSource(study, async (source) => {
      const schedule = await scheduleOf(study, source);
      const variants = await makeVariants(study, source);
      const facts = await factsOf(study, source, variants, environment);
      const differences = await differencesFromFile(study, facts);
      for (const difference of differences) reporter?.warn(`This study differs from ${options.study}: ${difference}.`);
      await notePlannedAttempts(study, source);
      return { schedule, differences, study: await writeStudyFile(study, facts) };
    });
    await evaluateRuns(study, schedule);
    const proofs = await proofsOf(study);
    const scores = { ...(await scoreRuns(study)), ...(await scoreRecalls(study)) };
    const site = {
      runs: [study.out],
      output: join(study.out, "site"),
      excludeFlagged: study.source.excludeFlagged,
      reporter,
      signal,
    };
    const limit_reached = schedule.budget.describeStop(schedule.board.attemptsLeft);
    return { version: 1, ...scores, proofs, limit_reached, page: (await writeReport(site)).page, ...record };
  } finally {
    await lock.release();
  }
}

/** Mutating can take minutes; a missing key or sandbox should not wait for it. Gives this machine's versions. */
async function checkCanEvaluate({ models, recalls, options }: Study): Promise<Facts> {
  for (const model of distinct(recalls.map(({ model }) => model)))
    await openModel(model.setup.spec, silentReporter, evaluationOf(model).apiKey);
  for (const model of models) await checkEvaluation(evaluationOf(model));
  if (options.queue !== undefined) return {};
  const needsLinker = models.some((model) => evaluationOf(model).model !== undefined);
  const sandboxes = await openSandboxFactory({ sandbox: options.sandbox ?? "auto", needsLinker });
  await sandboxes.close();
  return sandboxes.environment;
}

async function proofsOf({ runs, options: { sandbox, reporter, signal } }: Study): Promise<ProofsReport | undefined> {
  const folders = runs.filter(({ model }) => model.setup.spec.settings.askProof).map(({ folder }) => folder);
  return folders.length === 0 ? undefined : checkProofs({ runs: folders, sandbox, reporter, signal });
}

async function scoreRuns({
  models,
  runs: planned,
  options,
}: Study): Promise<Pick<JobResult, "runs" | "pooled" | "effects">> {
  const folders = models.flatMap((model) => planned.filter((run) => run.model === model).map(({ folder }) => folder));
  const work = { reporter: options.reporter, signal: options.signal, excludeFlagged: options.excludeFlagged };
  const { runs: scored, pooled } = await scoreStudy(openRuns(folders, work), work);
  const runs = [];
  for (const run of scored)
    runs.push({ ...run, unmutated: (await readHeader(run.folder)).info.dataset.unmutated ?? [] });
  if (!options.ablate?.length) return { runs, pooled };
  const effects = await compareStudy(openRuns(folders, work), work).catch((error: unknown) =>
    error instanceof NotComparable ? undefined : Promise.reject(error),
  );
  return { runs, pooled, effects };
}
