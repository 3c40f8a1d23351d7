import { distinct, groupBy } from "../../../base/collections.ts";
import { codeLabel, type Entry, seededVariant } from "../../scores/entries.ts";
import type { Row } from "../../scores/rows.ts";
import { type Child, h, withBreaks } from "../dom.ts";

/** A baseline that stands for more variants than this gives their number. */
const LISTED_VARIANTS = 3;

export function nameCell({ run }: Entry, name: string, tags?: Child): HTMLElement {
  const parts = [
    h("span", { class: "name" }, withBreaks(name)),
    tags,
    run?.source && h("small", {}, withBreaks(run.source)),
  ];
  return h("th", { scope: "row", class: "text" }, h("div", { class: "who" }, parts));
}

/** Draws the variant of each of the `rows`, with its seed and dataset where the site has several. */
export function variantCells(rows: readonly Row[]): (row: Row) => HTMLElement {
  const byDataset = groupBy(rows, ({ entry }) => entry.dataset);
  const countIn = (entries: readonly Entry[]): number => distinct(entries.map(seededVariant)).length;
  const counts = new Map([...byDataset].map(([name, some]) => [name, countIn(some.flatMap(({ merged }) => merged))]));
  return ({ entry, merged }) => {
    const all = distinct(merged.map(seededVariant));
    const cell = (text: string, seed?: number): HTMLElement =>
      h(
        "td",
        { class: "text", title: all.length > 1 && distinct(merged.map(codeLabel)).join("\n") },
        text,
        seed !== undefined && [" ", h("small", {}, `seed ${seed}`)],
        entry.dataset && [" ", h("small", {}, entry.dataset)],
      );
    if (all.length === 1) return cell(entry.variant, entry.seed);
    if (all.length === counts.get(entry.dataset)) return cell("each");
    return cell(all.length > LISTED_VARIANTS ? `${all.length} of the variants` : all.join("; "));
  };
}
