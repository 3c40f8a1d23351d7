import { percent, percentRange } from "../format/wording.ts";
import type { Recognition } from "./score-recall.ts";

export const RECOGNITION_COLUMNS = ["Replies", "Crate named", "By chance", "Advisory named"];
export const RECOGNITION_NOTE = "By chance is how often a sample's crate is named in the replies about other crates.";

export function recognitionCells(recognition: Recognition): string[] {
  const { answered, with_advisory, crate_by_chance, clusters, intervals } = recognition;
  const share = (key: keyof typeof intervals, samples: number): string =>
    samples === 0 ? "-" : `${percent(recognition[key])} ${percentRange(intervals[key])}`;
  const byChance = clusters < 2 ? "-" : percent(crate_by_chance);
  return [String(answered), share("crate_named", answered), byChance, share("advisory_named", with_advisory)];
}
