import { formatTable } from "../../base/terminal.ts";
import { endingsTable } from "../format/format-endings.ts";
import { evidenceNotes, evidenceTable, hasEvidence } from "../format/format-evidence.ts";
import { counted, gatherCaveats, percent, percentRange, runLabel, signedPercent } from "../format/wording.ts";
import { describeMissing } from "../score/aggregate.ts";
import type { EvidenceCounts } from "../score/evidence.ts";
import { figureAt, HEADLINE_METRICS, METRICS, type Metric } from "../score/metrics.ts";
import type { Both } from "./align.ts";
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
    generalNotes(comparison).join("\n"),
  ].join("\n\n");
}

/** For the site, which gives in sentences what the terminal has tables for. */
export function comparisonNotes(comparison: Comparison): string[] {
  const { verified, evidence } = comparison;
  const accuracies = Object.entries(verified.baselines).map(
    ([name, { cvc_accuracy }]) => `${name} ${sideBySide(cvc_accuracy)}`,
  );
  const onRefuted = ({ wrong_on_refuted, wrong_verdicts }: EvidenceCounts) =>
    `${wrong_on_refuted} of ${wrong_verdicts}`;
  return [
    ...generalNotes(comparison),
    verified.samples > 0 && `The CVC accuracy of the baselines on the confirmed samples: ${accuracies.join(", ")}.`,
    evidence.a.refuted + evidence.b.refuted > 0 &&
      `Wrong verdicts that fell on refuted labels: ${onRefuted(evidence.a)} in A, and ${onRefuted(evidence.b)} in B.`,
  ].filter((note) => note !== false);
}

function generalNotes({ basis, evidence }: Comparison): string[] {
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
  const title = `On the ${counted(verified.samples, "sample")} whose label is confirmed in both runs:`;
  return [
    verified.samples > 0 && `${title}\n${differenceTable(verified, HEADLINE_METRICS, "")}`,
    verified.samples > 0 && baselineTable(verified),
    [evidence.a, evidence.b].some(hasEvidence) &&
      evidenceTable([
        ["A", evidence.a],
        ["B", evidence.b],
      ]),
  ].filter((table) => table !== false);
}

function baselineTable({ baselines }: Comparison["verified"]): string {
  const rows = HEADLINE_METRICS.map((metric) => [
    metric.label,
    ...Object.values(baselines).map((figures) => sideBySide(figureAt(figures, metric))),
  ]);
  return formatTable(["Baselines on those samples", ...Object.keys(baselines)], rows);
}

function sideBySide({ a, b }: Both<number>): string {
  return percent(a) === percent(b) ? percent(a) : `A ${percent(a)}, B ${percent(b)}`;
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
