import { distinct, naturalOrder } from "../../base/collections.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { caveatsOf, fewClustersWarning } from "../format/wording.ts";
import { identityOf, type RunIdentity } from "../identity.ts";
import type { Run } from "../store/record.ts";
import type { SampleFacts, SampleResult } from "./aggregate.ts";
import type { Answer } from "./answers/answer.ts";
import { DEFAULT_LINE_DISTANCE } from "./answers/near-lines.ts";
import { baselineResults, flagUnsafe } from "./baselines.ts";
import { DEFAULT_SEED, RESAMPLES } from "./bootstrap.ts";
import { type Endings, endingsOf } from "./endings.ts";
import { answersOf, coverageOfRun, resultsOf, setCounter } from "./results.ts";
import { type Spending, spendingOfRun } from "./spending.ts";
import { type Summary, summarize } from "./summary.ts";

export interface ScoreOptions extends WorkOptions {
  /** Seeds the bootstrap. */
  readonly seed?: number;
  /** How far from a label a guess may lie for the `near_line` metrics. */
  readonly lineDistance?: number;
}

export { type Summary, summarize };

export type Score = Summary &
  RunIdentity &
  Endings &
  Readonly<{
    version: 1;
    line_distance: number;
    bootstrap: Readonly<{ confidence: 0.95; resamples: number; seed: number }>;
    /** What fixed rules score on the same samples. */
    baselines: Readonly<Record<string, Summary>>;
    breakdowns: Readonly<Record<"level" | "cwe" | "year", Readonly<Record<string, Summary>>>>;
    spending: Spending;
    warnings: readonly string[];
  }>;

/** Scores a run from its raw answers. */
export async function scoreRun(run: Run, options: ScoreOptions = {}): Promise<Score> {
  return scoreRunWith(run, await flagUnsafe(run, options), options);
}

/** `scoreRun`, for runs on the same samples, which can share what `flagUnsafe` found in their sources. */
export async function scoreRunWith(
  run: Run,
  flagged: ReadonlyMap<string, Answer> | undefined,
  options: ScoreOptions,
): Promise<Score> {
  const { seed = DEFAULT_SEED, lineDistance = DEFAULT_LINE_DISTANCE } = options;
  const [answers, countSets] = [answersOf(run), setCounter(lineDistance)];
  const results = resultsOf(answers, countSets);
  const baselines = baselineResults(answers, flagged, countSets);
  const summarizeAll = (all: readonly SampleResult[]): Summary => ({ ...summarize(all, seed), ...coverageOfRun(run) });
  const [summary, identity] = [summarizeAll(results), identityOf(run)];
  return {
    ...summary,
    ...identity,
    ...endingsOf(run.attempts),
    version: 1,
    line_distance: lineDistance,
    bootstrap: { confidence: 0.95, resamples: RESAMPLES, seed },
    baselines: Object.fromEntries(baselines.map((baseline) => [baseline.name, summarizeAll(baseline.results)])),
    breakdowns: {
      level: breakDown(results, ({ level }) => [level], seed),
      cwe: breakDown(results, ({ cweTypes }) => cweTypes, seed),
      year: breakDown(results, ({ year }) => [String(year)], seed),
    },
    spending: await spendingOfRun(run),
    warnings: [...caveatsOf(identity, summary), ...fewClustersWarning(summary.clusters)],
  };
}

function breakDown(
  results: readonly SampleResult[],
  groupsOf: (sample: SampleFacts) => readonly string[],
  seed: number,
): Record<string, Summary> {
  const names = distinct(results.flatMap(({ sample }) => groupsOf(sample))).sort(naturalOrder);
  const membersOf = (name: string): SampleResult[] => results.filter(({ sample }) => groupsOf(sample).includes(name));
  return Object.fromEntries(names.map((name) => [name, summarize(membersOf(name), seed)]));
}
