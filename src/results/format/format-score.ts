import { distinct, groupBy } from "../../base/collections.ts";
import { formatTable } from "../../base/terminal.ts";
import { recalledOverview, recalledTable } from "../recall/format-recalled.ts";
import { describeMissing } from "../score/aggregate.ts";
import { figureAt, METRICS, type Metric, metricNamed } from "../score/metrics.ts";
import type { Score, Summary } from "../score/score.ts";
import { cutoffOverview, cutoffTable } from "./format-cutoff.ts";
import { endingsTable } from "./format-endings.ts";
import { evidenceNotes, evidenceTable, hasEvidence } from "./format-evidence.ts";
import { spendingLines } from "./format-spending.ts";
import {
  counted,
  dollars,
  gatherCaveats,
  percent,
  percentRange,
  runLabel,
  subjectLabel,
  variantLabel,
} from "./wording.ts";

const HEADLINES = [
  ["CVC accuracy", "cvc_accuracy"],
  ["CWE F1", "cwe.f1"],
  ["Func F1", "function.f1"],
  ["Line F1", "line.f1"],
  ["S@1 func", "success_at_1_function"],
  ["S@1 line", "success_at_1_line"],
  ["Invalid", "invalid_json_rate"],
  ["Refused", "refusal_rate"],
] as const;

const CONFIRMED = "On confirmed labels";

/** `billedUsd` is null for a run whose cost is unknown. */
type Row = Readonly<{ names: readonly string[]; summary: Summary; billedUsd?: number | null }>;

/** One run in full, or several runs with a row each. */
export function formatScores(scores: readonly Score[]): string {
  const [only] = scores;
  return only !== undefined && scores.length === 1 ? formatInFull(only) : formatOverview(scores);
}

/** The headline figures of each run, above those of the baselines. */
export function formatOverview(scores: readonly Score[]): string {
  const runs = scores.map((score) => ({
    names: [subjectLabel(score), variantLabel(score)],
    summary: score,
    billedUsd: score.subject.kind === "model" ? score.spending.billed_usd : undefined,
  }));
  // A baseline lacks the attempts that its run lacks. Of each variant, only those of the fullest runs are shown.
  const fullest = [...groupBy(scores, (score) => `${variantLabel(score)} ${score.samples}`).values()].flatMap((alike) =>
    alike.filter(({ scored, epochs }) => alike.every((other) => other.scored / other.epochs <= scored / epochs)),
  );
  const baselines = (partOf: (score: Score) => Pick<Score, "baselines">): Row[] =>
    withoutRepeats(
      fullest.flatMap((score) =>
        baselineRows(partOf(score)).map(({ names, summary }) => ({ names: [...names, variantLabel(score)], summary })),
      ),
    );
  const verified = scores.map((score) => ({
    names: [subjectLabel(score), variantLabel(score)],
    summary: score.verified,
  }));
  const notes = gatherCaveats(
    scores.map((score) => ({ label: runLabel(score), caveats: [...evidenceNotes(score.evidence), ...score.warnings] })),
  );
  return paragraphs(
    headlineTable(["Answered by", "Variant"], [...runs, ...baselines((score) => score)]),
    ...evidenceTables(scores, [CONFIRMED, "Variant"], [...verified, ...baselines((score) => score.verified)]),
    ...cutoffOverview(scores),
    ...recalledOverview(scores),
    endingsTable(scores.map((score) => [runLabel(score), score])),
    [
      "Figures are percentages. Brackets hold 95% intervals, clustered by source crate.",
      ...spendingLines(scores.map(({ spending }) => spending)),
      ...notes,
    ].join("\n"),
  );
}

/** A constant baseline scores the same on every variant; one row says so. */
function withoutRepeats(rows: readonly Row[]): Row[] {
  const merged = new Map<string, Row>();
  for (const {
    names: [name = "", variant = ""],
    summary,
  } of rows) {
    const key = JSON.stringify([name, summary.samples, headlineCells(summary)]);
    const variants = distinct([...(merged.get(key)?.names.slice(1) ?? []), variant]);
    merged.set(key, { names: [name, ...variants], summary });
  }
  const everyVariant = distinct(rows.map(({ names }) => names[1])).length;
  return [...merged.values()].map(({ names: [name = "", ...variants], summary }) => ({
    names: [name, variants.length > 1 && variants.length === everyVariant ? "each" : inShort(variants)],
    summary,
  }));
}

