import type { NamedRun } from "../results/compare/series.ts";
import { openRun } from "../results/open-run.ts";
import { contaminationAs } from "../results/recall/contamination.ts";
import { contaminationTables, FIGURE_NOTES } from "../results/recall/tables.ts";
import { HEADLINE_METRICS } from "../results/score/metrics.ts";
import type { ScoreOptions } from "../results/score/score.ts";
import { asPublished, type PlacedRun } from "./comparison-data.ts";
import type { SiteContamination } from "./site-data.ts";

/** The tables of `mizan contamination`. Undefined if there is neither a recall nor a cut-off. */
export async function siteContamination(
  runs: readonly PlacedRun[],
  options: ScoreOptions,
): Promise<SiteContamination | undefined> {
  if (!options.recalls?.length && runs.every(({ info }) => (options.cutoff ?? info.cutoff) === undefined))
    return undefined;
  const names = new Map(runs.map(({ path, name }) => [path, name]));
  const view = await contaminationAs(reopened(runs), options, ({ folder, run }) => ({
    folder: names.get(folder) ?? "",
    run: asPublished(run),
  }));
  return {
    metrics: HEADLINE_METRICS.map((metric) => ({
      value: metric.key,
      label: metric.label,
      tables: contaminationTables(view, metric),
    })),
    notes: [...FIGURE_NOTES, ...view.warnings],
  };
}

async function* reopened(runs: readonly PlacedRun[]): AsyncGenerator<NamedRun> {
  for (const { path } of runs) yield { folder: path, run: await openRun(path) };
}
