import { distinct, naturalOrder } from "../../base/collections.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { type CutoffSide, cutoffDate } from "../../dataset/cutoff.ts";
import { caveatsOf, cutoffCaveats, fewClustersWarning } from "../format/wording.ts";
import { identityOf, type RunIdentity } from "../identity.ts";
import { type RecallGroup, recallCaveats, recallOf, splitByRecall } from "../recall/recalled-split.ts";
import type { Recall } from "../recall/score-recall.ts";
import type { Run } from "../store/record.ts";
import type { SampleFacts, SampleResult } from "./aggregate.ts";
import type { Answer } from "./answers/answer.ts";
import { DEFAULT_LINE_DISTANCE } from "./answers/near-lines.ts";
import { baselineResults, flagUnsafe } from "./baselines.ts";
import { DEFAULT_SEED, RESAMPLES } from "./bootstrap.ts";
import { type Endings, endingsOf } from "./endings.ts";
import { confirmed, type EvidenceCounts, evidenceCounts } from "./evidence.ts";
import { answersOf, coverageOfRun, resultsOf, setCounter } from "./results.ts";
import { scoredPart } from "./scored-part.ts";
import { type Spending, spendingOfRun } from "./spending.ts";
import { type Split, splitByCutoff } from "./split.ts";
import { type Summary, summarize } from "./summary.ts";

export interface ScoreOptions extends WorkOptions {
  /** Seeds the bootstrap. */
  readonly seed?: number;
  /** How far from a label a guess may lie for the `near_line` metrics. */
  readonly lineDistance?: number;
  /** Leaves out the samples whose label is refuted. */
  readonly excludeFlagged?: boolean;
  /** Splits the samples by whether their bug was public by this day. By default, the cut-off that the run records. */
  readonly cutoff?: string;
  /** Splits the samples by whether the model recalled them. One of these must be of the run's model and its text. */
  readonly recalls?: readonly Recall[];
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
    /** The same on the samples whose label is confirmed. With none, `samples` and every figure are 0. */
    verified: Summary & Readonly<{ baselines: Readonly<Record<string, Summary>> }>;
    evidence: EvidenceCounts;
    /** `difference` is after minus before. The groups themselves are among the breakdowns. */
    cutoff?: Readonly<{ date: string; undated: number }> & Pick<Split<CutoffSide>, "difference">;
    /** `difference` is recalled minus other. `unasked` counts the samples on which the recall has no reply. */
    recalled?: Readonly<{ unasked: number }> & Pick<Split<RecallGroup>, "difference">;
    breakdowns: Readonly<{ cutoff?: Split<CutoffSide>["groups"]; recalled?: Split<RecallGroup>["groups"] }> &
      Readonly<Record<"level" | "cwe" | "year", Readonly<Record<string, Summary>>>>;
    spending: Spending;
    warnings: readonly string[];
  }>;

/** Scores a run from its raw answers. */
export async function scoreRun(run: Run, options: ScoreOptions = {}): Promise<Score> {
  return scoreRunWith(run, await flagUnsafe(run, options), options);
}

/** `scoreRun`, for runs on the same samples, which can share what `flagUnsafe` found in their sources. */
export async function scoreRunWith(
  whole: Run,
  flagged: ReadonlyMap<string, Answer> | undefined,
  options: ScoreOptions,
): Promise<Score> {
  const { seed = DEFAULT_SEED, lineDistance = DEFAULT_LINE_DISTANCE } = options;
  const run = scoredPart(whole, options);
  const [answers, countSets] = [answersOf(run), setCounter(lineDistance)];
  const results = resultsOf(answers, countSets);
  const baselines = baselineResults(answers, flagged, countSets);
  const summarizeAll = (all: readonly SampleResult[]): Summary => ({ ...summarize(all, seed), ...coverageOfRun(run) });
  const [summary, identity] = [summarizeAll(results), identityOf(run)];
  const verified = (all: readonly SampleResult[]): Summary => summarize(confirmed(all), seed);
  const ofBaselines = (sum: typeof verified) =>
    Object.fromEntries(baselines.map(({ name, results }) => [name, sum(results)]));
  const date = options.cutoff === undefined ? run.info.cutoff : cutoffDate(options.cutoff);
  const byAge = date === undefined ? undefined : { date, ...splitByCutoff(results, date, seed) };
  const recall = options.recalls && (await recallOf(whole, options.recalls));
  if (recall instanceof Error) throw recall;
  const byRecall = recall && splitByRecall([{ results, recall }], seed);
  return {
    ...summary,
    ...identity,
    ...endingsOf(run.attempts),
    version: 1,
    line_distance: lineDistance,
    bootstrap: { confidence: 0.95, resamples: RESAMPLES, seed },
    baselines: ofBaselines(summarizeAll),
    verified: { ...verified(results), baselines: ofBaselines(verified) },
    evidence: evidenceCounts(results),
    ...(byAge && { cutoff: { date: byAge.date, undated: byAge.unplaced, difference: byAge.difference } }),
    ...(byRecall && { recalled: { unasked: byRecall.unplaced, difference: byRecall.difference } }),
    breakdowns: {
      level: breakDown(results, ({ level }) => [level], seed),
      cwe: breakDown(results, ({ cweTypes }) => cweTypes, seed),
      year: breakDown(results, ({ year }) => [String(year)], seed),
      ...(byAge && { cutoff: byAge.groups }),
      ...(byRecall && { recalled: byRecall.groups }),
    },
    spending: await spendingOfRun(whole),
    warnings: [
      ...caveatsOf(identity, summary),
      ...fewClustersWarning(summary.clusters),
      ...(byAge ? cutoffCaveats(byAge.unplaced) : []),
      ...(byRecall ? recallCaveats(byRecall.unplaced) : []),
    ],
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
