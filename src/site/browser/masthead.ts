import { distinct } from "../../base/collections.ts";
import { counted } from "../../results/format/wording.ts";
import type { Site } from "../scores/entries.ts";
import { link } from "./address.ts";
import { h } from "./dom.ts";

export function masthead({ runs }: Site, page: "overview" | "comparison"): HTMLElement {
  const ofRuns = runs.flatMap(({ run, results }) => results.map(({ sample }) => ({ sample, dataset: run.benchmark })));
  const samples = new Set(ofRuns.map(({ sample, dataset }) => `${dataset} ${sample.id}`)).size;
  const crates = new Set(ofRuns.map(({ sample }) => sample.crateName)).size;
  return h(
    "header",
    { class: "masthead" },
    h("p", { class: "eyebrow" }, distinct(runs.map(({ run }) => run.benchmark)).join(" · ")),
    h("h1", {}, "Finding memory-safety bugs in Rust"),
    h(
      "p",
      {},
      `${counted(runs.length, "run")} on ${counted(samples, "sample")} from ${counted(crates, "source crate")}. Every figure is computed from the raw answers.`,
    ),
    runs.length > 1 &&
      h(
        "nav",
        { class: "tabs", "aria-label": "Pages" },
        link({ page: [] }, { "aria-current": page === "overview" && "page" }, "Scores"),
        link({ page: "compare" }, { "aria-current": page === "comparison" && "page" }, "Paired differences"),
      ),
  );
}
