import { naturalOrder } from "../../../base/collections.ts";
import { percent, percentRange } from "../../../results/format/wording.ts";
import type { Interval } from "../../../results/score/bootstrap.ts";
import { codeLabel } from "../../scores/entries.ts";
import type { Row } from "../../scores/rows.ts";
import { type Choices, choose, currentChoices } from "../address.ts";
import { checklist, noteList, sectionHead } from "../controls.ts";
import { type Child, download, fill, h, scrollingRegion } from "../dom.ts";
import { linkedCount } from "./attempt-kinds.ts";
import { COLUMNS, type Column, chosenColumns } from "./columns.ts";
import { leaderboardCsv } from "./csv.ts";
import { nameCell, variantCells } from "./name-cells.ts";
import { notesOn } from "./notes.ts";
import { limitRows } from "./row-limit.ts";
import type { Section } from "./section.ts";

type Sorting = Readonly<{ key: string; ascending: boolean }>;

const TEXT_SORTS = new Map<string, (row: Row) => string>([
  ["name", ({ entry }) => entry.model],
  ["variant", ({ merged }) => merged.map(codeLabel).join()],
]);

export function leaderboard(rows: () => readonly Row[]): Section {
  const [table, below] = [h("table", { class: "figures leaderboard" }), h("div")];
  const draw = (): void => {
    const choices = currentChoices();
    const [columns, sorting] = [chosenColumns(choices), sortingOf(choices)];
    const [[shown, more], variantCell] = [limitRows(sorted(rows(), sorting), "rows", draw), variantCells(rows())];
    const body = shown.map((row) => tableRow(row, columns, sorting, variantCell(row)));
    fill(table, h("thead", {}, headerRow(columns, sorting, draw)), h("tbody", {}, body));
    fill(below, more, noteList(notesOn(rows(), choices)));
  };
  const columnList = checklist({
    title: "Columns",
    options: COLUMNS.map(({ key, label }) => ({ value: key, label })),
    chosen: chosenColumns(currentChoices()).map(({ key }) => key),
    summarize: (keys) => String(keys.length),
    onChange(keys) {
      choose({ column: keys.length === 0 ? "none" : keys });
      draw();
    },
  });
  const saveCsv = (): void => {
    const choices = currentChoices();
    download(
      "leaderboard.csv",
      "text/csv",
      leaderboardCsv(sorted(rows(), sortingOf(choices)), chosenColumns(choices), choices),
    );
  };
  const head = sectionHead(
    "Leaderboard",
    columnList,
    h("button", { type: "button", onclick: saveCsv }, "Download CSV"),
  );
  return { element: h("section", {}, head, scrollingRegion("Leaderboard", table), below), draw };
}

/** Always by a column that is shown: if the chosen one is hidden, by the first. */
function sortingOf(choices: Choices): Sorting {
  const figures = chosenColumns(choices).map(({ key }) => key);
  const [first = "name"] = figures;
  const key = choices.get("sort") ?? first;
  if (![...figures, ...TEXT_SORTS.keys(), "samples"].includes(key)) return { key: first, ascending: first === "name" };
  return { key, ascending: choices.has("sort") ? choices.get("order") === "ascending" : key === "name" };
}

/** Rows without the figure stand last, whichever way the rest run. */
function sorted(rows: readonly Row[], { key, ascending }: Sorting): Row[] {
  const direction = ascending ? 1 : -1;
  const textOf = TEXT_SORTS.get(key);
  if (textOf !== undefined) return rows.toSorted((a, b) => direction * naturalOrder(textOf(a), textOf(b)));
  const column = COLUMNS.find((candidate) => candidate.key === key);
  const rank = (row: Row): number => {
    const value = key === "samples" ? row.coverage.samples : column?.value(row);
    return value === undefined ? Number.MAX_VALUE : direction * value;
  };
  const ranks = new Map(rows.map((row) => [row, rank(row)]));
  return rows.toSorted((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
}

function headerRow(columns: readonly Column[], sorting: Sorting, redraw: () => void): HTMLElement {
  const header = (key: string, label: string): HTMLElement => {
    const isSorted = sorting.key === key;
    const onclick = (): void => {
      const ascending = isSorted ? !sorting.ascending : TEXT_SORTS.has(key);
      choose({ sort: key, order: ascending ? "ascending" : [] });
      redraw();
    };
    const order = isSorted && (sorting.ascending ? "ascending" : "descending");
    const button = h("button", { type: "button", id: `sort-${key}`, onclick }, label);
    return h("th", { scope: "col", class: TEXT_SORTS.has(key) && "text", "aria-sort": order }, button);
  };
  const figures = columns.map(({ key, label }) => header(key, label));
  return h(
    "tr",
    {},
    header("name", "Answered by"),
    header("variant", "Variant"),
    figures,
    header("samples", "Samples"),
  );
}

function tableRow(row: Row, columns: readonly Column[], sorting: Sorting, variantCell: HTMLElement): HTMLElement {
  const { entry, coverage, leftOut } = row;
  const { kind, name, program, tools } = entry.identity.subject;
  const warning = (count: number, ending: "errored" | "unfinished"): Child =>
    count > 0 && [
      " ",
      h("span", { class: "tag warning" }, linkedCount(entry, `endings.${ending}`, count, `${count} ${ending}`)),
    ];
  const tags = [
    kind !== "model" && [" ", h("span", { class: "tag" }, kind)],
    program !== undefined && [" ", h("span", { class: "tag" }, program)],
    tools === "other" && [" ", h("span", { class: "tag warning" }, "other tools")],
    warning(coverage.errored, "errored"),
    warning(coverage.unfinished, "unfinished"),
  ];
  return h(
    "tr",
    { class: entry.run === undefined && "computed" },
    nameCell(entry, name, tags),
    variantCell,
    columns.map((column) =>
      h("td", { class: column.key === sorting.key && "sorted" }, figure(row, column, column.key === sorting.key)),
    ),
    h(
      "td",
      {},
      String(coverage.samples),
      leftOut > 0 && [" ", h("small", { class: "left-out" }, `${leftOut} left out`)],
    ),
  );
}

function figure(row: Row, column: Column, withBar: boolean): Child {
  const value = column.value(row);
  if (value === undefined) return "–";
  const interval = column.metric && row.interval(column.metric);
  const numbers = h(
    "span",
    { class: "figure", title: interval && `${column.label}: ${percent(value)} ${percentRange(interval)}` },
    h("b", {}, linkedCount(row.entry, column.key, value, column.format(value))),
    interval && h("small", {}, `${percent(interval.low)}–${percent(interval.high)}`),
  );
  return withBar && interval ? h("span", { class: "with-bar" }, intervalBar(value, interval), numbers) : numbers;
}

function intervalBar(value: number, { low, high }: Interval): HTMLElement {
  const bar = h("span", { class: "bar", "aria-hidden": "true" });
  for (const [name, share] of Object.entries({ value, low, high }))
    bar.style.setProperty(`--${name}`, `${share * 100}%`);
  return bar;
}
