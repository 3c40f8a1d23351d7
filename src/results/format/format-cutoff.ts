import { formatTable } from "../../base/terminal.ts";
import type { Score, Summary } from "../score/score.ts";
import { splitTable } from "./format-split.ts";
import { percent, percentRange, runLabel, signedPercent } from "./wording.ts";

/** No table if the score has no cut-off. */
export function cutoffTable({ cutoff, breakdowns: { cutoff: groups } }: Score): string[] {
  return cutoff && groups ? [splitTable(`Cut-off ${cutoff.date}`, { groups, difference: cutoff.difference })] : [];
}

/** A row for each score that has a cut-off, or no table. */
export function cutoffOverview(scores: readonly Score[]): string[] {
  const cells = ({ samples, scored, cvc_accuracy }: Summary) => [`${samples}`, scored ? percent(cvc_accuracy) : "-"];
  const rows = scores.flatMap((score) => {
    const [{ cutoff }, groups] = [score, score.breakdowns.cutoff];
    if (!cutoff || !groups) return [];
    const gap = cutoff.difference?.cvc_accuracy;
    const gapCells = gap ? [signedPercent(gap.difference), percentRange(gap)] : ["-", ""];
    return [[runLabel(score), cutoff.date, ...cells(groups.before), ...cells(groups.after), ...gapCells]];
  });
  const header = ["CVC accuracy", "Cut-off", "Samples", "before", "Samples", "after", "after - before", "95% interval"];
  return rows.length === 0 ? [] : [formatTable(header, rows, 2)];
}
