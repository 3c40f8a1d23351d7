import { aggregate, type Coverage, coverageOf, figureOf, intervalOf, type SampleResult } from "./aggregate.ts";
import type { Interval } from "./bootstrap.ts";
import { type Figures, type MeanGuesses, mapMetrics, meanGuesses } from "./metrics.ts";

/** The figures of some samples, as fractions from 0 to 1. */
export type Summary = Coverage &
  Figures<number> &
  Readonly<{
    /** How many pairs of twins lie under `pairs`. */
    pair_count: number;
    mean_guesses: MeanGuesses;
    /** How many source crates lie under the intervals. */
    clusters: number;
    intervals: Figures<Interval>;
  }>;

export function summarize(results: readonly SampleResult[], seed: number): Summary {
  const sums = aggregate(results);
  return {
    ...coverageOf(results),
    ...mapMetrics((metric) => figureOf(sums, metric)),
    pair_count: sums.samples.reduce((count, { pairs }) => count + Math.ceil(pairs), 0),
    mean_guesses: meanGuesses(sums.total),
    clusters: sums.clusters.length,
    intervals: mapMetrics((metric) => intervalOf(sums, metric, seed)),
  };
}
