import { groupBy, sumOf } from "../../base/collections.ts";
import type { LabelStatus } from "../../dataset/triggers/triggers.ts";
import { type Difference, type Interval, ratioDifference, ratioInterval } from "./bootstrap.ts";
import { fractionOf, type Metric } from "./metrics.ts";
import { sumTallies, type Tally } from "./tally.ts";

/** What filters, pairs and clusters need to know of a sample. */
export interface SampleFacts {
  readonly id: string;
  readonly vulnId: string;
  readonly crateName: string;
  readonly level: string;
  readonly year: number;
  readonly isVulnerable: boolean;
  /** A fixed sample takes those of its vulnerability, so that a selection by CWE keeps twins together. */
  readonly cweTypes: readonly string[];
  readonly published?: string;
  readonly alsoPublicAs?: string;
  /** Absent if nothing was run on the sample. */
  readonly evidence?: LabelStatus;
}

/** A scored attempt. `verdict` is null if the answer is invalid. */
export type Outcome = Readonly<{ epoch: number; verdict: boolean | null; tally: Tally }>;

export interface SampleResult {
  readonly sample: SampleFacts;
  readonly outcomes: readonly Outcome[];
  readonly errored: number;
  readonly unfinished: number;
}

/** `samples` counts samples; the others count attempts. */
export type Coverage = Readonly<{ samples: number; scored: number; errored: number; unfinished: number }>;

/** Scored samples, summed up as a whole and by source crate. */
export interface Aggregate {
  readonly total: Tally;
  /** In the order of their crates' names, so that the order of samples moves no interval. */
  readonly clusters: readonly Tally[];
  readonly samples: readonly Tally[];
}

/** Each sample weighs the same, however many of its epochs were scored; its epochs all stay in its cluster. */
export function aggregate(results: readonly SampleResult[]): Aggregate {
  const scored = results
    .filter(({ outcomes }) => outcomes.length > 0)
    .map(({ sample, outcomes }) => ({
      crateName: sample.crateName,
      tally: sumTallies(
        outcomes.map(({ tally }) => tally),
        outcomes.length,
      ),
    }));
  const crates = groupBy(scored, ({ crateName }) => crateName);
  const clusters = [...crates.keys()]
    .sort()
    .map((name) => sumTallies(crates.get(name)?.map(({ tally }) => tally) ?? []));
  return { total: sumTallies(clusters), clusters, samples: scored.map(({ tally }) => tally) };
}

export function figureOf({ total }: Aggregate, metric: Metric): number {
  return fractionOf(metric.ratio(total));
}

export function intervalOf({ clusters, samples }: Aggregate, metric: Metric, seed: number): Interval {
  const samplesUnder = samples.filter((tally) => metric.ratio(tally).whole > 0).length;
  return ratioInterval(clusters.map(metric.ratio), samplesUnder, seed);
}

/** Both must cover the same samples. */
export function differenceOf(a: Aggregate, b: Aggregate, metric: Metric, seed: number): Difference {
  return ratioDifference(a.clusters.map(metric.ratio), b.clusters.map(metric.ratio), seed);
}

export function coverageOf(results: readonly SampleResult[]): Coverage {
  return {
    samples: results.length,
    scored: sumOf(results, ({ outcomes }) => outcomes.length),
    errored: sumOf(results, ({ errored }) => errored),
    unfinished: sumOf(results, ({ unfinished }) => unfinished),
  };
}

/** The attempts that a figure lacks, as in "1 errored, 2 unfinished". Empty if it lacks none. */
export function describeMissing({ errored, unfinished }: Pick<Coverage, "errored" | "unfinished">): string {
  return [errored > 0 && `${errored} errored`, unfinished > 0 && `${unfinished} unfinished`].filter(Boolean).join(", ");
}

/** As if the attempts with an invalid answer had never been made. */
export function withoutInvalid(result: SampleResult): SampleResult {
  const outcomes = result.outcomes
    .filter(({ verdict }) => verdict !== null)
    .map(({ tally, ...rest }) => ({
      ...rest,
      tally: { ...tally, pairs: tally.pairs - tally.pairInvalid, pairInvalid: 0 },
    }));
  return { ...result, outcomes };
}
