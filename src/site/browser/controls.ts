import { counted } from "../../results/format/wording.ts";
import { type Child, h, withBreaks } from "./dom.ts";

export type Option = Readonly<{ value: string; label: string }>;

export function optionsOf(values: readonly string[]): Option[] {
  return values.map((value) => ({ value, label: value }));
}

export interface Checklist {
  readonly title: string;
  readonly options: readonly Option[];
  readonly chosen: readonly string[];
  /** What the closed list says of the choice. */
  summarize(chosen: readonly string[]): string;
  onChange(chosen: string[]): void;
}

/** A button that opens a list of checkboxes. Escape, or a click or Tab away from it, closes it. */
export function checklist({ title, options, chosen, summarize, onChange }: Checklist): HTMLElement {
  const state = h("span", { class: "state" }, summarize(chosen));
  const summary = h("summary", {}, title, " ", state);
  const boxes = options.map(({ value }) => h("input", { type: "checkbox", checked: chosen.includes(value) }));
  const onchange = (): void => {
    const now = options.filter((_, index) => boxes[index]?.checked).map(({ value }) => value);
    state.replaceChildren(h("span", {}, summarize(now)));
    onChange(now);
  };
  const labels = options.map(({ label }, index) => h("label", {}, boxes[index], h("span", {}, withBreaks(label))));
  // The panel can take the focus, so that a click on a label does not count as leaving the list.
  const panel = h("div", { class: "panel", role: "group", "aria-label": title, tabindex: -1, onchange }, labels);
  const list = h("details", { class: "checklist" }, summary, panel);
  list.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    list.open = false;
    summary.focus();
  });
  list.addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && list.contains(relatedTarget))) list.open = false;
  });
  return list;
}

export function toggle(
  label: string,
  checked: boolean,
  onChange: (checked: boolean) => void,
  id?: string,
): HTMLElement {
  const box = h("input", { id, type: "checkbox", checked, onchange: () => onChange(box.checked) });
  return h("label", { class: "toggle" }, box, label);
}

export function picker(
  id: string,
  label: string,
  options: readonly Option[],
  chosen: string,
  onChange: (value: string) => void,
): HTMLElement {
  const select = h(
    "select",
    { id, onchange: () => onChange(options[select.selectedIndex]?.value ?? chosen) },
    options.map((option) => h("option", { selected: option.value === chosen }, option.label)),
  );
  return h("span", { class: "picker" }, h("label", { for: id }, label), select);
}

export function sectionHead(title: string, ...tools: Child[]): HTMLElement {
  return h("div", { class: "section-head" }, h("h2", {}, title), h("div", { class: "tools" }, tools));
}

/** More notes than this, or longer ones, are folded. */
const OPEN_NOTES = 8;
const OPEN_NOTE_LENGTH = 400;

export function noteList(notes: readonly string[]): Child {
  const open = notes.filter(({ length }) => length <= OPEN_NOTE_LENGTH).slice(0, OPEN_NOTES);
  const folded = notes.filter((note) => !open.includes(note));
  const items = (texts: readonly string[]): Child => texts.map((text) => h("li", {}, text));
  const more = h("details", {}, h("summary", {}, counted(folded.length, "more warning")), h("ul", {}, items(folded)));
  return h("ul", { class: "notes" }, items(open), folded.length > 0 && h("li", {}, more));
}
