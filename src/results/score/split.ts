import { distinct, groupBy } from "../../base/collections.ts";
import { type CutoffSide, sideOfCutoff } from "../../dataset/cutoff.ts";
import { aggregate, type SampleFacts, type SampleResult } from "./aggregate.ts";
import { type Difference, groupsDifference } from "./bootstrap.ts";
import { type Figures, type Metric, mapMetrics } from "./metrics.ts";
import { type Summary, summarize } from "./summary.ts";

/** The scores of two groups of samples. */
export interface Split<Name extends string> {
  readonly groups: Readonly<Record<Name, Summary>>;
  /** How many samples are in neither. */
  readonly unplaced: number;
  /** The second group minus the first. Null unless both have a scored attempt. */
  readonly difference: Figures<Difference> | null;
}

export function splitInTwo<const Name extends string>(
  results: readonly SampleResult[],
  [first, second]: readonly [Name, Name],
  groupOf: (sample: SampleFacts) => Name | undefined,
  seed: number,
): Split<Name> {
  const members = groupBy(results, ({ sample }) => groupOf(sample));
  const [a, b] = [members.get(first) ?? [], members.get(second) ?? []];
  const [ofA, ofB] = [summarize(a, seed), summarize(b, seed)];
  return {
    groups: { [first]: ofA, [second]: ofB } as Record<Name, Summary>,
    unplaced: results.length - a.length - b.length,
    difference: ofA.scored > 0 && ofB.scored > 0 ? mapMetrics(differenceBetween(a, b, seed)) : null,
  };
}

export function splitByCutoff(results: readonly SampleResult[], cutoff: string, seed: number): Split<CutoffSide> {
  return splitInTwo(results, ["before", "after"], (sample) => sideOfCutoff(sample, cutoff), seed);
}

/** B minus A, for two groups with no sample in common. */
export function groupDifference(
  a: readonly SampleResult[],
  b: readonly SampleResult[],
  metric: Metric,
  seed: number,
): Difference {
  return differenceBetween(a, b, seed)(metric);
}

/** A crate with samples in both groups is one cluster. */
function differenceBetween(a: readonly SampleResult[], b: readonly SampleResult[], seed: number) {
  const crates = distinct([...a, ...b].map(({ sample }) => sample.crateName)).sort();
  const sumsOf = (group: readonly SampleResult[]) => {
    const byCrate = groupBy(group, ({ sample }) => sample.crateName);
    return { ...aggregate(group), clusters: crates.map((name) => aggregate(byCrate.get(name) ?? []).total) };
  };
  const [sumsOfA, sumsOfB] = [sumsOf(a), sumsOf(b)];
  return (metric: Metric): Difference => {
    const under = ({ clusters, samples }: typeof sumsOfA) => ({
      clusters: clusters.map(metric.ratio),
      samples: samples.filter((tally) => metric.ratio(tally).whole > 0).length,
    });
    return groupsDifference(under(sumsOfA), under(sumsOfB), seed);
  };
}
