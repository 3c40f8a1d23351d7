import { distinct, groupBy, naturalOrder } from "../../../base/collections.ts";
import type { Entry, EntryAttempt, EntryResult } from "../../scores/entries.ts";
import { link } from "../address.ts";
import { type Child, h, withBreaks } from "../dom.ts";
import { MARKS, markOf } from "../marks.ts";

/** `attempt` is undefined if it is unfinished. */
type Slot = Readonly<{ result: EntryResult; epoch: number; attempt: EntryAttempt | undefined }>;
export type GridColumn = Readonly<{ entry: Entry; remark?: string; slots: readonly Slot[] }>;

const LEVEL_ORDER = ["function", "file", "crate"];

export function gridTable(columns: readonly GridColumn[]): Child {
  const all = columns.flatMap(({ entry, slots }) => slots.map(({ result }) => ({ entry, sample: result.sample })));
  const found = distinct(all.map(({ sample }) => sample.level));
  const levels = distinct([...LEVEL_ORDER.filter((level) => found.includes(level)), ...found]);
  const byCell = columns.map(({ entry, slots }) => ({
    entry,
    cells: groupBy(slots, ({ result: { sample } }) => `${vulnerabilityOf({ entry, sample })} ${sample.level}`),
  }));
  const titles = columns.map(({ entry, remark }) =>
    h(
      "th",
      { scope: "colgroup", colspan: levels.length, class: "model first" },
      withBreaks(entry.model),
      [remark, entry.run?.source].map((text) => text && h("small", {}, withBreaks(text))),
    ),
  );
  const levelTitles = () =>
    levels.map((level, index) => h("th", { scope: "col", class: index === 0 ? "level first" : "level" }, level));
  const header = [
    h("tr", {}, h("th", { scope: "col", rowspan: 2, class: "text" }, "Vulnerability"), titles),
    h("tr", {}, columns.map(levelTitles)),
  ];
  const body = [...groupBy(all, vulnerabilityOf)]
    .sort(([a], [b]) => naturalOrder(a, b))
    .map(([vulnerability, members]) => {
      const row = byCell.map(({ entry, cells }) =>
        levels.map((level, index) =>
          h("td", { class: index === 0 && "first" }, marksOf(entry, cells.get(`${vulnerability} ${level}`) ?? [])),
        ),
      );
      return h("tr", {}, vulnerabilityHeader(members), row);
    });
  return [h("thead", {}, header), h("tbody", {}, body)];
}

type Placed = Readonly<{ entry: Entry; sample: EntryResult["sample"] }>;

function vulnerabilityOf({ entry, sample }: Placed): string {
  return `${entry.dataset} ${sample.vulnId} ${sample.crateName}`;
}

function vulnerabilityHeader(members: readonly Placed[]): HTMLElement {
  const cwes = distinct(members.flatMap(({ sample }) => sample.cweTypes)).join(" ");
  const { vulnId = "", crateName = "" } = members[0]?.sample ?? {};
  return h(
    "th",
    { scope: "row", class: "text", title: members[0]?.entry.dataset },
    h("span", { class: "id" }, vulnId),
    " ",
    h("span", { class: "name" }, crateName),
    " ",
    h("span", { class: "cwe" }, cwes),
  );
}

/** The vulnerable sample on the left, and its fixed twin on the right. */
function marksOf(entry: Entry, slots: readonly Slot[]): Child {
  return [true, false].map((isVulnerable) => {
    const ofSide = slots.filter(({ result }) => result.sample.isVulnerable === isVulnerable);
    return ofSide.length === 0 ? h("span", { class: "mark" }) : ofSide.map((slot) => mark(entry, slot));
  });
}

function mark({ model, run, identity }: Entry, { result: { sample, place }, epoch, attempt }: Slot): HTMLElement {
  const kind = markOf(attempt);
  // A model may refuse after it has written an answer, which is then scored.
  const isRefusal = attempt?.stopReason === "refusal";
  const facts = [
    MARKS[kind].meaning,
    isRefusal && kind !== "refused" && "then refused",
    attempt?.recalled && "recalled an id or name",
    identity.epochs > 1 && `epoch ${epoch}`,
  ];
  const label = `${model}, ${sample.id} (${sample.isVulnerable ? "vulnerable" : "fixed"}): ${facts.filter(Boolean).join(", ")}`;
  const classes = [
    "mark",
    kind,
    !sample.isVulnerable && "fixed",
    isRefusal && "refusal",
    attempt?.recalled && "recalled",
  ];
  const look = { class: classes.filter(Boolean).join(" "), title: label, "aria-label": label };
  if (attempt === undefined || run === undefined) return h("span", { ...look, role: "img" }, MARKS[kind].sign);
  const id = `mark-${run.id}-${place}-${epoch}`;
  return link(
    { run: run.id, sample: sample.id, epoch: String(epoch) },
    { ...look, id, tabindex: -1 },
    MARKS[kind].sign,
  );
}
