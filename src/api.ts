import { InputError } from "./base/errors.ts";
import * as refuting from "./curation/add-refutation.ts";
import * as advisories from "./curation/advisories/add-advisory.ts";
import * as freshSet from "./curation/advisories/fresh-set.ts";
import * as commits from "./curation/repository/add-commit.ts";
import * as checkingOut from "./dataset/checkout/checkout.ts";
import * as packing from "./dataset/parquet/prepare-dataset.ts";
import * as answers from "./evaluate/elsewhere/answers-file.ts";
import * as answerImporting from "./evaluate/elsewhere/import-answers.ts";
import * as tasks from "./evaluate/elsewhere/write-tasks.ts";
import * as evaluating from "./evaluate/evaluate.ts";
import * as proving from "./evaluate/proofs/check-proofs.ts";
import * as recalling from "./evaluate/recall/recall.ts";
import * as checkouts from "./mutate/checkout/mutate-checkout.ts";
import * as crates from "./mutate/crates/mutate-crates.ts";
import * as studyComparing from "./results/compare/compare-study.ts";
import * as comparing from "./results/compare/compare-with-sources.ts";
import * as studyScoring from "./results/compare/score-study.ts";
import * as resultsExporting from "./results/export/export-results.ts";
import * as exporting from "./results/inspect/export/export-log.ts";
import * as importing from "./results/inspect/import/import-log.ts";
import * as contamination from "./results/recall/contamination.ts";
import * as diffing from "./results/samples/diff-sample.ts";
import * as showing from "./results/samples/show-attempt.ts";
import * as scanning from "./results/scan/scan.ts";
import * as scoring from "./results/score/score.ts";
import * as reporting from "./site/write-report.ts";
import * as planning from "./study/plan-job.ts";
import * as job from "./study/run-job.ts";
import * as status from "./study/status.ts";
import * as verifying from "./verify/verify-dataset.ts";

// The public functions that take options. Each refuses one that it does not know: a misspelt limit would cost money.

type Operation = (...parameters: never[]) => Promise<unknown>;
type OptionsOf<F extends Operation> = Required<Parameters<F>> extends [...unknown[], infer Last] ? Last : never;
/** Unless `Names` has every option, the compiler asks for a further argument that names the missing ones. */
type Missing<F extends Operation, Names> = [keyof OptionsOf<F>] extends [Names]
  ? []
  : [missing: Exclude<keyof OptionsOf<F>, Names>];

/** The options are the argument at `position`. */
function strict<F extends Operation, const Names extends keyof OptionsOf<F> & string>(
  operation: F,
  position: number,
  names: readonly Names[],
  ..._: Missing<F, Names>
): F {
  const known: readonly string[] = names;
  const checked = async (...parameters: Parameters<F>) => {
    const given = Object.entries(parameters[position] ?? {});
    const [unknown] = given.find(([name, value]) => value !== undefined && !known.includes(name)) ?? [];
    if (unknown === undefined) return operation(...parameters);
    throw new InputError(
      `${operation.name} has no option "${unknown}". It takes ${[...new Set(known)].sort().join(", ")}.`,
    );
  };
  return checked as F;
}

const WORK = ["reporter", "signal"] as const;
const COMPARING = [...WORK, "seed", "lineDistance", "excludeFlagged"] as const;
const SCORING = [...COMPARING, "cutoff", "recalls"] as const;
const MUTATING = [...WORK, "mutations", "variant", "seed"] as const;
const SELECTION = ["level", "vulnIds", "year", "since", "cutoff", "cweTypes"] as const;
const FILTERS = [...SELECTION, "includeFixed", "excludeFlagged"] as const;
const EVALUATION = [
  ...WORK,
  ...SELECTION,
  ...(["dataset", "out", "sampleIds", "limit", "epochs", "sandbox", "concurrency", "queue"] as const),
  ...(["model", "modelCutoff", "baseUrl", "apiKey", "agent", "prompt", "promptText", "askProof", "prices"] as const),
  ...(["agentVersion", "agentCommand", "agentName", "mount"] as const),
  ...(["temperature", "reasoningEffort", "maxOutputTokens", "providerOptions"] as const),
  ...(["messageLimit", "timeLimit", "commandTimeLimit", "tokenLimit", "runTokenLimit", "costLimit"] as const),
  ...(["stream", "retries", "requestTimeLimit", "waitLimit"] as const),
] as const;
const JOB = [
  ...EVALUATION,
  ...FILTERS,
  ...(["study", "models", "name", "keyVariable", "jobs", "recall", "codeLimit"] as const),
  ...(["variants", "mutations", "variantName", "ablate", "seed", "seeds", "placement", "verify"] as const),
] as const;

