import type { SiteOriginal } from "../../site-data.ts";
import { type Child, h } from "../dom.ts";
import { highlightedLines } from "./highlight.ts";

/** Line numbers, from 1. One is absent where a line was removed or added. */
type LinePair = Readonly<{ original?: number; mutated?: number }>;

/** The two texts side by side. `mutatedLine` draws a line of the mutated one, with its flags. */
export function besideOriginal(
  { text: original, origins }: SiteOriginal,
  mutated: string,
  mutatedLine: (content: Child, index: number) => HTMLElement,
): HTMLElement {
  const [left, right] = [highlightedLines(original), highlightedLines(mutated)];
  const [before, after] = [original.split(/\r?\n/), mutated.split(/\r?\n/)];
  const rows = pairLines(origins.slice(0, right.length), left.length, right.length).map((pair) => {
    const [from, to] = [(pair.original ?? 0) - 1, (pair.mutated ?? 0) - 1];
    const isSame = (before[from] ?? "").trim() === (after[to] ?? "").trim();
    const gutter = h("span", { class: "gutter" }, h("span", { class: "number" }, String(from + 1)));
    return h(
      "div",
      { class: isSame ? "pair" : "pair changed" },
      from < 0 ? h("div") : h("div", { class: "line original" }, gutter, h("code", {}, left[from])),
      to < 0 ? h("div") : mutatedLine(right[to], to),
    );
  });
  return h(
    "div",
    { class: "pairs-of-lines" },
    h("div", { class: "pair titles" }, h("b", {}, "Original"), h("b", {}, "Mutated")),
    rows,
  );
}

/** Puts as many lines beside their origins as the order of both texts allows. Those between are paired as they come. */
function pairLines(origins: readonly number[], originalCount: number, mutatedCount: number): LinePair[] {
  const pairs: LinePair[] = [];
  let [original, mutated] = [1, 1];
  const advanceTo = (nextOriginal: number, nextMutated: number): void => {
    while (original < nextOriginal || mutated < nextMutated) {
      pairs.push({
        original: original < nextOriginal ? original++ : undefined,
        mutated: mutated < nextMutated ? mutated++ : undefined,
      });
    }
  };
  for (const index of longestRise(origins.map((line) => (line <= originalCount ? line : 0)))) {
    advanceTo(origins[index] ?? 0, index + 1);
    pairs.push({ original: original++, mutated: mutated++ });
  }
  advanceTo(originalCount + 1, mutatedCount + 1);
  return pairs;
}

/** The indexes of a longest strictly rising subsequence of the values above 0, by patience sorting. */
function longestRise(values: readonly number[]): number[] {
  const ends: number[] = [];
  const previous = new Map<number, number | undefined>();
  for (const [index, value] of values.entries()) {
    const length = ends.findLastIndex((end) => (values[end] ?? 0) < value) + 1;
    if (value === 0 || values[ends[length] ?? -1] === value) continue;
    previous.set(index, ends[length - 1]);
    ends[length] = index;
  }
  const rise: number[] = [];
  for (let index = ends.at(-1); index !== undefined; index = previous.get(index)) rise.push(index);
  return rise.reverse();
}
