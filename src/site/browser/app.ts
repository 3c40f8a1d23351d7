import { messageOf } from "../../base/errors.ts";
import { type Site, unpackSite } from "../scores/entries.ts";
import { INDEX_PATH, type SiteIndex } from "../site-data.ts";
import { currentChoices, link, NO_ATTEMPT } from "./address.ts";
import { showComparison } from "./comparison/page.ts";
import { fill, h, loadingSign } from "./dom.ts";
import { loadData } from "./load-data.ts";
import { focusLastMark } from "./overview/arrow-keys.ts";
import { showOverview } from "./overview/page.ts";
import { backLink, showTrajectory } from "./trajectory/page.ts";

const PAGES = { overview: showOverview, comparison: showComparison, trajectory: showTrajectory };
type Page = keyof typeof PAGES;

let site: Site | undefined;
let shown: Page | undefined;
/** How far down each page was when it was left. */
const offsets = new Map<Page | undefined, number>();

function chosenPage(): Page {
  const choices = currentChoices();
  if (choices.has("run")) return "trajectory";
  return choices.get("page") === "compare" ? "comparison" : "overview";
}

async function show(): Promise<void> {
  const [left, page] = [shown, chosenPage()];
  shown = page;
  offsets.set(left, window.scrollY);
  // A page that is still loading fills an element that has left the document, and so cannot cover a later one.
  const main = h("main", {}, page === "trajectory" && h("nav", {}, backLink()), loadingSign());
  document.querySelector("main")?.replaceWith(main);
  try {
    site ??= unpackSite(await loadData<SiteIndex>(INDEX_PATH));
    const isAimed = currentChoices().has("at");
    await PAGES[page](main, site);
    if (!main.isConnected || page === "trajectory" || isAimed || left === undefined) return;
    window.scrollTo(0, left === "trajectory" || left === page ? (offsets.get(page) ?? 0) : 0);
    if (left === "trajectory") focusLastMark();
  } catch (error) {
    fill(
      main,
      h("nav", {}, page === "trajectory" ? backLink() : link({ ...NO_ATTEMPT, page: [] }, {}, "← All results")),
      h("p", { role: "alert", class: "alert" }, messageOf(error)),
      h("button", { type: "button", onclick: show }, "Try again"),
    );
  }
}

window.addEventListener("hashchange", show);
show();
