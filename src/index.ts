export type { Comparison } from "./analysis/compare/compare.ts";
export { formatScores } from "./analysis/format-score.ts";
export type { Finding, ScanOptions, ScanReport } from "./analysis/scan/scan.ts";
export type { Hit, Passage, Scanner, Trajectory } from "./analysis/scan/scanner.ts";
export type { Score, ScoreOptions } from "./analysis/score.ts";
export {
  checkout,
  compareRuns,
  evaluate,
  exportInspectLog,
  importInspectLog,
  mutateCheckout,
  mutateCrates,
  openAnswers,
  prepareDataset,
  runJob,
  scanRun,
  scoreRun,
  writeReport,
} from "./api.ts";
export { InputError, WorkError } from "./base/errors.ts";
export type { Reporter } from "./base/reporter.ts";
export type { CheckoutOptions } from "./dataset/checkout.ts";
export type { PrepareDatasetOptions } from "./dataset/prepare-dataset.ts";
export type { Agent, AgentContext, Chat, ChatOptions, Reply, Tool } from "./evaluation/agent.ts";
export type { ReasoningEffort } from "./evaluation/settings.ts";
export type { JobOptions, JobResult } from "./job/run-job.ts";
export type { Category, Compiler, Diagnostic, Mutation, MutationContext, Site } from "./mutations/mutation.ts";
export type { MutateCheckoutOptions } from "./pipeline/mutate-checkout.ts";
export type { CrateReport, MutateCratesOptions } from "./pipeline/mutate-crates.ts";
export type { MutateSummary } from "./pipeline/summary.ts";
export { openRun } from "./records/open-run.ts";
export type { Attempt, Bill, Message, Prices, Run, RunInfo, StopReason, ToolCall, Usage } from "./records/record.ts";
export type { AnswersOptions } from "./runs/answers-file.ts";
export type { EvaluateOptions } from "./runs/evaluate.ts";
export type { ExportOptions } from "./runs/inspect/export-log.ts";
export type { ImportOptions } from "./runs/inspect/import-log.ts";
export type { CommandResult } from "./sandbox/sandbox.ts";
export type { ReportOptions } from "./site/write-report.ts";
