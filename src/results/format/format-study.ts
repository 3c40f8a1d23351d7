import { distinct } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { formatTable } from "../../base/terminal.ts";
import {
  type Effect,
  type EffectRow,
  effectRows,
  onConfirmedLabels,
  type StudyComparison,
} from "../compare/compare-study.ts";
import type { StudyScore } from "../compare/score-study.ts";
import { METRICS, metricNamed } from "../score/metrics.ts";
import type { Score } from "../score/score.ts";
import { evidenceTable, hasEvidence } from "./format-evidence.ts";
import { formatOverview, headlineTable } from "./format-score.ts";
import { percent, percentRange, pValue, signedPercent, subjectLabel } from "./wording.ts";

/** A row for each run, and below them a row for each variant that has several seeds. */
export function formatStudyScore({ runs, pooled }: Pick<StudyScore, "runs" | "pooled">): string {
  const hasSeeds = distinct(runs.flatMap(({ seed }) => seed ?? [])).length > 1;
  const relabelled = runs.map(
    ({ label, seed, score }): Score => ({
      ...score,
      subject: { ...score.subject, name: score.subject.name + label.slice(subjectLabel(score).length) },
      variant: hasSeeds && seed !== null ? `${score.variant} seed ${seed}` : score.variant,
    }),
  );
  if (pooled.length === 0) return formatOverview(relabelled);
  const rowsOf = (part: "summary" | "verified") =>
    pooled.map((cell) => ({ names: [cell.label, cell.variant, cell.seeds.join(", ")], summary: cell[part] }));
  const verified = rowsOf("verified").filter(({ summary }) => summary.samples > 0);
  return [
    formatOverview(relabelled),
    headlineTable(["Seeds pooled", "Variant", "Seeds"], rowsOf("summary")),
    ...(verified.length > 0 ? [headlineTable(["Pooled, on confirmed labels", "Variant", "Seeds"], verified)] : []),
    "A pooled sample counts once, with the mean of its attempts: seeds add no samples.",
  ].join("\n\n");
}

/** Refuses a user's name for a metric if there is no such metric. */
export function checkMetricKey(key: string): void {
  const keys = METRICS.map((metric) => metric.key);
  if (!keys.includes(key)) throw new InputError(`There is no metric "${key}". The metrics are ${keys.join(", ")}.`);
}

/** The tables that have rows, for one metric. */
export function formatStudyComparison(comparison: StudyComparison, metricKey = "cvc_accuracy"): string {
  const { variants, mutations, models, evidence, warnings } = comparison;
  const table = (
    title: string,
    effects: readonly Effect[],
    columns: string[],
    namesOf: (row: EffectRow) => string[],
  ) =>
    effects.length === 0
      ? []
      : formatTable(
          [...columns, "Samples", "Seeds", "A", "B", "B - A", "95% interval", "p", "Holm's p"],
          effectRows(effects, metricKey).map((row) => [...namesOf(row), ...effectCells(row)]),
          columns.length,
        ).replace(/^/, `${metricNamed(metricKey).label}: ${title}\n`);
  const tables: typeof table = (title, effects, ...layout) =>
    [
      table(title, effects, ...layout),
      table(`${title}, on confirmed labels${baselineNote(effects, metricKey)}`, onConfirmedLabels(effects), ...layout),
    ]
      .flat()
      .join("\n\n") || [];
  const plain = (row: EffectRow): string[] => [row.subject, row.name_a, row.name_b];
  return [
    tables("variants", variants, ["Answered by", "A is", "B is"], plain),
    tables("each mutation (A lacks it, B has it)", mutations, ["Answered by", "Mutation", "Applied"], (row) => [
      row.subject,
      row.mutation ?? "",
      row.kind === "alone" ? "alone" : `in ${row.name_b}`,
    ]),
    tables("models", models, ["Variant", "A is", "B is"], plain),
    evidence.some(hasEvidence) ? evidenceTable(evidence.map((counts) => [counts.folder, counts])) : [],
    [
      "Figures are percentages. Intervals and p-values are paired, and clustered by source crate. Seeds are pooled, and add no samples.",
      "Holm's p is adjusted for the rows of its table. The intervals are not adjusted.",
      ...warnings,
    ].join("\n"),
  ]
    .flat()
    .join("\n\n");
}

/** The rows of a table may differ in their confirmed samples, and then it gives the range. */
function baselineNote(effects: readonly Effect[], metricKey: string): string {
  const shares = effects.flatMap(({ verified }) => verified?.always_vulnerable ?? []);
  if (metricKey !== "cvc_accuracy" || shares.length === 0) return "";
  const ends = distinct([Math.min(...shares), Math.max(...shares)].map(percent));
  return `, where always-vulnerable scores ${ends.join(" to ")}`;
}

export function effectCells(row: EffectRow): string[] {
  const { samples, seeds, a, b, difference, p, p_holm } = row;
  return [
    String(samples),
    String(seeds.length || "-"),
    percent(a),
    percent(b),
    signedPercent(difference),
    percentRange(row),
    pValue(p),
    pValue(p_holm),
  ];
}
