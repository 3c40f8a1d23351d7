import { distinct, groupBy, naturalOrder, sumOf } from "../../base/collections.ts";
import { poolSeeds } from "../../results/compare/series.ts";
import { describeMissing, figureOf } from "../../results/score/aggregate.ts";
import type { Metric } from "../../results/score/metrics.ts";
import type { Site } from "../scores/entries.ts";
import { figuresOf, type Row } from "../scores/rows.ts";
import { inVariantOrder } from "../scores/variant-order.ts";
import type { ForestPlot, PlotPoint } from "./forest-plot.ts";

/** Each model on each variant, with its seeds pooled. Undefined without a run. The title names the `filters`. */
export function scoreChart(
  site: Site,
  rows: readonly Row[],
  metric: Metric,
  filters: readonly string[] = [],
): ForestPlot | undefined {
  const runs = rows.filter(({ entry }) => entry.run !== undefined);
  // Those of the whole site, so that a filter changes no variant's colour.
  const variants = inVariantOrder(site.runs.map(({ variant }) => variant));
  const baselineRows = new Map(rows.flatMap((row) => row.merged.map((entry) => [entry, row])));
  const pointOf = (seeds: readonly Row[]): PlotPoint[] =>
    seeds.slice(0, 1).map((first) => {
      const { entry } = first;
      const row = seeds.length === 1 ? first : pooled(seeds, site.index.seed);
      const baselines = seeds.map((seed) =>
        (seed.entry.run?.baselines ?? []).flatMap((index) => {
          const baseline = site.baselines[index] && baselineRows.get(site.baselines[index]);
          return baseline ? figureOf(baseline.sums, metric) : [];
        }),
      );
      const shownSeeds = seeds.flatMap((seed) => seed.entry.seed ?? []).sort((a, b) => a - b);
      const remarks = [
        shownSeeds.length > 0 && (seeds.length === 1 ? `seed ${shownSeeds}` : `seeds ${shownSeeds.join(" + ")}`),
        entry.run?.source,
        describeMissing(row.coverage),
      ];
      return {
        label: [entry.variant, ...remarks].filter(Boolean).join(", "),
        look: variants.indexOf(entry.variant),
        figure: row.coverage.scored === 0 ? undefined : { value: figureOf(row.sums, metric), ...row.interval(metric) },
        baseline:
          baselines.flat().length === 0 ? undefined : sumOf(baselines, (all) => Math.max(0, ...all)) / seeds.length,
      };
    });
  const ordered = runs.toSorted((a, b) => variants.indexOf(a.entry.variant) - variants.indexOf(b.entry.variant));
  const groups = [...groupBy(ordered, ({ entry }) => [entry.model, entry.dataset].filter(Boolean).join(" on "))]
    .sort(([a], [b]) => naturalOrder(a, b))
    .map(([name, members]) => ({
      name,
      points: [...groupBy(members, ({ entry }) => entry.run?.pool).values()].flatMap(pointOf),
    }));
  if (groups.length === 0) return undefined;
  const points = groups.flatMap((group) => group.points);
  return {
    title: `${metric.label} (%), with 95% intervals${filters.length === 0 ? "" : `: ${filters.join(", ")}`}`,
    groups,
    kind: "shares",
    notes: [
      points.some(({ baseline }) => baseline !== undefined) && "Dashed: the highest baseline.",
      distinct(runs.map(({ entry }) => entry.run?.pool)).length < runs.length &&
        "Seeds are pooled, and add no samples.",
    ].filter((note) => note !== false),
  };
}

function pooled(seeds: readonly Row[], seed: number): Pick<Row, "coverage" | "sums" | "interval"> {
  return figuresOf(poolSeeds(seeds.flatMap(({ results }) => results)), seed);
}
