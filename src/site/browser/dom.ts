import { printable } from "../../base/terminal.ts";

export type Child = Node | string | false | null | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined | ((event: Event) => void)>>;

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

/** Wide content scrolls inside this, by keyboard too. */
export function scrollingRegion(label: string, ...children: Child[]): HTMLElement {
  return h("div", { class: "scroll", role: "region", "aria-label": label, tabindex: 0 }, children);
}