function inShort(names: readonly string[]): string {
  return names.length > 2 ? `${names[0]} and ${names.length - 1} more` : names.join(", ");
}

function formatInFull(score: Score): string {
  const { mean_guesses: guesses } = score;
  const epochs = score.epochs > 1 ? `, ${score.epochs} epochs` : "";
  const breakdowns = (["level", "cwe", "year"] as const).flatMap((kind) =>
    Object.entries(score.breakdowns[kind]).map(([name, summary]) => ({ names: [name], summary })),
  );
  return paragraphs(
    `${runLabel(score)}: ${counted(score.samples, "sample")} from ${counted(score.clusters, "source crate")}${epochs}`,
    metricTable(score),
    endingsTable([[subjectLabel(score), score]]),
    headlineTable(["Part"], breakdowns),
    headlineTable(["On the same samples"], [{ names: [subjectLabel(score)], summary: score }, ...baselineRows(score)]),
    ...evidenceTables(
      [score],
      [CONFIRMED],
      [{ names: [subjectLabel(score)], summary: score.verified }, ...baselineRows(score.verified)],
    ),
    ...cutoffTable(score),
    ...recalledTable(score),
    [
      "Figures are percentages. Brackets hold 95% intervals, clustered by source crate.",
      `Strict counts an invalid answer's labels as missed. A near line is within ${score.line_distance} of a label.`,
      `Mean guesses on a vulnerable sample: ${guesses.cwe.toFixed(1)} CWEs, ${guesses.function.toFixed(1)} functions, ${guesses.line.toFixed(1)} lines.`,
      ...spendingLines([score.spending]),
      ...evidenceNotes(score.evidence),
      ...score.warnings,
    ].join("\n"),
  );
}

/** `verified` has the figures on confirmed labels. A table that would say nothing is left out. */
function evidenceTables(scores: readonly Score[], nameColumns: readonly string[], verified: readonly Row[]): string[] {
  const rows = verified.filter(({ summary }) => summary.samples > 0);
  const isKnown = scores.some(({ evidence }) => hasEvidence(evidence));
  return [
    ...(rows.length > 0 ? [headlineTable(nameColumns, rows)] : []),
    ...(isKnown ? [evidenceTable(scores.map((score) => [runLabel(score), score.evidence]))] : []),
  ];
}

function baselineRows({ baselines }: Pick<Score, "baselines">): Row[] {
  return Object.entries(baselines).map(([name, summary]) => ({
    names: [subjectLabel({ subject: { kind: "baseline", name } })],
    summary,
  }));
}

function metricTable(score: Score): string {
  const missing = describeMissing(score);
  const rows = METRICS.filter(({ key }) => score.pair_count > 0 || !key.startsWith("pairs.")).map((metric) => [
    metric.label,
    figureText(score, metric),
    score.scored === 0 ? "" : percentRange(figureAt(score.intervals, metric)),
    ...(missing === "" ? [] : [missing]),
  ]);
  return formatTable(["Metric", "%", "95% interval", ...(missing === "" ? [] : ["Left out"])], rows);
}

export function headlineTable(nameColumns: readonly string[], rows: readonly Row[]): string {
  const leftOut = rows.some(({ summary }) => describeMissing(summary) !== "") ? ["Left out"] : [];
  const hasCosts = rows.some(({ billedUsd }) => typeof billedUsd === "number");
  const cellsOf = ({ names, summary, billedUsd }: Row): string[] => {
    const cost = billedUsd === undefined ? "" : billedUsd === null ? "unknown" : dollars(billedUsd);
    return [...names, String(summary.samples), ...headlineCells(summary).toSpliced(-1, 0, ...(hasCosts ? [cost] : []))];
  };
  return formatTable(
    [...nameColumns, "Samples", ...HEADLINES.map(([title]) => title), ...(hasCosts ? ["Billed"] : []), ...leftOut],
    rows.map(cellsOf),
    nameColumns.length,
  );
}

function headlineCells(summary: Summary): string[] {
  const [accuracy, ...others] = HEADLINES.map(([, key]) => figureText(summary, metricNamed(key)));
  const interval = summary.scored === 0 ? "" : ` ${percentRange(summary.intervals.cvc_accuracy)}`;
  return [`${accuracy}${interval}`, ...others, describeMissing(summary)];
}

function figureText(summary: Summary, metric: Metric): string {
  return summary.scored === 0 ? "-" : percent(figureAt<number>(summary, metric));
}

function paragraphs(...texts: string[]): string {
  return texts.join("\n\n");
}
