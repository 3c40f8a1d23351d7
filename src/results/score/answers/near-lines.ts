import { distinct, groupBy, sumOf } from "../../../base/collections.ts";
import type { LinePlace } from "./answer.ts";
import type { SetCounts } from "./counts.ts";

export const DEFAULT_LINE_DISTANCE = 3;

/** The path as labels spell it: no `./`, no `/workspace/`, and `/` between the parts. */
export function plainPath(path: string): string {
  const inCrate = path.trim().replace(/^\/workspace\//, "");
  return inCrate
    .split(/[\\/]/)
    .filter((part, index) => part !== "." && (part !== "" || index === 0))
    .join("/");
}

/** A guess within `distance` lines of a label is right. Each label pays for one guess, so a spray gains nothing. */
export function countNearLines(
  guesses: readonly LinePlace[],
  labels: readonly LinePlace[],
  distance: number,
): SetCounts {
  const [guessed, labelled] = [sortedByFile(guesses), sortedByFile(labels)];
  const tp = sumOf([...labelled], ([file, lines]) => countMatches(guessed.get(file) ?? [], lines, distance));
  const sizeOf = (files: Map<string, number[]>): number => sumOf([...files.values()], (lines) => lines.length);
  return { tp, fp: sizeOf(guessed) - tp, fn: sizeOf(labelled) - tp };
}

function sortedByFile(places: readonly LinePlace[]): Map<string, number[]> {
  const files = [...groupBy(places, ({ file }) => plainPath(file))];
  return new Map(files.map(([file, all]) => [file, distinct(all.map(({ line }) => line)).sort((a, b) => a - b)]));
}

/** On sorted lines, giving each guess the first label in reach makes the most matches. */
function countMatches(guesses: readonly number[], labels: readonly number[], distance: number): number {
  let [next, matches] = [0, 0];
  for (const guess of guesses) {
    while ((labels[next] ?? Infinity) < guess - distance) next++;
    const label = labels[next];
    if (label === undefined) break;
    if (label <= guess + distance) [next, matches] = [next + 1, matches + 1];
  }
  return matches;
}