export const runJob = strict(job.runJob, 0, JOB);
export const planJob = strict(planning.planJob, 0, JOB);
export const checkout = strict(checkingOut.checkout, 0, [...WORK, ...FILTERS, "dataset", "output", "force"]);
export const verifyDataset = strict(verifying.verifyDataset, 0, [...WORK, "dataset", "sampleIds", "sandbox", "jobs"]);
export const mutateCheckout = strict(checkouts.mutateCheckout, 0, [...MUTATING, "checkout", "placement", "jobs"]);
export const mutateCrates = strict(crates.mutateCrates, 0, [...MUTATING, "root", "ignore", "only"]);
export const prepareDataset = strict(packing.prepareDataset, 0, [...WORK, "checkout", "output", "tag"]);
export const evaluate = strict(evaluating.evaluate, 0, EVALUATION);
export const writeTasks = strict(tasks.writeTasks, 0, [...WORK, "dataset", "output"]);
export const openAnswers = strict(answers.openAnswers, 0, [...WORK, "dataset", "answers", "name"]);
export const importAnswers = strict(answerImporting.importAnswers, 0, [...WORK, "dataset", "answers", "name", "out"]);
export const recall = strict(recalling.recall, 0, [
  ...recalling.ASKING_OPTIONS,
  ...SELECTION,
  ...(["dataset", "out", "sampleIds", "limit", "codeLimit"] as const),
]);
export const scoreRun = strict(scoring.scoreRun, 1, SCORING);
export const compareRuns = strict(comparing.compareWithSources, 2, COMPARING);
export const scoreStudy = strict(studyScoring.scoreStudy, 1, SCORING);
export const compareStudy = strict(studyComparing.compareStudy, 1, COMPARING);
export const checkProofs = strict(proving.checkProofs, 0, [...WORK, "runs", "sandbox", "jobs"]);
export const addRefutation = strict(refuting.addRefutation, 0, [
  ...WORK,
  "run",
  "sample",
  "epoch",
  "dataset",
  "sandbox",
]);
export const contaminationOf = strict(contamination.contaminationOf, 1, SCORING);
export const scanRun = strict(scanning.scanRun, 1, [...WORK, "scanners"]);
export const writeReport = strict(reporting.writeReport, 0, [
  ...WORK,
  "scanners",
  "runs",
  "output",
  "excludeFlagged",
  "recall",
  "cutoff",
]);
export const exportInspectLog = strict(exporting.exportInspectLog, 0, [...WORK, "run", "output", "force"]);
export const exportResults = strict(resultsExporting.exportResults, 0, [
  ...COMPARING,
  "cutoff",
  "runs",
  "format",
  "output",
  "force",
  "table",
  "metric",
]);
export const statusOf = strict(status.statusOf, 0, [...WORK, "runs"]);
export const showAttempt = strict(showing.showAttempt, 0, ["run", "sample", "epoch"]);
export const diffSample = strict(diffing.diffSample, 0, ["source", "sample"]);
export const importInspectLog = strict(importing.importInspectLog, 0, [...WORK, "file", "out"]);

const DRAFTING = [...WORK, "dataset", "cweTypes", "functions", "features", "published", "trigger"] as const;
export const addAdvisory = strict(advisories.addAdvisory, 0, [
  ...DRAFTING,
  "advisory",
  "advisoryDb",
  "affected",
  "patched",
]);
export const addCommit = strict(commits.addCommit, 0, [...DRAFTING, "repo", "fix", "package"]);
export const buildFreshSet = strict(freshSet.buildFreshSet, 0, [
  ...WORK,
  "output",
  "advisories",
  "list",
  "newerThan",
  "advisoryDb",
]);
