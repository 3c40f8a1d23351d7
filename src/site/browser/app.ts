import { messageOf } from "../../base/errors.ts";
import { INDEX_PATH, type SiteIndex } from "../site-data.ts";
import { currentChoices } from "./address.ts";
import { fill, h } from "./dom.ts";
import { type Site, unpackSite } from "./entries.ts";
import { loadData } from "./load-data.ts";
import { showOverview } from "./overview/page.ts";
import { showTrajectory } from "./trajectory/page.ts";

const loading = loadData<SiteIndex>(INDEX_PATH).then(unpackSite);

async function show(): Promise<void> {
  // A page that is still loading fills an element that has left the document, and so cannot cover a later one.
  const main = h("main");
  document.querySelector("main")?.replaceWith(main);
  try {
    const site: Site = await loading;
    await (currentChoices().has("run") ? showTrajectory : showOverview)(main, site);
  } catch (error) {
    fill(
      main,
      h("p", { role: "alert", class: "alert" }, messageOf(error)),
      h("a", { href: "#" }, "Back to the leaderboard"),
    );
  }
}

window.addEventListener("hashchange", show);
show();
