import { distinct, groupBy } from "../../base/collections.ts";
import { type EffectRow, effectRows } from "../../results/compare/compare-study.ts";
import { counted, pValue } from "../../results/format/wording.ts";
import type { Metric } from "../../results/score/metrics.ts";
import type { SiteEffects } from "../site-data.ts";
import type { ForestPlot } from "./forest-plot.ts";

/** What each mutation adds to a metric: alone, and among the other mutations of a variant. */
export function effectChart({ effects }: SiteEffects, metric: Metric): ForestPlot {
  const rows = effectRows(effects, metric.key);
  const settingOf = ({ kind, name_b }: EffectRow): string => {
    if (kind !== "alone") return `each mutation within ${name_b}`;
    return name_b.includes("(targeted)") ? "each mutation alone (targeted)" : "each mutation alone";
  };
  const settings = distinct(rows.map(settingOf));
  const samples = rows.map((row) => row.samples);
  const [fewest, most] = [Math.min(...samples), Math.max(...samples)];
  return {
    title: `Effect of each mutation on ${metric.label} (percentage points), with paired 95% intervals`,
    kind: "differences",
    groups: [...groupBy(rows, (row) => `${row.subject}: ${settingOf(row)}`)].map(([name, members]) => ({
      name,
      points: members.map((row) => ({
        label: row.mutation ?? "",
        look: settings.indexOf(settingOf(row)),
        figure: { value: row.difference, low: row.low, high: row.high },
        remark: `p ${pValue(row.p_holm)}`,
      })),
    })),
    notes: [
      `With the mutation minus without it, on ${fewest < most ? `${fewest} to ` : ""}${counted(most, "sample")}, with seeds pooled. Each p is adjusted by Holm's method; the intervals are not.`,
    ],
  };
}
