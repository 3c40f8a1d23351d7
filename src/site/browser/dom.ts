import { printable } from "../../base/terminal.ts";

export type Child = Node | string | false | null | undefined | readonly Child[];
export type Attributes = Readonly<Record<string, string | number | boolean | undefined | ((event: Event) => void)>>;

const FOCUS_MARGIN = 6;
/** More than half a phone's screen holds. */
const LONG_WORD = /\w{19}/;

/** The one way in which text reaches the page: as text nodes and attribute values, with controls spelled out. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : printable(`${value}`));
  }
  append(element, children);
  return element;
}

/** Replaces what `parent` holds. If the focus was on an element with an id, its successor gets it. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : undefined;
  parent.replaceChildren();
  append(parent, children);
  if (focused) document.getElementById(focused)?.focus();
}

function append(parent: Element, child: Child): void {
  if (typeof child === "string") parent.append(printable(child.replace(/\r(?=\n|$)/g, "")));
  else if (child instanceof Node) parent.append(child);
  else if (child) for (const each of child) append(parent, each);
}

export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Names and values. A pair that is false is left out. */
export function factList(facts: readonly (readonly [string, Child] | false)[], className = "facts"): HTMLElement {
  return h(
    "dl",
    { class: className },
    facts.map((fact) => fact && h("div", {}, h("dt", {}, fact[0]), h("dd", {}, fact[1]))),
  );
}

export function loadingSign(): HTMLElement {
  return h("p", { class: "loading", role: "status" }, "Loading…");
}

/** A name or path that may go on to the next line after its punctuation, so that it need not do so within a word. */
export function withBreaks(name: string): Child {
  const parts = name.split(/(?<=[/(<]|::)/).flatMap((part) => (LONG_WORD.test(part) ? part.split(/(?<=_)/) : part));
  return parts.map((part, index) => [index > 0 && h("wbr"), part]);
}

/** Wide content scrolls inside this, by keyboard too. */
export function scrollingRegion(label: string, ...children: Child[]): HTMLElement {
  const region = h("div", { class: "scroll", role: "region", "aria-label": label, tabindex: 0 }, children);
  // A browser takes what lies under a table's sticky first column for visible, and so leaves the focus there.
  region.addEventListener("focusin", ({ target }) => {
    const sticky = region.querySelector("thead th");
    if (!(target instanceof Element && target.matches("table :focus-visible")) || sticky === null) return;
    if (target.closest("th.text:first-child")) return;
    const { left, right } = target.getBoundingClientRect();
    const hiddenLeft = sticky.getBoundingClientRect().right + FOCUS_MARGIN - left;
    const hiddenRight = right + FOCUS_MARGIN - region.getBoundingClientRect().right;
    region.scrollLeft += hiddenLeft > 0 ? -hiddenLeft : Math.max(0, hiddenRight);
  });
  return region;
}
