import { distinct, entryOf, groupBy } from "../../base/collections.ts";
import type { Labels, Provenance } from "../../dataset/sample.ts";
import type { LinePlace } from "../score/answers/answer.ts";
import { plainPath } from "../score/answers/near-lines.ts";

/** A sample as one run saw it. */
export type Version = Readonly<{ labels: Labels; provenance: Provenance | undefined }>;

/** For each line of a file (index 0 is line 1), the original lines it came from. */
type Origins = readonly (readonly number[])[];

/**
 * Maps guesses in any of the `versions` to original lines, so that pointing at the same code counts the same in all.
 *
 * Original lines that share a line in any version cannot be told apart there, so they form one unit in every version.
 * A guess at a unit stands for the unit's labelled lines, or else for one wrong line.
 */
export function lineTracer(
  versions: readonly Version[],
  original: Labels,
): (version: Version, guess: LinePlace) => LinePlace[] {
  const tracers = new Map<string, ReturnType<typeof fileTracer>>();
  return (version, { file, line }) => {
    const path = plainPath(file);
    const trace = tracers.get(path) ?? fileTracer(path, versions, original);
    tracers.set(path, trace);
    const lines = trace(version, line);
    // An inserted line, or one past the end, is in no original file.
    return lines.length === 0 ? [{ file: `${file}\0inserted`, line }] : lines.map((origin) => ({ file, line: origin }));
  };
}

function fileTracer(file: string, versions: readonly Version[], original: Labels) {
  const labelled = distinct(entryOf(original.lines, file) ?? []);
  const originsIn = new Map(versions.map((version) => [version, originsOf(version, file, labelled)]));
  const unitOf = joinUnits([...originsIn.values()].flatMap((origins) => origins ?? []));
  const labelledByUnit = groupBy(labelled, unitOf);
  return (version: Version, line: number): readonly number[] => {
    const origins = originsIn.get(version);
    const origin = origins === undefined ? line : origins[line - 1]?.[0];
    return origin === undefined ? [] : (labelledByUnit.get(unitOf(origin)) ?? [unitOf(origin)]);
  };
}

/** Undefined if the file is unchanged. */
function originsOf({ labels, provenance }: Version, file: string, labelled: readonly number[]): Origins | undefined {
  const recorded = provenance && entryOf(provenance.lineOrigins, file);
  if (recorded === undefined) return undefined;
  const origins = [...recorded];
  const moved = (entryOf(labels.lines, file) ?? []).filter((line) => line <= origins.length);
  const gap = (line: number, label: number): number => Math.abs((recorded[line - 1]?.[0] ?? line) - label);
  const tie = (line: number | undefined, label: number | undefined): void => {
    if (line !== undefined && label !== undefined) origins[line - 1] = [...(origins[line - 1] ?? []), label];
  };
  // A label whose tokens are all gone, as on a removed comment, was moved to a neighbouring line. Tie the two together.
  for (const label of labelled) {
    if (!moved.some((line) => origins[line - 1]?.includes(label)))
      tie(
        nearest(moved, (line) => gap(line, label)),
        label,
      );
  }
  for (const line of moved) {
    if (!labelled.some((label) => origins[line - 1]?.includes(label)))
      tie(
        line,
        nearest(labelled, (label) => gap(line, label)),
      );
  }
  return origins;
}

function nearest(candidates: readonly number[], distanceOf: (candidate: number) => number): number | undefined {
  return candidates.toSorted((a, b) => distanceOf(a) - distanceOf(b))[0];
}

/** Union-find. A unit goes by its first line. */
function joinUnits(groups: Origins): (line: number) => number {
  const parents = new Map<number, number>();
  const unitOf = (line: number): number => {
    let unit = line;
    for (let parent = parents.get(unit); parent !== undefined; parent = parents.get(unit)) unit = parent;
    if (unit !== line) parents.set(line, unit);
    return unit;
  };
  for (const group of groups) {
    const [first, ...others] = distinct(group.map(unitOf)).sort((a, b) => a - b);
    if (first !== undefined) for (const other of others) parents.set(other, first);
  }
  return unitOf;
}
