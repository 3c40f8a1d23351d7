import fc from "fast-check";
import { expect, test } from "vitest";
import { forestPlot } from "./forest-plot.ts";
import { wrapped } from "./svg.ts";

test("marks stand where the axis says, and names stay text", () => {
  const hostile = '</text><script a="&">\u001b\ud800\uffff';
  const points = [{ label: hostile, look: 0, figure: { value: -0.1, low: -0.3, high: 0.2 } }];
  const svg = forestPlot({ title: hostile, kind: "differences", groups: [{ name: hostile, points }], notes: [] });
  const tick = (value) => new RegExp(`<text x="([\\d.]+)"[^>]*>${value}</text>`).exec(svg)[1];
  expect(svg).toMatch(new RegExp(`"interval" d="M${tick(-30)} [^"]*H${tick(20)}M`));
  expect(svg).toContain(`"estimate" d="M${tick(-10)} `);
  expect(svg).not.toMatch(/<script|&(?!#\d+;)|[\p{Cs}\uffff]|(?!\n)\p{Cc}/u);
});

test("wrapping loses no character, and no line is too long", () => {
  const texts = fc.string({ unit: fc.constantFrom(..."ab -/é😀"), maxLength: 80 });
  const holds = (text, columns) => {
    const lines = wrapped(text, columns);
    expect(lines.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
    expect(Math.max(...lines.map((line) => [...line].length))).toBeLessThanOrEqual(columns);
  };
  fc.assert(fc.property(texts, fc.integer({ min: 1, max: 30 }), holds), { seed: 1 });
});
