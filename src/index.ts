export {
  addAdvisory,
  addCommit,
  addRefutation,
  buildFreshSet,
  checkout,
  checkProofs,
  compareRuns,
  compareStudy,
  contaminationOf,
  diffSample,
  evaluate,
  exportInspectLog,
  exportResults,
  importAnswers,
  importInspectLog,
  mutateCheckout,
  mutateCrates,
  openAnswers,
  planJob,
  prepareDataset,
  recall,
  runJob,
  scanRun,
  scoreRun,
  scoreStudy,
  showAttempt,
  statusOf,
  verifyDataset,
  writeReport,
  writeTasks,
} from "./api.ts";
export { InputError, WorkError } from "./base/errors.ts";
export type { EvaluationSnapshot, Reporter, RunSnapshot } from "./base/reporter.ts";
export type { Refutation, RefutationOptions } from "./curation/add-refutation.ts";
export type { AddAdvisoryOptions } from "./curation/advisories/add-advisory.ts";
export type { FreshOptions, FreshResult } from "./curation/advisories/fresh-set.ts";
export type { AddCommitOptions } from "./curation/repository/add-commit.ts";
export type { CheckoutOptions } from "./dataset/checkout/checkout.ts";
export type { PrepareDatasetOptions } from "./dataset/parquet/prepare-dataset.ts";
export type { Agent, AgentContext, Chat, ChatOptions, Reply, Tool } from "./evaluate/agents/agent.ts";
export type { AnswersOptions } from "./evaluate/elsewhere/answers-file.ts";
export type { ImportAnswersOptions } from "./evaluate/elsewhere/import-answers.ts";
export type { TaskList, TasksOptions } from "./evaluate/elsewhere/write-tasks.ts";
export type { EvaluateOptions } from "./evaluate/evaluate.ts";
export type { CheckedProof, ProofsOptions, ProofsReport } from "./evaluate/proofs/check-proofs.ts";
export type { RecallOptions } from "./evaluate/recall/recall.ts";
export type { ReasoningEffort } from "./evaluate/settings.ts";
export type { MutateCheckoutOptions } from "./mutate/checkout/mutate-checkout.ts";
export type { MutateSummary } from "./mutate/checkout/summary.ts";
export type { CrateReport, MutateCratesOptions } from "./mutate/crates/mutate-crates.ts";
export type { Category, Compiler, Diagnostic, Mutation, MutationContext, Site } from "./mutate/mutations/mutation.ts";
export type { Comparison } from "./results/compare/compare.ts";
export { type Effect, type EffectRow, effectRows, type StudyComparison } from "./results/compare/compare-study.ts";
export type { StudyScore } from "./results/compare/score-study.ts";
export type { ExportResultsOptions } from "./results/export/export-results.ts";
export { openRuns } from "./results/find-runs.ts";
export { formatScores } from "./results/format/format-score.ts";
export type { ExportOptions } from "./results/inspect/export/export-log.ts";
export type { ImportOptions } from "./results/inspect/import/import-log.ts";
export { openRun } from "./results/open-run.ts";
export type { Contamination } from "./results/recall/contamination.ts";
export { openRecalls } from "./results/recall/find-recalls.ts";
export type { Recall, RecallScore } from "./results/recall/score-recall.ts";
export type { DiffOptions, SampleDiff } from "./results/samples/diff-sample.ts";
export type { ShownAttempt, ShowOptions } from "./results/samples/show-attempt.ts";
export type { ScanOptions, ScanReport } from "./results/scan/scan.ts";
export type { Finding, Hit, Passage, Scanner, Trajectory } from "./results/scan/scanner.ts";
export type { Score, ScoreOptions } from "./results/score/score.ts";
export type {
  Attempt,
  Bill,
  Message,
  Prices,
  Run,
  RunInfo,
  StopReason,
  ToolCall,
  Usage,
} from "./results/store/record.ts";
export type { CommandResult } from "./sandbox/sandbox.ts";
export type { ReportOptions } from "./site/write-report.ts";
export type { JobOptions, ModelOptions } from "./study/job-options.ts";
export type { JobPlan } from "./study/plan-job.ts";
export type { JobResult } from "./study/run-job.ts";
export type { RunStatus, Status, StatusOptions } from "./study/status.ts";
export type { Outcome } from "./verify/outcome.ts";
export type { SampleVerdict } from "./verify/verdict.ts";
export type { VerifyOptions, VerifyReport } from "./verify/verify-dataset.ts";
