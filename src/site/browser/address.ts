import { type Attributes, type Child, h } from "./dom.ts";

/** All that the reader has chosen lives in the address, so that a link shows others the same view. */
export type Choices = URLSearchParams;
export type Changes = Readonly<Record<string, string | readonly string[]>>;

/** The choices that name one attempt. Without them, the address is the view that led to it. */
export const NO_ATTEMPT: Changes = { run: [], sample: [], epoch: [], original: [] };

const changesOfLinks = new WeakMap<Element, Changes>();

export function currentChoices(): Choices {
  return new URLSearchParams(location.hash.slice(1));
}

/** The present address with some choices replaced. An empty list removes one. */
export function linkWith(changes: Changes): string {
  const choices = currentChoices();
  for (const [name, values] of Object.entries(changes)) {
    choices.delete(name);
    for (const value of [values].flat()) choices.append(name, value);
  }
  return `#${choices}`;
}

/** A link that keeps the reader's other choices, also those that are made after it is drawn. */
export function link(changes: Changes, attributes: Attributes, ...children: Child[]): HTMLAnchorElement {
  const anchor = h("a", { ...attributes, href: linkWith(changes) }, children);
  changesOfLinks.set(anchor, changes);
  return anchor;
}

/** Changes the address without loading the page anew. Back undoes it, unless `how` is "replaceState". */
export function choose(changes: Changes, how: "pushState" | "replaceState" = "pushState"): void {
  history[how](null, "", linkWith(changes));
  for (const anchor of document.querySelectorAll("a")) {
    const own = changesOfLinks.get(anchor);
    if (own !== undefined) anchor.setAttribute("href", linkWith(own));
  }
}
