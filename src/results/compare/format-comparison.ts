import { formatTable } from "../../base/terminal.ts";
import { endingsTable } from "../format/format-endings.ts";
import { counted, percent, percentRange, runLabel } from "../format/wording.ts";
import { describeMissing } from "../score/aggregate.ts";
import { figureAt, METRICS } from "../score/metrics.ts";
import type { Comparison, Flip } from "./compare.ts";

export function formatComparison(comparison: Comparison): string {
  const { runs, samples, clusters, basis, flipped, warnings } = comparison;
  const notes = [
    "Figures are percentages. Intervals and p-values are paired, clustered by source crate, and not adjusted for there being many.",
    ...(basis === "original"
      ? ["Lines are compared as the original lines they came from, and functions as items."]
      : []),
  ];
  return [
    [
      `A: ${runLabel(runs.a)}`,
      `B: ${runLabel(runs.b)}`,
      `Paired on ${counted(samples, "sample")} from ${counted(clusters, "source crate")}.`,
      ...warnings,
    ].join("\n"),
    differenceTable(comparison),
    endingsTable([
      ["A, the whole run", runs.a],
      ["B, the whole run", runs.b],
    ]),
    flipped.length === 0
      ? "No verdict flipped."
      : `${counted(flipped.length, "verdict")} flipped:\n${flipTable(flipped)}`,
    notes.join("\n"),
  ].join("\n\n");
}

function differenceTable(comparison: Comparison): string {
  const missing = describeMissing(comparison);
  const rows = METRICS.map((metric) => {
    const { a, b, difference, p, ...interval } = figureAt(comparison, metric);
    const signed = `${difference > 0 ? "+" : ""}${percent(difference)}`;
    return [metric.label, percent(a), percent(b), signed, percentRange(interval), p.toFixed(3), missing];
  });
  return formatTable(["Metric", "A", "B", "B - A", "95% interval", "p", ...(missing === "" ? [] : ["Left out"])], rows);
}

function flipTable(flipped: readonly Flip[]): string {
  const changeOf = ({ truth, a, b }: Flip): string => {
    if (b === truth) return "now right";
    return a === truth ? "no longer right" : "right in neither";
  };
  const rows = flipped.map((flip) => [flip.sample_id, flip.truth, flip.a, flip.b, changeOf(flip)]);
  return formatTable(["Sample", "Truth", "A", "B", "Change"], rows, 5);
}
