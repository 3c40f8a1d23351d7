import { distinct, sumOf } from "../../../base/collections.ts";
import { caveatsOf, counted, fewClustersWarning, gatherCaveats } from "../../../results/format/wording.ts";
import { entryLabel } from "../../scores/entries.ts";
import { leavesOutInvalid, type Row } from "../../scores/rows.ts";
import type { Choices } from "../address.ts";

/** What must be read together with the leaderboard's figures. */
export function notesOn(rows: readonly Row[], choices: Choices): string[] {
  const runs = rows.filter(({ entry }) => entry.run !== undefined);
  if (runs.length === 0) return ["No run has a sample that passes these filters."];
  const sampleSets = distinct(
    runs.map(({ entry, chosen }) =>
      chosen
        .map(({ sample }) => `${entry.dataset} ${sample.id}`)
        .sort()
        .join(),
    ),
  );
  const caveats = runs.map(({ entry, coverage, sums, results }) => ({
    label: entryLabel(entry),
    caveats: [
      ...caveatsOf(entry.identity, coverage),
      ...damageNote(results),
      ...fewClustersWarning(sums.clusters.length),
    ],
  }));
  return [
    "Figures are percentages, each above its 95% interval, which is clustered by source crate. Guesses are means over valid answers on vulnerable samples.",
    leavesOutInvalid(choices) &&
      `Left out for invalid JSON: ${counted(
        sumOf(runs, ({ leftOut }) => leftOut),
        "attempt",
      )}. These are not the specification's figures: each run is scored on its own valid answers only.`,
    sampleSets.length > 1 && "These runs were not all made on the same samples, so their figures are not comparable.",
    runs.length < rows.length && "Shaded rows are fixed rules, computed on all the samples of the runs.",
    ...gatherCaveats(caveats),
  ].filter((note) => note !== false);
}

function damageNote(results: Row["results"]): string[] {
  const count = results.flatMap(({ attempts }) => attempts).filter(({ recalled }) => recalled === null).length;
  return count === 0 ? [] : [`Missing or damaged, and left out of the recall rate: ${counted(count, "transcript")}.`];
}
