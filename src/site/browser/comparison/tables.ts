import type { Comparison, Flip, PairedFigures } from "../../../results/compare/compare.ts";
import { changeOf, comparisonNotes } from "../../../results/compare/format-comparison.ts";
import { counted, percent, percentRange, signedPercent } from "../../../results/format/wording.ts";
import type { Difference } from "../../../results/score/bootstrap.ts";
import { figureAt, HEADLINE_METRICS, METRICS, type Metric } from "../../../results/score/metrics.ts";
import type { RunEntry } from "../../scores/entries.ts";
import { link } from "../address.ts";
import { noteList, sectionHead } from "../controls.ts";
import { type Child, h, scrollingRegion, withBreaks } from "../dom.ts";

export type Pair = Readonly<Record<"a" | "b", RunEntry>>;

export function comparisonTables(comparison: Comparison, pair: Pair): Child {
  const { samples, clusters, warnings, flipped, verified } = comparison;
  const others = METRICS.filter((metric) => !HEADLINE_METRICS.includes(metric));
  const flips = flipped.map((flip) => flipRow(flip, pair));
  return [
    h(
      "p",
      {},
      `Paired on ${counted(samples, "sample")} from ${counted(clusters, "source crate")}, as by mizan compare. No filter applies here.`,
    ),
    noteList([...warnings, ...comparisonNotes(comparison)]),
    h(
      "div",
      { class: "side-by-side" },
      h(
        "section",
        {},
        sectionHead("Differences"),
        differenceTable("differences", comparison, HEADLINE_METRICS),
        h(
          "details",
          { class: "other-metrics" },
          h("summary", {}, `The other ${others.length} metrics`),
          differenceTable("differences", comparison, others),
        ),
      ),
      h(
        "section",
        {},
        sectionHead(flips.length === 0 ? "No verdict flipped" : `${counted(flips.length, "verdict")} flipped`),
        flips.length > 0 && table("flips", ["Sample", "Truth", "A", "B", "Change"], 5, flips),
        verified.samples > 0 &&
          h(
            "section",
            {},
            sectionHead(`On the ${counted(verified.samples, "sample")} confirmed in both`),
            differenceTable("confirmed", verified, HEADLINE_METRICS),
          ),
      ),
    ),
  ];
}

function differenceTable(name: string, paired: PairedFigures, metrics: readonly Metric[]): HTMLElement {
  const figures = metrics.map((metric) => ({ label: metric.label, ...figureAt(paired, metric) }));
  const reach = Math.max(0.05, ...figures.flatMap(({ low, high }) => [-low, high]));
  const rows = figures.map(({ label, a, b, ...difference }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", class: "text" }, label),
      h("td", {}, percent(a)),
      h("td", {}, percent(b)),
      h(
        "td",
        {},
        h("span", { class: "with-bar" }, bar(difference, reach), h("b", {}, signedPercent(difference.difference))),
      ),
      h("td", {}, percentRange(difference)),
      h("td", {}, difference.p.toFixed(3)),
    ),
  );
  return table(name, ["Metric", "A", "B", "B − A", "95% interval", "p"], 1, rows);
}

function table(name: string, titles: readonly string[], textColumns: number, rows: Child): HTMLElement {
  const head = titles.map((title, index) => h("th", { scope: "col", class: index < textColumns && "text" }, title));
  return scrollingRegion(
    `Table of ${name}`,
    h("table", { class: `figures ${name}` }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)),
  );
}

function bar({ difference, low, high }: Difference, reach: number): HTMLElement {
  const element = h("span", { class: "bar centred", "aria-hidden": "true" });
  for (const [name, value] of Object.entries({ value: difference, low, high }))
    element.style.setProperty(`--${name}`, `${50 + (50 * value) / reach}%`);
  return element;
}

function flipRow(flip: Flip, pair: Pair): HTMLElement {
  const verdict = (side: "a" | "b"): Child => {
    const { run, results } = pair[side];
    const epoch = results.find(({ sample }) => sample.id === flip.sample_id)?.outcomes[0]?.epoch ?? 1;
    return link({ run: run.id, sample: flip.sample_id, epoch: String(epoch) }, {}, flip[side]);
  };
  return h(
    "tr",
    {},
    h("th", { scope: "row", class: "text" }, withBreaks(flip.sample_id)),
    [flip.truth, verdict("a"), verdict("b"), changeOf(flip)].map((cell) => h("td", { class: "text" }, cell)),
  );
}
