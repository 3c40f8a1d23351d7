import { distinct, groupBy, naturalOrder } from "../../../base/collections.ts";
import type { SampleFacts } from "../../../results/score/aggregate.ts";
import { choose, currentChoices, linkWith } from "../address.ts";
import { optionsOf, picker, sectionHead } from "../controls.ts";
import { type Child, fill, h, scrollingRegion } from "../dom.ts";
import type { Entry, EntryResult } from "../entries.ts";
import { MARKS, markOf } from "../marks.ts";
import { moveByArrows } from "./arrow-keys.ts";
import type { Row } from "./rows.ts";
import type { Section } from "./section.ts";
import { inVariantOrder } from "./variant-order.ts";

const LEVEL_ORDER = ["function", "file", "crate"];

/** Vulnerabilities by models, for one variant and epoch at a time. */
export function grid(rows: () => readonly Row[]): Section {
  const [head, table] = [h("div"), h("table", { class: "grid" })];
  const restoreTabStop = moveByArrows(table);
  const draw = (): void => {
    const runs = rows().filter(({ entry }) => entry.run !== undefined);
    const variants = inVariantOrder(runs.map(({ entry }) => entry.variant));
    const variant = chosenOf("grid", variants);
    const shown = runs
      .filter(({ entry }) => entry.variant === variant)
      .sort((a, b) => naturalOrder(a.entry.model, b.entry.model));
    const epochCount = Math.max(1, ...shown.map(({ entry }) => entry.identity.epochs));
    const epochs = Array.from({ length: epochCount }, (_, index) => String(index + 1));
    const pickerOf = (name: string, label: string, values: readonly string[]): Child =>
      values.length > 0 &&
      picker(name, label, optionsOf(values), chosenOf(name, values), (value) => {
        choose({ [name]: value });
        draw();
      });
    fill(
      head,
      sectionHead(
        "Each vulnerability",
        pickerOf("grid", "Shown variant", variants),
        epochCount > 1 && pickerOf("epoch", "Epoch", epochs),
      ),
    );
    fill(table, tableContent(shown, Number(chosenOf("epoch", epochs))));
    restoreTabStop();
  };
  return { element: h("section", {}, head, legend(), scrollingRegion("Vulnerabilities by models", table)), draw };
}

function chosenOf(name: string, values: readonly string[]): string {
  return values.find((value) => value === currentChoices().get(name)) ?? values[0] ?? "";
}

function legend(): HTMLElement {
  const item = (classes: string, sign: string, meaning: string): HTMLElement =>
    h("li", {}, h("span", { class: `mark ${classes}`, "aria-hidden": "true" }, sign), meaning);
  return h(
    "ul",
    { class: "legend" },
    item("shape", "", "vulnerable sample"),
    item("shape fixed", "", "fixed twin"),
    Object.entries(MARKS).map(([kind, { sign, meaning }]) => item(kind, sign, meaning)),
    h("li", {}, "A mark opens its trajectory; arrow keys move between marks."),
  );
}

function vulnerabilityOf({ vulnId, crateName }: SampleFacts): string {
  return `${vulnId} ${crateName}`;
}

function tableContent(rows: readonly Row[], epoch: number): Child {
  const samples = rows.flatMap(({ results }) => results.map(({ sample }) => sample));
  const found = distinct(samples.map(({ level }) => level));
  const levels = distinct([...LEVEL_ORDER.filter((level) => found.includes(level)), ...found]);
  const bySlot = rows.map(({ entry, results }) => ({
    entry,
    slots: groupBy(results, ({ sample }) => `${vulnerabilityOf(sample)} ${sample.level}`),
  }));
  const header = [
    h(
      "tr",
      {},
      h("th", { scope: "col", rowspan: 2, class: "text" }, "Vulnerability"),
      rows.map(({ entry }) =>
        h(
          "th",
          { scope: "colgroup", colspan: levels.length, class: "model first" },
          entry.model,
          entry.run?.source && h("small", {}, entry.run.source),
        ),
      ),
    ),
    h(
      "tr",
      {},
      rows.map(() =>
        levels.map((level, index) => h("th", { scope: "col", class: index === 0 ? "level first" : "level" }, level)),
      ),
    ),
  ];
  const body = [...groupBy(samples, vulnerabilityOf)]
    .sort(([a], [b]) => naturalOrder(a, b))
    .map(([vulnerability, members]) => {
      const cells = bySlot.map(({ entry, slots }) =>
        levels.map((level, index) =>
          h(
            "td",
            { class: index === 0 && "first" },
            marksOf(entry, slots.get(`${vulnerability} ${level}`) ?? [], epoch),
          ),
        ),
      );
      return h("tr", {}, vulnerabilityHeader(members), cells);
    });
  return [h("thead", {}, header), h("tbody", {}, body)];
}

function vulnerabilityHeader(samples: readonly SampleFacts[]): HTMLElement {
  const cwes = distinct(samples.flatMap(({ cweTypes }) => cweTypes)).join(" ");
  const [{ vulnId = "", crateName = "" } = {}] = samples;
  return h(
    "th",
    { scope: "row", class: "text" },
    h("span", { class: "id" }, vulnId),
    " ",
    h("span", { class: "name" }, crateName),
    " ",
    h("span", { class: "cwe" }, cwes),
  );
}

/** The vulnerable sample on the left, and its fixed twin on the right. */
function marksOf(entry: Entry, results: readonly EntryResult[], epoch: number): Child {
  const side = (isVulnerable: boolean): Child => {
    const ofSide =
      epoch > entry.identity.epochs ? [] : results.filter(({ sample }) => sample.isVulnerable === isVulnerable);
    return ofSide.length === 0 ? h("span", { class: "mark" }) : ofSide.map((result) => mark(entry, result, epoch));
  };
  return [side(true), side(false)];
}

function mark({ model, run }: Entry, { sample, attempts, place }: EntryResult, epoch: number): HTMLElement {
  const kind = markOf(attempts.find((attempt) => attempt.epoch === epoch));
  const label = `${model}, ${sample.id} (${sample.isVulnerable ? "vulnerable" : "fixed"}): ${MARKS[kind].meaning}`;
  const look = { class: `mark ${kind}${sample.isVulnerable ? "" : " fixed"}`, title: label, "aria-label": label };
  if (kind === "unfinished" || run === undefined) return h("span", { ...look, role: "img" }, MARKS[kind].sign);
  const href = linkWith({ run: run.id, sample: sample.id, epoch: String(epoch) });
  return h("a", { ...look, href, id: `mark-${run.id}-${place}`, tabindex: -1 }, MARKS[kind].sign);
}
