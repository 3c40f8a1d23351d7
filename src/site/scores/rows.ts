import { groupBy, sumOf } from "../../base/collections.ts";
import {
  type Aggregate,
  aggregate,
  type Coverage,
  coverageOf,
  intervalOf,
  type SampleResult,
  withoutInvalid,
} from "../../results/score/aggregate.ts";
import type { Interval } from "../../results/score/bootstrap.ts";
import type { Metric } from "../../results/score/metrics.ts";
import type { Entry, EntryResult, Site } from "./entries.ts";

interface Figures {
  readonly coverage: Coverage;
  readonly sums: Aggregate;
  interval(metric: Metric): Interval;
}

/** An entry, scored on the samples that the filters leave. */
export interface Row extends Figures {
  readonly entry: Entry;
  /** A baseline that scores the same on several variants has one row for them all. */
  readonly merged: readonly Entry[];
  /** The samples that pass the filters. */
  readonly chosen: readonly EntryResult[];
  /** The same, less the attempts with an invalid answer if those are left out. Every figure rests on these. */
  readonly results: readonly EntryResult[];
  /** How many attempts that is less. */
  readonly leftOut: number;
}

export function leavesOutInvalid(choices: URLSearchParams): boolean {
  return choices.get("invalid") === "out";
}

/** A filter with nothing chosen lets everything through. */
export function rowsOf(site: Site, choices: URLSearchParams): Row[] {
  const filter = (name: string) => {
    const chosen = choices.getAll(name);
    return (...values: readonly (string | number | undefined)[]): boolean =>
      chosen.length === 0 || values.some((value) => value === undefined || chosen.includes(String(value)));
  };
  const [level, cwe] = [filter("level"), filter("cwe")];
  const toRows = (entries: readonly Entry[]): Row[] =>
    entries.flatMap((entry) => {
      const chosen = entry.results.filter(({ sample }) => level(sample.level) && cwe(...sample.cweTypes));
      return chosen.length === 0 ? [] : rowOf(entry, chosen, leavesOutInvalid(choices), site.index.seed);
    });
  const runs = toRows(
    site.runs.filter((entry) =>
      (["dataset", "model", "variant", "seed"] as const).every((name) => filter(name)(entry[name])),
    ),
  );
  const wanted = new Set(choices.get("baselines") === "off" ? [] : runs.flatMap(({ entry }) => entry.run?.baselines));
  return [...runs, ...mergeEqual(toRows(site.baselines.filter((_, index) => wanted.has(index))))];
}

export function figuresOf(results: readonly SampleResult[], seed: number): Figures {
  const sums = aggregate(results);
  const intervals = new Map<string, Interval>();
  return {
    sums,
    coverage: coverageOf(results),
    interval(metric) {
      const interval = intervals.get(metric.key) ?? intervalOf(sums, metric, seed);
      intervals.set(metric.key, interval);
      return interval;
    },
  };
}

function rowOf(entry: Entry, chosen: readonly EntryResult[], validOnly: boolean, seed: number): Row {
  const results = validOnly ? chosen.flatMap(validPartOf) : chosen;
  const [{ coverage, ...figures }, absent] = [figuresOf(results, seed), entry.run?.absentSamples ?? 0];
  return {
    ...figures,
    entry,
    merged: [entry],
    chosen,
    results,
    leftOut: sumOf(chosen, ({ outcomes }) => outcomes.length) - coverage.scored,
    // Nothing is known of an absent sample, so no filter can rule it out.
    coverage: {
      ...coverage,
      samples: coverage.samples + absent,
      unfinished: coverage.unfinished + absent * entry.identity.epochs,
    },
  };
}

function validPartOf(result: EntryResult): EntryResult[] {
  const attempts = result.attempts.filter(({ outcome }) => outcome?.verdict !== null);
  return attempts.length + result.unfinished === 0 ? [] : [{ ...result, ...withoutInvalid(result), attempts }];
}

/** A baseline that names nothing scores the same wherever the samples are the same, however many lines are labelled. */
function mergeEqual(baselines: readonly Row[]): Row[] {
  const keyOf = ({ entry, results, sums }: Row): string => {
    const guessed = sums.total.lineGuesses > 0 ? sums.clusters : sums.total.correct;
    return JSON.stringify([
      entry.model,
      entry.dataset,
      guessed,
      results.map(({ sample }) => [sample.id, sample.evidence]),
    ]);
  };
  return [...groupBy(baselines, keyOf).values()].flatMap((equal) =>
    equal.slice(0, 1).map((row) => ({ ...row, merged: equal.map(({ entry }) => entry) })),
  );
}
