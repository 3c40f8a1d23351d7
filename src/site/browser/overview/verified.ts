import { percent } from "../../../results/format/wording.ts";
import { aggregate, figureOf, intervalOf } from "../../../results/score/aggregate.ts";
import { confirmed, evidenceCounts } from "../../../results/score/evidence.ts";
import { HEADLINE_METRICS } from "../../../results/score/metrics.ts";
import type { Row } from "../../scores/rows.ts";
import { sectionHead } from "../controls.ts";
import { type Child, fill, h, scrollingRegion } from "../dom.ts";
import { nameCell, variantCells } from "./name-cells.ts";
import { limitRows } from "./row-limit.ts";
import type { Section } from "./section.ts";

const TITLE = "On confirmed labels";
const COUNTS = ["Confirmed", "Refuted", "Unchecked", "Wrong verdicts on refuted labels"];
const NOTE =
  "The same metrics on the samples whose label a program confirmed, on the very code that the agent saw. A refuted label is contradicted by a program, as when a fixed sample still has a memory fault, so a verdict against it may be right. The leaderboard stays on the published labels.";

/** Hidden where nothing is known of any label. */
export function verifiedSection(rows: () => readonly Row[], seed: number): Section {
  const [table, below] = [h("table", { class: "figures verified" }), h("div")];
  const element = h("section", {}, sectionHead(TITLE), scrollingRegion(TITLE, table), below);
  const draw = (): void => {
    const isKnown = ({ results }: Row) =>
      results.some(({ sample }) => (sample.evidence ?? "unchecked") !== "unchecked");
    element.hidden = !rows().some(isKnown);
    if (element.hidden) return;
    const head = [
      ["Answered by", "Variant"].map((label) => h("th", { scope: "col", class: "text" }, label)),
      [...HEADLINE_METRICS.map(({ label }) => label), ...COUNTS].map((label) => h("th", { scope: "col" }, label)),
    ];
    const [[shown, more], variantCell] = [limitRows(rows(), "verified", draw), variantCells(rows())];
    const body = shown.map((row) => tableRow(row, variantCell(row), seed));
    fill(below, more, h("p", { class: "notes" }, NOTE));
    fill(table, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  };
  return { element, draw };
}

function tableRow({ entry, results }: Row, variant: Child, seed: number): HTMLElement {
  const sums = aggregate(confirmed(results));
  const figures = HEADLINE_METRICS.map((metric) => {
    if (sums.samples.length === 0) return "–";
    const { low, high } = intervalOf(sums, metric, seed);
    const range = h("small", {}, `${percent(low)}–${percent(high)}`);
    return h("span", { class: "figure" }, h("b", {}, percent(figureOf(sums, metric))), range);
  });
  const counts = evidenceCounts(results);
  const cells = [...figures, ...[counts.confirmed, counts.refuted, counts.unchecked].map(String)];
  return h(
    "tr",
    { class: entry.run === undefined && "computed" },
    nameCell(entry, entry.model),
    variant,
    [...cells, `${counts.wrong_on_refuted} of ${counts.wrong_verdicts}`].map((cell) => h("td", {}, cell)),
  );
}
