import { dollars } from "../../../results/format/wording.ts";
import { type EndingsRow, endingsColumnsFor, endingsOf } from "../../../results/score/endings.ts";
import { type Spending, spendingOf } from "../../../results/score/spending.ts";
import type { Row } from "../../scores/rows.ts";
import { sectionHead } from "../controls.ts";
import { type Child, fill, h, scrollingRegion } from "../dom.ts";
import { linkedCount, RECALLED } from "./attempt-kinds.ts";
import { nameCell, variantCells } from "./name-cells.ts";
import { limitRows } from "./row-limit.ts";
import type { Section } from "./section.ts";

const NOTE =
  "A count leads to its attempts. A recitation is a reply that the provider withheld for repeating its training data. A cut reply reached the output limit. Made again: an earlier try errored or was interrupted. Samples that do not build or stayed unmutated, and the bill, are those of the whole run.";

/** Undefined for a computed baseline, which made no attempts. */
export function endingsOfRow({ entry, results }: Row): EndingsRow | undefined {
  const attempts = results.flatMap((result) => result.attempts);
  return entry.run && { ...entry.identity, ...endingsOf(attempts), spending: spendingOf(attempts) };
}

export function endingsSection(rows: () => readonly Row[]): Section {
  const [table, below] = [h("table", { class: "figures endings" }), h("div")];
  const draw = (): void => {
    const runs = rows().flatMap((row) => {
      const [counts, { run }] = [endingsOfRow(row), row.entry];
      return counts && run ? [{ row, counts, run }] : [];
    });
    const columns = endingsColumnsFor(runs.map(({ counts }) => counts));
    const head = [
      ["Answered by", "Variant"].map((label) => h("th", { scope: "col", class: "text" }, label)),
      [...[...columns, RECALLED].map(({ label }) => label), "Tokens billed", "Billed"].map((label) =>
        h("th", { scope: "col" }, label),
      ),
    ];
    const [[shown, more], variantCell] = [limitRows(runs, "endings", draw), variantCells(rows())];
    const body = shown.map(({ row, counts, run }) => {
      const linked = (key: string, count: number): Child => linkedCount(row.entry, key, count, String(count));
      const cells = [
        ...columns.map(({ key, count }) => linked(key, count(counts))),
        linked(RECALLED.key, row.results.flatMap(({ attempts }) => attempts).filter(RECALLED.has).length),
        ...billCells(run.spending),
      ];
      return h(
        "tr",
        {},
        nameCell(row.entry, row.entry.model),
        variantCell(row),
        cells.map((cell) => h("td", {}, cell)),
      );
    });
    fill(table, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
    fill(below, more, h("p", { class: "notes" }, NOTE));
  };
  const title = "How attempts ended";
  return { element: h("section", {}, sectionHead(title), scrollingRegion(title, table), below), draw };
}

function billCells(spending: Spending): string[] {
  const tokens = spending.billed_input_tokens + spending.billed_output_tokens;
  const count = tokens.toLocaleString("en");
  if (spending.billed_usage_unknown) return [tokens === 0 ? "unknown" : `at least ${count}`, "unknown"];
  return [count, spending.billed_usd === null ? "–" : dollars(spending.billed_usd)];
}
