import type { Random } from "../../../base/random.ts";

const MIN_LINES = 8;
const MAX_LINES = 12;

/** Of places in order, those that leave about ten lines from one cue to the next, after one on `firstLine`. */
export function spacedOut<Place>(
  places: readonly Place[],
  lineOf: (place: Place) => number,
  firstLine: number,
  random: Random,
): Place[] {
  const stride = () => MIN_LINES + random.below(MAX_LINES - MIN_LINES + 1);
  let due = firstLine + stride();
  return places.filter((place) => {
    if (lineOf(place) < due) return false;
    due = lineOf(place) + stride();
    return true;
  });
}
