import { formatTable } from "../../base/terminal.ts";
import { spendingLines } from "../format/format-spending.ts";
import { counted } from "../format/wording.ts";
import { metricNamed } from "../score/metrics.ts";
import type { Contamination } from "./contamination.ts";
import type { RecallScore } from "./score-recall.ts";
import { contaminationTables, FIGURE_NOTES, RECOGNITION_COLUMNS, recognitionCells } from "./tables.ts";

export function formatRecall(score: RecallScore): string {
  const { model, variant, samples, clusters, spending, warnings } = score;
  return [
    `What ${model} recalls of ${variant}: ${counted(samples, "sample")}, with replies on ${counted(clusters, "source crate")}`,
    formatTable(RECOGNITION_COLUMNS, [recognitionCells(score)], 0),
    [...FIGURE_NOTES, ...spendingLines([spending]), ...warnings].join("\n"),
  ].join("\n\n");
}

export function formatContamination(view: Contamination, metricKey = "cvc_accuracy"): string {
  const tables = contaminationTables(view, metricNamed(metricKey)).map((table) => {
    const { title, nameColumns, figureColumns, rows, advice } = table;
    const cells = rows.map(({ names, figures }) => [...names, ...figures]);
    const header = [...nameColumns, ...figureColumns];
    return `${title}\n${rows.length === 0 ? advice : formatTable(header, cells, nameColumns.length)}`;
  });
  return [...tables, [...FIGURE_NOTES, ...view.warnings].join("\n")].join("\n\n");
}
