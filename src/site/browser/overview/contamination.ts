import type { ViewTable } from "../../../results/recall/tables.ts";
import type { Difference } from "../../../results/score/bootstrap.ts";
import type { SiteContamination } from "../../site-data.ts";
import { choose, currentChoices } from "../address.ts";
import { noteList, picker, sectionHead } from "../controls.ts";
import { type Child, fill, h, scrollingRegion } from "../dom.ts";
import { limitRows } from "./row-limit.ts";
import type { Section } from "./section.ts";

const INTRODUCTION =
  "A model that only remembers names the crates, scores higher where it does, and scores lower after its cut-off. One that analyses shows none of these gaps. One that guesses names crates no more often than by chance. The filters above do not apply here.";

/** No section if the site has neither a recall nor a cut-off. */
export function contaminationSections(data: SiteContamination | undefined): Section[] {
  if (data === undefined) return [];
  const { metrics, notes } = data;
  const body = h("div");
  const chosen = () => metrics.find(({ value }) => value === currentChoices().get("contamination")) ?? metrics[0];
  const draw = (): void =>
    fill(
      body,
      chosen()?.tables.map((table, index) => table.rows.length > 0 && tableOf(table, `contamination-${index}`, draw)),
    );
  const metric = picker("contamination-metric", "Score by", metrics, chosen()?.value ?? "", (contamination) => {
    choose({ contamination });
    draw();
  });
  const head = sectionHead("Finding or remembering", metric);
  const element = h("section", { class: "contamination" }, head, h("p", {}, INTRODUCTION), body, noteList(notes));
  return [{ element, draw }];
}

function tableOf({ title, nameColumns, figureColumns, rows }: ViewTable, id: string, redraw: () => void): Child {
  const [shown, more] = limitRows(rows, id, redraw);
  const hasGaps = rows.some(({ gap }) => gap !== undefined);
  const head = [
    nameColumns.map((label) => h("th", { scope: "col", class: "text" }, label)),
    [...figureColumns, ...(hasGaps ? ["From \u2212100 to +100"] : [])].map((label) => h("th", { scope: "col" }, label)),
  ];
  const body = shown.map(({ names: [model, ...names], figures, gap }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", class: "text" }, model),
      names.map((name) => h("td", { class: "text" }, name)),
      figures.map((figure) => h("td", {}, figure)),
      hasGaps && h("td", {}, gap && gapMark(gap)),
    ),
  );
  const table = h("table", { class: "figures" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  return [h("h3", {}, title), scrollingRegion(title, table), more];
}

/** The difference and its interval on one scale for all tables. It stands out if the interval excludes zero. */
function gapMark({ difference, low, high }: Difference): HTMLElement {
  const mark = h("span", { class: low > 0 || high < 0 ? "gap clear" : "gap", "aria-hidden": "true" });
  for (const [name, value] of Object.entries({ difference, low, high }))
    mark.style.setProperty(`--${name}`, `${50 + 50 * value}%`);
  return mark;
}
