import { formatTable } from "../../base/terminal.ts";
import { figureAt, HEADLINE_METRICS } from "../score/metrics.ts";
import type { Split } from "../score/split.ts";
import { percent, percentRange, signedPercent } from "./wording.ts";

/** A row for each headline metric: the two groups, and the second minus the first. */
export function splitTable(title: string, { groups, difference }: Omit<Split<string>, "unplaced">): string {
  const [names, summaries] = [Object.keys(groups), Object.values(groups)];
  const rows = HEADLINE_METRICS.map((metric) => {
    const gap = difference && figureAt(difference, metric);
    return [
      metric.label,
      ...summaries.map((summary) => (summary.scored === 0 ? "-" : percent(figureAt<number>(summary, metric)))),
      ...(gap ? [signedPercent(gap.difference), percentRange(gap)] : ["-", ""]),
    ];
  });
  const sizes = [
    ["Samples", ...summaries.map(({ samples }) => String(samples)), "", ""],
    ["Source crates", ...summaries.map(({ clusters }) => String(clusters)), "", ""],
  ];
  return formatTable([title, ...names, names.toReversed().join(" - "), "95% interval"], [...sizes, ...rows]);
}
