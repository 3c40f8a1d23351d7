import { distinct, naturalOrder, sumOf } from "../../../base/collections.ts";
import { counted } from "../../../results/format/wording.ts";
import { codeLabel, type Entry, entryLabel } from "../../scores/entries.ts";
import type { Row } from "../../scores/rows.ts";
import { inVariantOrder } from "../../scores/variant-order.ts";
import { choose, currentChoices } from "../address.ts";
import { type Option, optionsOf, picker, sectionHead } from "../controls.ts";
import { type Child, fill, h, scrollingRegion } from "../dom.ts";
import { MARKS } from "../marks.ts";
import { moveByArrows } from "./arrow-keys.ts";
import { ATTEMPT_KINDS, type AttemptKind } from "./attempt-kinds.ts";
import { type GridColumn, gridTable } from "./grid-table.ts";
import type { Section } from "./section.ts";

const ALL = "";

/** Vulnerabilities by runs: every attempt of one variant and epoch, or the attempts of one kind wherever they are. */
export function grid(rows: () => readonly Row[]): Section {
  const [head, count, table] = [h("div"), h("p", { class: "matches", role: "status" }), h("table", { class: "grid" })];
  const restoreTabStop = moveByArrows(table);
  const draw = (): void => {
    const pickers: Child[] = [];
    /** Offers the options, and gives the chosen one, or else the first. */
    const pick = (name: string, label: string, options: readonly Option[]): string => {
      const { value: chosen = ALL } =
        options.find(({ value }) => value === currentChoices().get(name)) ?? options[0] ?? {};
      const onChange = (value: string): void => {
        choose({ [name]: value === ALL ? [] : value });
        draw();
      };
      if (options.length > 0) pickers.push(picker(name, label, options, chosen, onChange));
      return chosen;
    };
    const kinds = ATTEMPT_KINDS.map(({ key, label }) => ({ value: key, label }));
    const only = pick("only", "Attempts", [{ value: ALL, label: "all" }, ...kinds]);
    const kind = ATTEMPT_KINDS.find(({ key }) => key === only);
    const runs = inOrder(rows().filter(({ entry }) => entry.run !== undefined));
    const columns = kind === undefined ? ofOneVariant(runs, pick) : ofOneKind(runs, kind, pick);
    fill(head, sectionHead("Each vulnerability", pickers));
    fill(
      count,
      kind &&
        `${kind.label}: ${counted(
          sumOf(columns, ({ slots }) => slots.length),
          "attempt",
        )}.`,
    );
    fill(table, columns.length > 0 && gridTable(columns));
    table.hidden = columns.length === 0;
    restoreTabStop();
  };
  return {
    element: h("section", {}, head, legend(), count, scrollingRegion("Vulnerabilities by models", table)),
    draw,
  };
}

type Offer = (name: string, label: string, options: readonly Option[]) => string;

function inOrder(runs: readonly Row[]): Row[] {
  const variants = inVariantOrder(runs.map(({ entry }) => entry.variant));
  const order = (a: Entry, b: Entry): number =>
    naturalOrder(a.dataset ?? "", b.dataset ?? "") ||
    variants.indexOf(a.variant) - variants.indexOf(b.variant) ||
    (a.seed ?? 0) - (b.seed ?? 0) ||
    naturalOrder(a.model, b.model);
  return runs.toSorted((a, b) => order(a.entry, b.entry));
}

function ofOneVariant(runs: readonly Row[], pick: Offer): GridColumn[] {
  const variant = pick("grid", "Shown variant", optionsOf(distinct(runs.map(({ entry }) => codeLabel(entry)))));
  const shown = runs.filter(({ entry }) => codeLabel(entry) === variant);
  const epochCount = Math.max(1, ...shown.map(({ entry }) => entry.identity.epochs));
  const epochs = Array.from({ length: epochCount }, (_, index) => String(index + 1));
  const epoch = epochCount === 1 ? 1 : Number(pick("grid-epoch", "Epoch", optionsOf(epochs)));
  return shown.map(({ entry, chosen, leftOut }) => ({
    entry,
    slots: (epoch > entry.identity.epochs ? [] : chosen)
      .map((result) => ({ result, epoch, attempt: result.attempts.find((attempt) => attempt.epoch === epoch) }))
      .filter(({ attempt }) => leftOut === 0 || attempt?.outcome?.verdict !== null),
  }));
}

function ofOneKind(runs: readonly Row[], kind: AttemptKind, pick: Offer): GridColumn[] {
  const options = runs.map(({ entry }) => ({ value: entry.run?.id ?? ALL, label: entryLabel(entry) }));
  const id = pick("grid-run", "Run", [{ value: ALL, label: "all" }, ...options]);
  return runs
    .filter(({ entry }) => id === ALL || entry.run?.id === id)
    .map(({ entry, results }) => ({
      entry,
      remark: codeLabel(entry),
      slots: results.flatMap((result) =>
        result.attempts.filter(kind.has).map((attempt) => ({ result, epoch: attempt.epoch, attempt })),
      ),
    }))
    .filter(({ slots }) => slots.length > 0);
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
    item("shape recalled", "", "recalled an id or name"),
    h("li", {}, "A mark opens its trajectory; arrow keys move between marks."),
  );
}
