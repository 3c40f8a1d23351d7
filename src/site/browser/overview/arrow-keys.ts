/** The mark that last had the focus. It outlives the page, so that coming back from a trajectory lands on it. */
let lastId: string | undefined;

export function focusLastMark(): void {
  const mark = lastId === undefined ? null : document.getElementById(lastId);
  mark?.focus();
}

/** Makes the links of a table one stop for Tab, with the arrow keys inside. Call the result after each redraw. */
export function moveByArrows(table: HTMLTableElement): () => void {
  const restoreTabStop = (): void => {
    const links = linksIn(table);
    const stop = links.find(({ id }) => id === lastId) ?? links[0];
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  };
  table.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLAnchorElement) lastId = target.id;
    restoreTabStop();
  });
  table.addEventListener("keydown", (event) => {
    const { target, key, altKey, metaKey } = event;
    const next =
      target instanceof HTMLAnchorElement && !altKey && !metaKey ? neighbourOf(target, key, table) : undefined;
    if (next === undefined) return;
    event.preventDefault();
    next.focus();
  });
  return restoreTabStop;
}

function neighbourOf(link: HTMLAnchorElement, key: string, table: HTMLTableElement): HTMLAnchorElement | undefined {
  const all = linksIn(table);
  if (key === "ArrowLeft" || key === "ArrowRight") return all[all.indexOf(link) + (key === "ArrowLeft" ? -1 : 1)];
  if (key !== "ArrowUp" && key !== "ArrowDown") return undefined;
  const rows = [...table.rows].filter((row) => row.querySelector("a"));
  const row = rows[rows.findIndex((candidate) => candidate.contains(link)) + (key === "ArrowUp" ? -1 : 1)];
  const gap = (other: HTMLElement): number =>
    Math.abs(other.getBoundingClientRect().left - link.getBoundingClientRect().left);
  return row && linksIn(row).sort((a, b) => gap(a) - gap(b))[0];
}

function linksIn(element: HTMLElement): HTMLAnchorElement[] {
  return [...element.querySelectorAll("a")];
}
