import { formatTable } from "../../base/terminal.ts";
import { splitTable } from "../format/format-split.ts";
import { runLabel } from "../format/wording.ts";
import { metricNamed } from "../score/metrics.ts";
import type { Score } from "../score/score.ts";
import { RECALLED_COLUMNS, splitCells } from "./tables.ts";

/** No table if the run was scored without a recall. */
export function recalledTable(score: Score): string[] {
  return splitOf(score).map((split) => splitTable("By recall", split));
}

/** A row for each run that was scored with a recall, or no table. */
export function recalledOverview(scores: readonly Score[]): string[] {
  const metric = metricNamed("cvc_accuracy");
  const rows = scores.flatMap((score) =>
    splitOf(score).map((split) => [runLabel(score), ...splitCells(split, metric).figures]),
  );
  return rows.length === 0 ? [] : [formatTable([metric.label, ...RECALLED_COLUMNS], rows)];
}

function splitOf({ recalled, breakdowns: { recalled: groups } }: Score) {
  return recalled && groups ? [{ groups, difference: recalled.difference }] : [];
}
