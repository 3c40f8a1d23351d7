import { distinct } from "../../base/collections.ts";
import { percent, percentRange, signedPercent } from "../format/wording.ts";
import type { Difference } from "../score/bootstrap.ts";
import { figureAt, type Metric } from "../score/metrics.ts";
import type { Split } from "../score/split.ts";
import type { Summary } from "../score/summary.ts";
import type { Contamination } from "./contamination.ts";
import type { Recognition } from "./score-recall.ts";

/** What the terminal and the site both show. `gap` is the difference that a row's last cells state. */
export interface ViewTable {
  readonly title: string;
  readonly nameColumns: readonly string[];
  readonly figureColumns: readonly string[];
  readonly rows: readonly Readonly<{ names: readonly string[]; figures: readonly string[]; gap?: Difference }>[];
  /** How to get rows, for a table that has none. */
  readonly advice: string;
}

export const RECOGNITION_COLUMNS = ["Replies", "Crate named", "By chance", "Advisory named", "Location named"];
export const RECALLED_COLUMNS = ["Samples", "Other", "Samples", "Recalled", "Recalled - other"];
export const FIGURE_NOTES = [
  "Figures are percentages. Brackets hold 95% intervals, clustered by source crate.",
  "By chance is how often a sample's crate is named in the replies about other crates.",
  "Location named is of the vulnerable samples. Reading can find the place too, so it makes no sample a recalled one.",
];

export function recognitionCells(recognition: Recognition): string[] {
  const { answered, with_advisory, with_location, crate_by_chance, clusters, intervals } = recognition;
  const share = (key: keyof typeof intervals, samples: number): string =>
    samples === 0 ? "-" : `${percent(recognition[key])} ${percentRange(intervals[key])}`;
  const byChance = clusters < 2 ? "-" : percent(crate_by_chance);
  const ofBug = [share("advisory_named", with_advisory), share("location_named", with_location)];
  return [String(answered), share("crate_named", answered), byChance, ...ofBug];
}

export function contaminationTables({ variants, cutoffs, effects }: Contamination, metric: Metric): ViewTable[] {
  const hasDatasets = distinct(variants.map(({ dataset }) => dataset)).length > 1;
  const namesOf = (model: string, dataset: string, variant: string) =>
    hasDatasets ? [model, dataset, variant] : [model, variant];
  const nameColumns = namesOf("Answered by", "Dataset", "Variant");
  const askFirst = 'No recall goes with these runs. Add --recall to "mizan run", or use "mizan recall".';
  return [
    {
      title: "What it recognises",
      nameColumns,
      figureColumns: [...RECOGNITION_COLUMNS, metric.label],
      rows: variants.flatMap(({ model, dataset, variant, recognition, summary }) => {
        const interval = summary.scored === 0 ? "" : ` ${percentRange(figureAt(summary.intervals, metric))}`;
        const figures = recognition && [...recognitionCells(recognition), figureOf(summary, metric) + interval];
        return figures ? [{ names: namesOf(model, dataset, variant), figures }] : [];
      }),
      advice: askFirst,
    },
    {
      title: `${metric.label} on recalled and other samples`,
      nameColumns,
      figureColumns: RECALLED_COLUMNS,
      rows: variants.flatMap(({ model, dataset, variant, recalled }) =>
        recalled ? [{ names: namesOf(model, dataset, variant), ...splitCells(recalled, metric) }] : [],
      ),
      advice: askFirst,
    },
    {
      title: `${metric.label} before and after its cut-off${hasDatasets ? ", on all datasets together" : ""}`,
      nameColumns: ["Answered by", "Variant", "Cut-off"],
      figureColumns: ["Samples", "Before", "Samples", "After", "After - before"],
      rows: cutoffs.map((row) => ({ names: [row.model, row.variant, row.date], ...splitCells(row, metric) })),
      advice: 'No cut-off is known. Give --model-cutoff to "mizan run", or --cutoff to this command.',
    },
    {
      title: `${metric.label}: the paired effect of each variant`,
      nameColumns: [...namesOf("Answered by", "Dataset", "A is"), "B is"],
      figureColumns: ["Samples", "A", "B", "B - A"],
      rows: effects.map(({ subject, dataset, a, b, samples, figures }) => {
        const gap = figureAt(figures, metric);
        const names = [...namesOf(subject, dataset, a), b];
        return { names, figures: [String(samples), percent(gap.a), percent(gap.b), gapCell(gap)], gap };
      }),
      advice: "No model has scored attempts on two variants of the same samples.",
    },
  ];
}

export function splitCells({ groups, difference }: Omit<Split<string>, "unplaced">, metric: Metric) {
  const gap = difference === null ? undefined : figureAt(difference, metric);
  const sides = Object.values(groups).flatMap((summary) => [String(summary.samples), figureOf(summary, metric)]);
  return { figures: [...sides, gapCell(gap)], gap };
}

function figureOf(summary: Summary, metric: Metric): string {
  return summary.scored === 0 ? "-" : percent(figureAt<number>(summary, metric));
}

function gapCell(gap: Difference | undefined): string {
  return gap === undefined ? "-" : `${signedPercent(gap.difference)} ${percentRange(gap)}`;
}
