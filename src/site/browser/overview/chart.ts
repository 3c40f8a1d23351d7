import { groupBy, naturalOrder } from "../../../base/collections.ts";
import { describeMissing, figureOf } from "../../../results/score/aggregate.ts";
import { METRICS, type Metric, metricNamed } from "../../../results/score/metrics.ts";
import { type Choices, choose, currentChoices } from "../address.ts";
import { picker, sectionHead } from "../controls.ts";
import { download, fill, h } from "../dom.ts";
import { forestPlot, type PlotGroup } from "./forest-plot.ts";
import { leavesOutInvalid, type Row } from "./rows.ts";
import type { Section } from "./section.ts";
import { inVariantOrder } from "./variant-order.ts";

const EXPORT_WIDTH = 720;

export function chart(rows: () => readonly Row[], allVariants: readonly string[]): Section {
  const canvas = h("div", { class: "chart" });
  const plot = (width: number): SVGElement | undefined => {
    const choices = currentChoices();
    const groups = groupsOf(rows(), chosenMetric(choices));
    return groups.length === 0
      ? undefined
      : forestPlot({ groups, width, variants: allVariants, title: titleOf(choices) });
  };
  let drawnWidth = 0;
  const draw = (): void => {
    drawnWidth = canvas.clientWidth;
    fill(canvas, plot(drawnWidth || EXPORT_WIDTH));
  };
  // Drawing changes the height, which must not happen while sizes are being reported.
  new ResizeObserver(() => requestAnimationFrame(() => canvas.clientWidth !== drawnWidth && draw())).observe(canvas);
  const saveSvg = (): void => {
    const svg = plot(EXPORT_WIDTH);
    if (svg)
      download(
        `${chosenMetric(currentChoices()).key}.svg`,
        "image/svg+xml",
        new XMLSerializer().serializeToString(svg),
      );
  };
  const options = METRICS.map(({ key, label }) => ({ value: key, label }));
  const metricPicker = picker("metric", "Metric", options, chosenMetric(currentChoices()).key, (metric) => {
    choose({ metric });
    draw();
  });
  const head = sectionHead(
    "Across variants",
    metricPicker,
    h("button", { type: "button", onclick: saveSvg }, "Download SVG"),
  );
  const note =
    "These intervals are not paired: two that overlap may still differ. To test a difference, use mizan compare.";
  return { element: h("section", {}, head, canvas, h("p", { class: "notes" }, note)), draw };
}

function chosenMetric(choices: Choices): Metric {
  return METRICS.find(({ key }) => key === choices.get("metric")) ?? metricNamed("cvc_accuracy");
}

/** The title names the filters, as the picture may travel without the page. */
function titleOf(choices: Choices): string {
  const filters = [
    ...choices.getAll("level"),
    ...choices.getAll("cwe"),
    ...(leavesOutInvalid(choices) ? ["valid answers only"] : []),
  ];
  return `${chosenMetric(choices).label} (%), with 95% intervals${filters.length === 0 ? "" : `: ${filters.join(", ")}`}`;
}

function groupsOf(rows: readonly Row[], metric: Metric): PlotGroup[] {
  const runs = rows.filter(({ entry }) => entry.run !== undefined);
  const order = inVariantOrder(runs.map(({ entry }) => entry.variant));
  const bestBaseline = ({ entry, results }: Row): number | undefined => {
    const figures = rows
      .filter((other) => other.entry.run === undefined && other.variants.includes(entry.variant))
      .filter((other) => other.results.length === results.length)
      .map(({ sums }) => figureOf(sums, metric));
    return figures.length === 0 ? undefined : Math.max(...figures);
  };
  return [...groupBy(runs, ({ entry }) => entry.model)]
    .sort(([a], [b]) => naturalOrder(a, b))
    .map(([name, members]) => ({
      name,
      points: members
        .sort((a, b) => order.indexOf(a.entry.variant) - order.indexOf(b.entry.variant))
        .map((row) => ({
          variant: row.entry.variant,
          remark: [row.entry.run?.source, describeMissing(row.coverage)].filter(Boolean).join(", "),
          figure:
            row.coverage.scored === 0 ? undefined : { value: figureOf(row.sums, metric), ...row.interval(metric) },
          baseline: bestBaseline(row),
        })),
    }));
}
