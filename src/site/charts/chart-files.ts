import { HEADLINE_METRICS, metricNamed } from "../../results/score/metrics.ts";
import { unpackSite } from "../scores/entries.ts";
import { rowsOf } from "../scores/rows.ts";
import type { SiteEffects, SiteIndex } from "../site-data.ts";
import { effectChart } from "./effect-chart.ts";
import { forestPlot } from "./forest-plot.ts";
import { scoreChart } from "./score-chart.ts";

const CHARTED = [...HEADLINE_METRICS, metricNamed("pairs.both_right")];

/** The site's charts of the headline metrics, without filters, as SVG by file name. */
export function chartFiles(index: SiteIndex, effects: SiteEffects): Map<string, string> {
  const site = unpackSite(index);
  const rows = rowsOf(site, new URLSearchParams());
  const files = new Map<string, string>();
  for (const metric of CHARTED) {
    const scores = scoreChart(site, rows, metric);
    if (scores) files.set(`scores-${metric.key}.svg`, forestPlot(scores));
    if (effects.effects.length > 0) files.set(`mutations-${metric.key}.svg`, forestPlot(effectChart(effects, metric)));
  }
  return files;
}
