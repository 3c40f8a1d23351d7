import { formatTable } from "../../base/terminal.ts";
import { endingsTable } from "../format/format-endings.ts";
import { evidenceNotes, evidenceTable, hasEvidence } from "../format/format-evidence.ts";
import { counted, gatherCaveats, percent, percentRange, runLabel, signedPercent } from "../format/wording.ts";
import { describeMissing } from "../score/aggregate.ts";
import { figureAt, HEADLINE_METRICS, METRICS, type Metric } from "../score/metrics.ts";
import type { Comparison, Flip, PairedFigures } from "./compare.ts";

export function formatComparison(comparison: Comparison): string {
  const { runs, samples, clusters, flipped, warnings } = comparison;
  return [
    [
      `A: ${runLabel(runs.a)}`,
      `B: ${runLabel(runs.b)}`,
      `Paired on ${counted(samples, "sample")} from ${counted(clusters, "source crate")}.`,
      ...warnings,
    ].join("\n"),
    differenceTable(comparison, METRICS, describeMissing(comparison)),
    ...evidenceTables(comparison),
    endingsTable([
      ["A, the whole run", runs.a],
      ["B, the whole run", runs.b],
    ]),
    flipped.length === 0
      ? "No verdict flipped."
      : `${counted(flipped.length, "verdict")} flipped:\n${flipTable(flipped)}`,
    comparisonNotes(comparison).join("\n"),
  ].join("\n\n");
}

export function comparisonNotes({ basis, evidence }: Comparison): string[] {
  return [
    "Figures are percentages. Intervals and p-values are paired, clustered by source crate, and not adjusted for there being many.",
    ...(basis === "original"
      ? ["Lines are compared as the original lines they came from, and functions as items."]
      : []),
    ...gatherCaveats([
      { label: "A", caveats: evidenceNotes(evidence.a) },
      { label: "B", caveats: evidenceNotes(evidence.b) },
    ]),
  ];
}

function evidenceTables({ verified, evidence }: Comparison): string[] {
  const title =
    `On the ${counted(verified.samples, "sample")} whose label is confirmed in both runs, ` +
    `where always-vulnerable scores ${percent(verified.always_vulnerable)}:`;
  return [
    verified.samples > 0 && `${title}\n${differenceTable(verified, HEADLINE_METRICS, "")}`,
    [evidence.a, evidence.b].some(hasEvidence) &&
      evidenceTable([
        ["A", evidence.a],
        ["B", evidence.b],
      ]),
  ].filter((table) => table !== false);
}

function differenceTable(comparison: PairedFigures, metrics: readonly Metric[], missing: string): string {
  const rows = metrics.map((metric) => {
    const { a, b, difference, p, ...interval } = figureAt(comparison, metric);
    return [
      metric.label,
      percent(a),
      percent(b),
      signedPercent(difference),
      percentRange(interval),
      p.toFixed(3),
      missing,
    ];
  });
  return formatTable(["Metric", "A", "B", "B - A", "95% interval", "p", ...(missing === "" ? [] : ["Left out"])], rows);
}

export function changeOf({ truth, a, b }: Flip): string {
  if (b === truth) return "now right";
  return a === truth ? "no longer right" : "right in neither";
}

function flipTable(flipped: readonly Flip[]): string {
  const rows = flipped.map((flip) => [flip.sample_id, flip.truth, flip.a, flip.b, changeOf(flip)]);
  return formatTable(["Sample", "Truth", "A", "B", "Change"], rows, 5);
}
