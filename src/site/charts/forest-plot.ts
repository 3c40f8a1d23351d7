import { printable } from "../../base/terminal.ts";
import { percent, percentRange, signedPercent } from "../../results/format/wording.ts";
import type { Interval } from "../../results/score/bootstrap.ts";
import { element, label, wrapped } from "./svg.ts";

export interface PlotPoint {
  readonly label: string;
  /** Points with the same number have the same colour and symbol. */
  readonly look: number;
  readonly figure: (Interval & Readonly<{ value: number }>) | undefined;
  readonly baseline?: number;
  /** Stands behind the figures. */
  readonly remark?: string;
}

export interface ForestPlot {
  readonly title: string;
  readonly groups: readonly Readonly<{ name: string; points: readonly PlotPoint[] }>[];
  /** Differences have a sign, and a line at zero. */
  readonly kind: "shares" | "differences";
  readonly notes: readonly string[];
}

/** That of a saved chart. Scaled to the text of an A4 page, its letters have about 8 points. */
export const FILE_WIDTH = 720;

/** Told apart with any colour vision, on white and on black. */
const COLOURS = ["#2f7fc1", "#00997a", "#c98a00", "#d55321", "#b565a7", "#7d8590"];
const SYMBOLS = [
  "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  "m-4-4h8v8h-8z",
  "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
  "m0-5.5l5 9h-10z",
  "m0 5.5l5-9h-10z",
  "m-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
];
const FONT_SIZE = 12.5;
/** A text cannot be measured without a browser. This is a generous mean for the usual sans-serif fonts. */
const CHARACTER_WIDTH = 7.3;
const BOLD_CHARACTER_WIDTH = 9.3;
const LINE_HEIGHT = 16;
const GAP = 7;
const INDENT = 12;
const NARROW_WIDTH = 560;

/** An SVG document with a line for each point, under its group's name: label, error bar, figures. */
export function forestPlot({ title, groups, kind, notes }: ForestPlot, width = FILE_WIDTH): string {
  const points = groups.flatMap((group) => group.points);
  const isNarrow = width < NARROW_WIDTH;
  const widest = (texts: readonly string[]): number =>
    Math.max(0, ...texts.map((text) => printable(text).length)) * CHARACTER_WIDTH;
  const inWords = ({ figure, remark }: PlotPoint): string => {
    if (figure === undefined) return "–";
    const value = (kind === "shares" ? percent : signedPercent)(figure.value);
    return isNarrow ? value : [value, percentRange(figure), remark].filter(Boolean).join("\u2002");
  };
  const labelRoom = Math.min(width * 0.38, widest(points.map((point) => point.label)));
  const [left, right] = [INDENT + labelRoom + 16, width - widest(points.map(inWords)) - 16];
  const { ticks, xOf } = axisFor(points, kind, left, right);

  const parts: string[] = [];
  let y = 0;
  const write = (text: string, x: number, room: number, isBold = false): void => {
    for (const line of wrapped(text, room / (isBold ? BOLD_CHARACTER_WIDTH : CHARACTER_WIDTH))) {
      y += LINE_HEIGHT;
      parts.push(label(line, { x, y: y - 4, ...(isBold && { "font-weight": "bold" }) }));
    }
  };
  write(title, 1, width, true);
  const rules = (from: number): string[] =>
    ticks.map((tick) => rule(`M${xOf(tick)} ${from}V${y}`, kind === "differences" && tick === 0 ? 0.7 : 0.12));
  for (const group of groups) {
    y += GAP;
    write(group.name, 1, width, true);
    const [top, start] = [y + 2, parts.length];
    for (const point of group.points) {
      const from = y;
      y += GAP / 2;
      write(point.label, INDENT, labelRoom);
      y += GAP / 2;
      const middle = (from + y) / 2;
      parts.push(...marksOf(point, middle, xOf), label(inWords(point), { x: right + 14, y: middle + 4 }));
    }
    parts.splice(start, 0, ...rules(top));
  }
  parts.push(rule(`M${left} ${y}H${right}${ticks.map((tick) => `M${xOf(tick)} ${y}v5`).join("")}`, 0.7));
  y += LINE_HEIGHT + 3;
  for (const tick of ticks)
    parts.push(label(`${Math.round(tick * 100)}`, { x: xOf(tick), y, "text-anchor": "middle" }));
  y += GAP;
  for (const note of notes) write(note, 1, width);
  const height = y + GAP;
  const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": FONT_SIZE, fill: "currentColor" };
  const frame = { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox: `0 0 ${width} ${height}` };
  return element("svg", { ...frame, ...font, role: "img", "aria-label": title }, `\n${parts.join("\n")}\n`);
}

/** Round steps, from zero to past the farthest mark. */
function axisFor(points: readonly PlotPoint[], kind: ForestPlot["kind"], left: number, right: number) {
  const reach = points.flatMap(({ figure, baseline = 0 }) => [figure?.low ?? 0, figure?.high ?? 0, baseline]);
  const [low, high] =
    kind === "shares"
      ? [0, Math.min(1, Math.max(0.1, ...reach) + 0.01)]
      : [Math.min(-0.02, ...reach), Math.max(0.02, ...reach)];
  const steps = Math.max(2, (right - left) / 55);
  const step = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5].find((size) => (high - low) / size <= steps) ?? 1;
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step),
    xOf: (value: number): number =>
      Math.round((left + ((value / step - first) / (last - first)) * (right - left)) * 10) / 10,
  };
}

function marksOf({ figure, baseline, look }: PlotPoint, y: number, xOf: (value: number) => number): string[] {
  const dashed = { stroke: "currentColor", "stroke-dasharray": "3 2" };
  const marks = baseline === undefined ? [] : [element("path", { d: `M${xOf(baseline)} ${y - 9}v18`, ...dashed })];
  if (figure === undefined) return marks;
  // The symbols shift with each round of the colours, so that 36 looks differ.
  const [colour = "", symbol] = [COLOURS[look % 6], SYMBOLS[(look + Math.floor(look / 6)) % 6]];
  const [low, high] = [xOf(figure.low), xOf(figure.high)];
  const bar = `M${low} ${y - 4}v8M${low} ${y}H${high}M${high} ${y - 4}v8`;
  return [
    ...marks,
    element("path", { class: "interval", d: bar, stroke: colour, "stroke-width": 1.75 }),
    element("path", { class: "estimate", d: `M${xOf(figure.value)} ${y}${symbol}`, fill: colour }),
  ];
}

function rule(path: string, opacity: number): string {
  return element("path", { d: path, fill: "none", stroke: "currentColor", "stroke-opacity": opacity });
}
