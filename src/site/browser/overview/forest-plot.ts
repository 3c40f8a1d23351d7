import { axisX, dot, gridX, link, type Markish, plot, ruleX, ruleY, text } from "@observablehq/plot";
import { printable } from "../../../base/terminal.ts";
import { percent, percentRange } from "../../../results/format/wording.ts";
import type { Interval } from "../../../results/score/bootstrap.ts";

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
const FONT_SIZE = 12.5;
const CHARACTER_WIDTH = 7.5;
const NARROW_WIDTH = 560;

/** A line for each run, under its model's name: label, error bar, figures. */
export function forestPlot({ groups, variants, title, width }: ForestPlot): SVGElement {
  const layout = layOut(groups);
  const { headings, points, rowCount } = layout;
  const isNarrow = width < NARROW_WIDTH;
  const longest = Math.max(...headings.map(({ name }) => name.length), ...points.map(({ label }) => label.length));
  const marginLeft = Math.min(width * 0.4, 20 + longest * CHARACTER_WIDTH);
  const reach = Math.max(0.1, ...points.flatMap(({ figure, baseline }) => [figure?.high ?? 0, baseline ?? 0]));
  const ticks = isNarrow ? 3 : 8;
  const svg = plot({
    width,
    height: rowCount * ROW_HEIGHT + 84,
    marginLeft,
    marginRight: isNarrow ? 48 : 140,
    marginTop: 34,
    marginBottom: 50,
    ariaLabel: printable(title),
    x: { domain: [0, reach], nice: true },
    y: { domain: [-0.6, rowCount - 0.4], reverse: true, axis: null },
    color: { domain: variants, range: COLOURS },
    symbol: { domain: variants, range: SYMBOLS },
    marks: [
      gridX({ ticks, strokeOpacity: 0.1 }),
      axisX({ ticks, tickFormat: (share: number) => `${Math.round(share * 100)}`, label: null }),
      ruleY([rowCount - 0.4], { strokeOpacity: 0.6 }),
      labelMarks(layout, title, marginLeft, width),
      baselineMarks(layout),
      figureMarks(layout, isNarrow),
    ],
  });
  // Plot's own style element would break the content security policy.
  svg.querySelector("style")?.remove();
  svg.setAttribute("font-size", String(FONT_SIZE));
  svg.setAttribute("role", "img");
  return svg as SVGElement;
}

function labelMarks({ headings, points }: Layout, title: string, marginLeft: number, width: number): Markish[] {
  // The end of a label may say that attempts are missing, so a long one loses its middle.
  const placed = (indent: number, room: number) =>
    ({ dx: indent - marginLeft, lineWidth: room / FONT_SIZE, textOverflow: "ellipsis-middle" }) as const;
  return [
    text([printable(title)], { ...placed(1, width * 0.9), frameAnchor: "top-left", dy: -28, fontWeight: 600 }),
    text(headings, { ...placed(1, width * 0.9), frameAnchor: "left", y: "y", text: "name", fontWeight: 600 }),
    text(points, { ...placed(13, marginLeft - 20), frameAnchor: "left", y: "y", text: "label" }),
  ];
}

function baselineMarks({ points }: Layout): Markish[] {
  const known = points.filter(({ baseline }) => baseline !== undefined);
  return [
    ruleX(known, { x: "baseline", y1: ({ y }) => y - 0.5, y2: ({ y }) => y + 0.5, strokeDasharray: "3,2.75" }),
    text(known.length === 0 ? [] : ["Dashed: the highest baseline"], { frameAnchor: "bottom-left", dy: 44 }),
  ];
}

function figureMarks({ points }: Layout, isNarrow: boolean): Markish[] {
  const bars = points.flatMap(({ figure, ...point }) => (figure ? [{ ...point, ...figure }] : []));
  const inWords = bars.map((bar) => `${percent(bar.value)}${isNarrow ? "" : `\u2002${percentRange(bar)}`}`);
  return [
    link(bars, { x1: "low", x2: "high", y: "y", stroke: "variant", strokeWidth: 1.75, marker: "tick" }),
    dot(bars, { x: "value", y: "y", fill: "variant", symbol: "variant", r: 4.5 }),
    text(bars, { text: inWords, y: "y", frameAnchor: "right", textAnchor: "start", dx: 14 }),
  ];
}

type Layout = ReturnType<typeof layOut>;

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
