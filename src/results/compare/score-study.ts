import { InputError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { ownFirst, recallOf } from "../recall/recalled-split.ts";
import type { SampleResult } from "../score/aggregate.ts";
import type { Answer } from "../score/answers/answer.ts";
import { DEFAULT_LINE_DISTANCE } from "../score/answers/near-lines.ts";
import { flagUnsafe } from "../score/baselines.ts";
import { DEFAULT_SEED } from "../score/bootstrap.ts";
import { confirmed } from "../score/evidence.ts";
import { answersOf, resultsOf, setCounter } from "../score/results.ts";
import { type Score, type ScoreOptions, type Summary, scoreRunWith, summarize } from "../score/score.ts";
import { scoredPart } from "../score/scored-part.ts";
import type { RunInfo } from "../store/record.ts";
import { namesOfRuns, poolSeeds, type RunList, seedsOf, seriesOf } from "./series.ts";

export interface StudyScore {
  readonly version: 1;
  /** In the order given. `label` names who answered. `seed` is that of the mutations, and null if there are none. */
  readonly runs: readonly Readonly<{
    folder: string;
    label: string;
    variant: string;
    seed: number | null;
    score: Score;
  }>[];
  /** Each model on each variant that was run with several seeds. A sample counts once, with the mean of its attempts. */
  readonly pooled: readonly Readonly<{
    label: string;
    variant: string;
    seeds: readonly number[];
    summary: Summary;
    /** Of each seed, the samples whose label is confirmed there. */
    verified: Summary;
  }>[];
}

type Scored = Readonly<{ folder: string; info: RunInfo; score: Score; results: readonly SampleResult[] }>;

/** The heuristic's answers for a variant of the public dataset take about a megabyte. */
const VARIANTS_REMEMBERED = 100;

/** Scores each run, and pools the seeds. It keeps no run once it is scored. */
export async function scoreStudy(runs: RunList, options: ScoreOptions = {}): Promise<StudyScore> {
  const { seed = DEFAULT_SEED, lineDistance = DEFAULT_LINE_DISTANCE } = options;
  const flaggedBySamples = new Map<string, ReadonlyMap<string, Answer>>();
  const scored: Scored[] = [];
  const unmatched: string[] = [];
  for await (const { folder, run } of runs) {
    const { info, samples } = run;
    // With the labels, since reading the sources is also what checks them against the dataset's digest.
    const key = digestOf(info.dataset.digest, JSON.stringify(samples));
    const flagged = flaggedBySamples.get(key) ?? (await flagUnsafe(run, options));
    if (flagged !== undefined && flaggedBySamples.size < VARIANTS_REMEMBERED) flaggedBySamples.set(key, flagged);
    const results =
      info.dataset.seed === undefined ? [] : resultsOf(answersOf(scoredPart(run, options)), setCounter(lineDistance));
    const recall = options.recalls && (await recallOf(run, ownFirst(options.recalls, folder)));
    if (recall instanceof Error) unmatched.push(`${folder}: ${recall.message}`);
    const recalls = recall === undefined || recall instanceof Error ? undefined : [recall];
    scored.push({ folder, info, results, score: await scoreRunWith(run, flagged, { ...options, recalls }) });
  }
  if (unmatched.length > 0 && unmatched.length === scored.length)
    throw new InputError(`No recall fits. ${unmatched[0]}`);
  for (const cause of unmatched) options.reporter?.warn(`Scored without a recall. ${cause}`);
  const cells = seriesOf(scored).flatMap(({ label, variants }) =>
    variants.map(({ label: variant, runs: members }) => ({ label, variant, members, seeds: seedsOf(members) })),
  );
  const names = namesOfRuns(scored);
  return {
    version: 1,
    runs: scored.map((run) => {
      const { folder, info, score } = run;
      return { folder, label: "", variant: "", ...names.get(run), seed: info.dataset.seed ?? null, score };
    }),
    pooled: cells
      .filter(({ seeds }) => seeds.length > 1)
      .map(({ members, ...cell }) => ({
        ...cell,
        summary: summarize(poolSeeds(members.flatMap(({ results }) => results)), seed),
        verified: summarize(poolSeeds(members.flatMap(({ results }) => confirmed(results))), seed),
      })),
  };
}
