import { scoreChart } from "../../charts/score-chart.ts";
import type { Site } from "../../scores/entries.ts";
import { leavesOutInvalid, type Row } from "../../scores/rows.ts";
import { currentChoices, link } from "../address.ts";
import { chartSection } from "../chart-section.ts";
import { h } from "../dom.ts";
import type { Section } from "./section.ts";

export function chart(site: Site, rows: () => readonly Row[]): Section {
  const notes = h(
    "p",
    { class: "notes" },
    "These intervals are not paired: two that overlap may still differ.",
    site.runs.length > 1 && [" ", link({ page: "compare" }, {}, "Test a difference"), "."],
  );
  return chartSection({
    title: "Across variants",
    name: "scores",
    notes,
    plotOf: (metric) => scoreChart(site, rows(), metric, sampleFilters()),
  });
}

/** The title names them, as the picture may travel without the page. */
function sampleFilters(): string[] {
  const choices = currentChoices();
  return [
    ...choices.getAll("level"),
    ...choices.getAll("cwe"),
    ...(leavesOutInvalid(choices) ? ["valid answers only"] : []),
  ];
}
