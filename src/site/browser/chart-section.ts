import { METRICS, type Metric, metricNamed } from "../../results/score/metrics.ts";
import { type ForestPlot, forestPlot } from "../charts/forest-plot.ts";
import { choose, currentChoices } from "./address.ts";
import { picker, sectionHead } from "./controls.ts";
import { type Child, download, fill, h } from "./dom.ts";
import type { Section } from "./overview/section.ts";

interface Chart {
  readonly title: string;
  /** The start of the saved file's name. */
  readonly name: string;
  readonly notes: Child;
  plotOf(metric: Metric): ForestPlot | undefined;
}

/** A chart of the metric that the reader picks, as wide as the page, with a button that saves it. */
export function chartSection({ title, name, notes, plotOf }: Chart): Section {
  const canvas = h("div", { class: "chart" });
  let [plot, drawnWidth]: [ForestPlot | undefined, number] = [undefined, 0];
  const paint = (): void => {
    drawnWidth = canvas.clientWidth;
    const svg = plot && new DOMParser().parseFromString(forestPlot(plot, drawnWidth || undefined), "image/svg+xml");
    fill(canvas, svg?.documentElement);
  };
  const save = (): void => plot && download(`${name}-${chosenMetric().key}.svg`, "image/svg+xml", forestPlot(plot));
  const button = h("button", { type: "button", onclick: save }, "Download SVG");
  const draw = (): void => {
    plot = plotOf(chosenMetric());
    button.disabled = plot === undefined;
    paint();
  };
  // Painting changes the height, which must not happen while sizes are being reported.
  new ResizeObserver(() => requestAnimationFrame(() => canvas.clientWidth !== drawnWidth && paint())).observe(canvas);
  const options = METRICS.map(({ key, label }) => ({ value: key, label }));
  const metricPicker = picker("metric", "Metric", options, chosenMetric().key, (metric) => {
    choose({ metric });
    draw();
  });
  return { element: h("section", {}, sectionHead(title, metricPicker, button), canvas, notes), draw };
}

function chosenMetric(): Metric {
  const key = currentChoices().get("metric");
  return METRICS.find((metric) => metric.key === key) ?? metricNamed("cvc_accuracy");
}
