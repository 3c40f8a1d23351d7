import { formatTable } from "../../base/terminal.ts";
import { spendingLines } from "../format/format-spending.ts";
import { counted } from "../format/wording.ts";
import type { RecallScore } from "./score-recall.ts";
import { RECOGNITION_COLUMNS, RECOGNITION_NOTE, recognitionCells } from "./tables.ts";

export function formatRecall(score: RecallScore): string {
  const { model, variant, samples, clusters, spending, warnings } = score;
  return [
    `What ${model} recalls of ${variant}: ${counted(samples, "sample")}, with replies on ${counted(clusters, "source crate")}`,
    formatTable(RECOGNITION_COLUMNS, [recognitionCells(score)], 0),
    [
      "Figures are percentages. Brackets hold 95% intervals, clustered by source crate.",
      RECOGNITION_NOTE,
      ...spendingLines([spending]),
      ...warnings,
    ].join("\n"),
  ].join("\n\n");
}
