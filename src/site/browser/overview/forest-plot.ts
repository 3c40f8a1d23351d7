import { axisX, dot, gridX, link, plot, ruleX, ruleY, text } from "@observablehq/plot";
import type { Interval } from "../../../analysis/bootstrap.ts";
import { percent, percentRange } from "../../../analysis/wording.ts";
import { printable } from "../../../base/terminal.ts";

export interface PlotPoint {
  readonly variant: string;
  readonly remark: string;
  readonly figure: (Interval & Readonly<{ value: number }>) | undefined;
  readonly baseline: number | undefined;
}

export type PlotGroup = Readonly<{ name: string; points: readonly PlotPoint[] }>;

export interface ForestPlot {
  readonly groups: readonly PlotGroup[];
  /** Every variant of the site, so that a filter changes no variant's colour. */
  readonly variants: readonly string[];
  readonly title: string;
  readonly width: number;
}

/** Told apart with any colour vision, on white and on black. */
const COLOURS = ["#2f7fc1", "#00997a", "#c98a00", "#d55321", "#b565a7", "#7d8590"];
const SYMBOLS = ["circle", "square", "diamond", "triangle", "star", "cross"] as const;
const ROW_HEIGHT = 23;
const CHARACTER_WIDTH = 7;

/** A line for each run, under its model's name: label, error bar, figures. */
export function forestPlot({ groups, variants, title, width }: ForestPlot): SVGElement {
  const { headings, points, rowCount } = layOut(groups);
  const bars = points.flatMap(({ figure, ...point }) => (figure ? [{ ...point, ...figure }] : []));
  const baselines = points.filter(({ baseline }) => baseline !== undefined);
  const isNarrow = width < 560;
  const longest = Math.max(...points.map(({ label }) => label.length));
  const marginLeft = Math.min(width * 0.4, 28 + longest * CHARACTER_WIDTH);
  const byVariant = { y: "y", stroke: "variant", strokeWidth: 1.75 } as const;
  const atLeft = { y: "y", frameAnchor: "left", textOverflow: "ellipsis" } as const;
  const svg = plot({
    width,
    height: rowCount * ROW_HEIGHT + 84,
    marginLeft,
    marginRight: isNarrow ? 48 : 140,
    marginTop: 34,
    marginBottom: 50,
    ariaLabel: printable(title),
    x: {
      domain: [
        0,
        Math.min(1, Math.max(0.1, ...bars.map(({ high }) => high), ...baselines.map(({ baseline = 0 }) => baseline))),
      ],
      nice: true,
    },
    y: { domain: [-0.6, rowCount - 0.4], reverse: true, axis: null },
    color: { domain: variants, range: COLOURS },
    symbol: { domain: variants, range: SYMBOLS },
    marks: [
      gridX({ ticks: isNarrow ? 3 : 8, strokeOpacity: 0.1 }),
      axisX({ ticks: isNarrow ? 3 : 8, tickFormat: (share: number) => `${Math.round(share * 100)}`, label: null }),
      ruleY([rowCount - 0.4], { strokeOpacity: 0.6 }),
      text([printable(title)], {
        frameAnchor: "top-left",
        dx: -marginLeft + 1,
        dy: -28,
        fontWeight: 600,
        lineWidth: width / 13,
        textOverflow: "ellipsis",
      }),
      text(headings, { ...atLeft, text: "name", dx: -marginLeft + 1, fontWeight: 600, lineWidth: width / 14 }),
      text(points, { ...atLeft, text: "label", dx: -marginLeft + 13, lineWidth: (marginLeft - 20) / 12 }),
      ruleX(baselines, {
        x: "baseline",
        y1: ({ y }) => y - 0.5,
        y2: ({ y }) => y + 0.5,
        strokeDasharray: "3,2.75",
        strokeOpacity: 0.7,
      }),
      link(bars, { ...byVariant, x1: "low", x2: "high", marker: "tick" }),
      dot(bars, { x: "value", y: "y", fill: "variant", symbol: "variant", r: 4.5 }),
      text(bars, {
        y: "y",
        frameAnchor: "right",
        textAnchor: "start",
        dx: 14,
        fontVariant: "tabular-nums",
        text: (bar) => (isNarrow ? percent(bar.value) : `${percent(bar.value)}\u2002${percentRange(bar)}`),
      }),
      text(baselines.slice(0, 1), {
        frameAnchor: "bottom-left",
        dy: 44,
        text: () => "Dashed: the highest baseline",
        fillOpacity: 0.75,
      }),
    ],
  });
  // Plot's own style element would break the content security policy.
  svg.querySelector("style")?.remove();
  svg.setAttribute("font-size", "12.5");
  svg.setAttribute("role", "img");
  return svg as SVGElement;
}

function layOut(groups: readonly PlotGroup[]) {
  const headings: { name: string; y: number }[] = [];
  const points: (PlotPoint & { label: string; y: number })[] = [];
  let y = 0;
  for (const group of groups) {
    headings.push({ name: printable(group.name), y: y++ });
    for (const point of group.points) {
      points.push({ ...point, label: printable([point.variant, point.remark].filter(Boolean).join(", ")), y: y++ });
    }
    y += 0.35;
  }
  return { headings, points, rowCount: y };
}
