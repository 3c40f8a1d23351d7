import { groupBy } from "../../base/collections.ts";
import { type EffectRow, effectRows, type StudyComparison } from "../compare/compare-study.ts";
import type { StudyScore } from "../compare/score-study.ts";
import { effectCells } from "../format/format-study.ts";
import { gatherCaveats, percent, percentRange } from "../format/wording.ts";
import { describeMissing } from "../score/aggregate.ts";
import { figureAt, metricNamed } from "../score/metrics.ts";
import type { Summary } from "../score/score.ts";
import type { Table } from "./latex.ts";

const FIGURES = [
  ["cwe.f1", "CWE", "F1"],
  ["function.f1", "Func.", "F1"],
  ["line.f1", "Line", "F1"],
  ["success_at_1_function", "S@1", "func."],
  ["success_at_1_line", "S@1", "line"],
  ["invalid_json_rate", "Invalid", "JSON"],
] as const;

type Cell = Readonly<{ label: string; variant: string; seeds: number; summary: Summary }>;

/** A row for each model on each variant, with its seeds pooled. */
export function scoresTable({ runs, pooled }: StudyScore): Table {
  const cells = [...groupBy(runs, ({ label }) => label).values()].flatMap((ofModel) =>
    [...groupBy(ofModel.toSorted(vanillaFirst), ({ variant }) => variant).values()].flatMap((members): Cell[] => {
      const pool = pooled.find(({ label, variant }) => label === members[0]?.label && variant === members[0].variant);
      return pool
        ? [{ ...pool, seeds: pool.seeds.length }]
        : members.map(({ score, seed, ...names }) => ({ ...names, seeds: Number(seed !== null), summary: score }));
    }),
  );
  const missing = cells.flatMap(({ label, variant, summary }) =>
    describeMissing(summary) === "" ? [] : `${label} on ${variant}: ${describeMissing(summary)}`,
  );
  const caveats = runs.map(({ label, variant, seed, score }) => ({
    label: `${label} on ${variant}${seed === null ? "" : `, seed ${seed}`}`,
    // That one is told for each row, as the sum over its seeds.
    caveats: score.warnings.filter((warning) => !warning.startsWith("Attempts left out")),
  }));
  return {
    label: "scores",
    caption:
      "Scores in percent. Brackets hold 95% intervals, clustered by source crate. " +
      "Each of the n samples counts once, with the mean of its seeds and epochs.",
    header: [
      ["", "Variant"],
      ["", "n"],
      ["", "Seeds"],
      ["CVC", "accuracy"],
      ...FIGURES.map(([, top, bottom]) => [top, bottom] as const),
    ],
    rows: cells.map(({ label, variant, seeds, summary }) => ({
      group: label,
      cells: [variant, String(summary.samples), String(seeds || "-"), ...figuresOf(summary)],
    })),
    notes: [
      ...(missing.length > 0 ? [`Attempts left out of every figure: ${missing.join("; ")}.`] : []),
      ...gatherCaveats(caveats),
    ],
  };
}

function vanillaFirst(a: Pick<Cell, "variant">, b: Pick<Cell, "variant">): number {
  return Number(b.variant === "vanilla") - Number(a.variant === "vanilla");
}

function figuresOf(summary: Summary): string[] {
  const figures = [
    `${percent(summary.cvc_accuracy)} ${percentRange(summary.intervals.cvc_accuracy)}`,
    ...FIGURES.map(([key]) => percent(figureAt<number>(summary, metricNamed(key)))),
  ];
  return summary.scored === 0 ? figures.map(() => "-") : figures;
}

/** The tables of `mizan compare` that have rows. */
export function effectsTables(comparison: StudyComparison, metricKey: string): Table[] {
  const table = (
    kind: "variants" | "mutations" | "models",
    title: string,
    nameOf: (row: EffectRow) => string,
  ): Table => ({
    label: `${kind}-${metricKey.replace(/[._]/g, "-")}`,
    caption:
      `${metricNamed(metricKey).label} in percent: ${title}. Intervals and p-values are paired, and clustered by ` +
      "source crate. Seeds are pooled. Holm's p is adjusted for the rows of this table.",
    header: [
      ...["", "n", "Seeds", "A", "B"].map((name) => ["", name] as const),
      ["B", "minus A"],
      ["95%", "interval"],
      ["", "p"],
      ["Holm's", "p"],
    ],
    rows: [...groupBy(effectRows(comparison[kind], metricKey), ({ subject }) => subject).values()]
      .flat()
      .map((row) => ({ group: row.subject, cells: [nameOf(row), ...effectCells(row)] })),
    notes: comparison.warnings,
  });
  const both = ({ name_a, name_b }: EffectRow): string => `${name_b} vs. ${name_a}`;
  return [
    table("variants", "each variant (B) against another (A)", both),
    table("mutations", "with (B) and without (A) each mutation", (row) =>
      row.kind === "alone" ? `${row.mutation} alone` : `${row.mutation} in ${row.name_b}`,
    ),
    table("models", "each model (B) against another (A)", both),
  ].filter(({ rows }) => rows.length > 0);
}
