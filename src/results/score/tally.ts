export const SET_NAMES = ["cwe", "function", "line", "item", "near"] as const;
/** "item" is functions matched as items, and "near" is lines matched within a distance. */
export type SetName = (typeof SET_NAMES)[number];

/** "Unanswered" counts the labels of a sample whose answer is invalid. */
const SET_FIELDS = SET_NAMES.flatMap((set) =>
  (["Tp", "Fp", "Fn", "Unanswered"] as const).map((end) => `${set}${end}` as const),
);

export const TALLY_FIELDS = [
  "attempts",
  "invalid",
  "refused",
  "recited",
  "correct",
  ...SET_FIELDS,
  // These count on vulnerable samples only, as Success@1 does.
  "vulnerable",
  "vulnerableAnswered",
  "functionHit",
  "lineHit",
  "itemHit",
  "nearHit",
  "cweGuesses",
  "functionGuesses",
  "lineGuesses",
  // A pair is counted on its vulnerable twin.
  "pairs",
  "bothRight",
  "bothVulnerable",
  "bothSafe",
  "reversed",
  "pairInvalid",
] as const;

/** Every metric is a ratio of two sums of these, so any selection of attempts is scored by adding tallies up. */
export type Tally = Readonly<Record<(typeof TALLY_FIELDS)[number], number>>;

export function tallyFrom(amountOf: (field: keyof Tally, index: number) => number): Tally {
  return Object.fromEntries(TALLY_FIELDS.map((field, index) => [field, amountOf(field, index)])) as Tally;
}

export const EMPTY_TALLY = tallyFrom(() => 0);

export function sumTallies(tallies: readonly Tally[], divisor = 1): Tally {
  if (tallies.length === 1 && divisor === 1) return tallies[0] ?? EMPTY_TALLY;
  return tallyFrom((field) => tallies.reduce((sum, tally) => sum + tally[field], 0) / divisor);
}

/** The verdicts on a vulnerable sample and on its fixed twins, in one epoch. Null is an invalid answer. */
export function tallyPairs(onVulnerable: boolean | null, onFixed: readonly (boolean | null)[]): Partial<Tally> {
  const count = (vulnerable: boolean, fixed: boolean): number =>
    onVulnerable === vulnerable ? onFixed.filter((verdict) => verdict === fixed).length : 0;
  return {
    pairs: onFixed.length,
    bothRight: count(true, false),
    bothVulnerable: count(true, true),
    bothSafe: count(false, false),
    reversed: count(false, true),
    pairInvalid: onFixed.filter((verdict) => verdict === null || onVulnerable === null).length,
  };
}
