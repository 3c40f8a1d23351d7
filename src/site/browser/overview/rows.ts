import { distinct, groupBy } from "../../../base/collections.ts";
import {
  type Aggregate,
  aggregate,
  type Coverage,
  coverageOf,
  intervalOf,
  withoutInvalid,
} from "../../../results/score/aggregate.ts";
import type { Interval } from "../../../results/score/bootstrap.ts";
import type { Metric } from "../../../results/score/metrics.ts";
import type { Choices } from "../address.ts";
import type { Entry, EntryResult, Site } from "../entries.ts";

/** An entry, scored on the samples that the filters leave. */
export interface Row {
  readonly entry: Entry;
  /** A baseline that scores the same on several variants has one row for them. */
  readonly variants: readonly string[];
  readonly results: readonly EntryResult[];
  readonly coverage: Coverage;
  readonly sums: Aggregate;
  interval(metric: Metric): Interval;
}

export function leavesOutInvalid(choices: Choices): boolean {
  return choices.get("invalid") === "out";
}

/** A filter with nothing chosen lets everything through. */
export function rowsOf(site: Site, choices: Choices): Row[] {
  const allows = (filter: string, ...values: readonly string[]): boolean =>
    !choices.has(filter) || choices.getAll(filter).some((chosen) => values.includes(chosen));
  const toRows = (entries: readonly Entry[]): Row[] =>
    entries
      .map((entry) => {
        const results = entry.results.filter(
          ({ sample }) => allows("level", sample.level) && allows("cwe", ...sample.cweTypes),
        );
        return rowOf(entry, results, leavesOutInvalid(choices), site.index.seed);
      })
      .filter(({ results }) => results.length > 0);
  const runs = toRows(site.runs.filter(({ model, variant }) => allows("model", model) && allows("variant", variant)));
  const baselines = site.baselines.filter(({ variant }) => runs.some(({ entry }) => entry.variant === variant));
  return [...runs, ...(choices.get("baselines") === "off" ? [] : mergeEqual(toRows(baselines)))];
}

function rowOf(entry: Entry, results: readonly EntryResult[], validOnly: boolean, seed: number): Row {
  const counted = validOnly ? results.map(withoutInvalid) : results;
  const [sums, coverage, absent] = [aggregate(counted), coverageOf(counted), entry.run?.absentSamples ?? 0];
  const intervals = new Map<string, Interval>();
  return {
    entry,
    variants: [entry.variant],
    results,
    sums,
    // Nothing is known of an absent sample, so no filter can rule it out.
    coverage: {
      ...coverage,
      samples: coverage.samples + absent,
      unfinished: coverage.unfinished + absent * entry.identity.epochs,
    },
    interval(metric) {
      const interval = intervals.get(metric.key) ?? intervalOf(sums, metric, seed);
      intervals.set(metric.key, interval);
      return interval;
    },
  };
}

/** A baseline that names nothing scores the same wherever the samples are the same, however many lines are labelled. */
function mergeEqual(baselines: readonly Row[]): Row[] {
  const keyOf = ({ entry, results, sums }: Row): string => {
    const guessed = sums.total.lineGuesses > 0 ? sums.clusters : sums.total.correct;
    return JSON.stringify([entry.model, guessed, results.map(({ sample }) => [sample.id, sample.crateName])]);
  };
  return [...groupBy(baselines, keyOf).values()].flatMap((equal) =>
    equal.slice(0, 1).map((row) => ({ ...row, variants: distinct(equal.map(({ entry }) => entry.variant)) })),
  );
}
