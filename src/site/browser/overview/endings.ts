import { dollars } from "../../../results/format/wording.ts";
import { type EndingsRow, endingsColumnsFor, endingsOf } from "../../../results/score/endings.ts";
import { type Spending, spendingOf } from "../../../results/score/spending.ts";
import { sectionHead } from "../controls.ts";
import { fill, h, scrollingRegion } from "../dom.ts";
import type { Row } from "./rows.ts";
import type { Section } from "./section.ts";

const NOTE =
  "Counts of attempts, those with invalid JSON included. A recitation is a reply that the provider withheld for repeating its training data. A cut reply reached the output limit. Made again: an earlier try errored or was interrupted. Samples that do not build or stayed unmutated, and the bill, are those of the whole run.";

/** Undefined for a computed baseline, which made no attempts. */
export function endingsOfRow({ entry, results }: Row): EndingsRow | undefined {
  const attempts = results.flatMap((result) => result.attempts);
  return entry.run && { ...entry.identity, ...endingsOf(attempts), spending: spendingOf(attempts) };
}

export function endingsSection(rows: () => readonly Row[]): Section {
  const table = h("table", { class: "endings" });
  const draw = (): void => {
    const runs = rows().flatMap((row) => {
      const [counts, { run, model, variant }] = [endingsOfRow(row), row.entry];
      return counts && run ? [{ counts, run, model, variant }] : [];
    });
    const columns = endingsColumnsFor(runs.map(({ counts }) => counts));
    const head = [
      ["Answered by", "Variant"].map((label) => h("th", { scope: "col", class: "text" }, label)),
      [...columns.map(({ label }) => label), "Tokens billed", "Billed"].map((label) =>
        h("th", { scope: "col" }, label),
      ),
    ];
    const body = runs.map(({ counts, run, model, variant }) =>
      h(
        "tr",
        {},
        h(
          "th",
          { scope: "row", class: "text" },
          h("span", { class: "name" }, model),
          run.source && h("small", {}, run.source),
        ),
        h("td", { class: "text" }, variant),
        [...columns.map(({ count }) => String(count(counts))), ...billCells(run.spending)].map((text) =>
          h("td", {}, text),
        ),
      ),
    );
    fill(table, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  };
  const title = "How attempts ended";
  const note = h("p", { class: "notes" }, NOTE);
  return { element: h("section", {}, sectionHead(title), scrollingRegion(title, table), note), draw };
}

function billCells(spending: Spending): string[] {
  const tokens = spending.billed_input_tokens + spending.billed_output_tokens;
  const count = tokens.toLocaleString("en");
  if (spending.billed_usage_unknown) return [tokens === 0 ? "unknown" : `at least ${count}`, "unknown"];
  return [count, spending.billed_usd === null ? "–" : dollars(spending.billed_usd)];
}
