import { sumOf } from "../../base/collections.ts";
import { seededRandom } from "../../base/random.ts";

// Samples of one crate are near copies, so the crate is the unit. There are thousands of features and few crates, so
// each feature is held against the best of all features under shuffled labels (Westfall and Young's max-T test).

const SHUFFLES = 9999;
/** Fewer crates than this cannot make a feature stand out. */
const LEAST_CRATES = 3;
const EPSILON = 1e-9;

/** `features` are distinct. */
export type Observation<F> = Readonly<{ isVulnerable: boolean; features: Iterable<F> }>;

/** What one crate says about each feature. */
export interface CrateEvidence<F> {
  /** Undefined if the crate has samples under both labels. */
  readonly onlyLabel: boolean | undefined;
  /** With both labels, half the difference in the share of samples that have the feature; else that share. */
  readonly weights: ReadonlyMap<F, number>;
}

export type Association<F> = Readonly<{
  feature: F;
  /** Positive if the feature goes with vulnerable samples. */
  strength: number;
  /** The chance that any feature at all would look this strong if labels were unrelated to the code. */
  p: number;
}>;

type Column<F> = Readonly<{ feature: F; crates: number[]; weights: number[] }>;

export function evidenceOf<F>(observations: readonly Observation<F>[]): CrateEvidence<F> {
  const vulnerable = observations.filter(({ isVulnerable }) => isVulnerable).length;
  const fixed = observations.length - vulnerable;
  const onlyLabel = vulnerable > 0 && fixed > 0 ? undefined : vulnerable > 0;
  const weights = new Map<F, number>();
  for (const { isVulnerable, features } of observations) {
    const step = onlyLabel !== undefined ? 1 / observations.length : isVulnerable ? 0.5 / vulnerable : -0.5 / fixed;
    for (const feature of features) weights.set(feature, (weights.get(feature) ?? 0) + step);
  }
  return { onlyLabel, weights: new Map([...weights].filter(([, weight]) => Math.abs(weight) > EPSILON)) };
}

/** The features with `p` of at most `largestP`, strongest first. */
export function findAssociations<F>(crates: readonly CrateEvidence<F>[], largestP: number): Association<F>[] {
  const signs = signsOf(crates);
  const columns = columnsOf(crates, signs);
  const maxima = shuffledMaxima(crates, signs, columns);
  const chanceOf = (strength: number): number =>
    (1 + maxima.filter((maximum) => maximum >= Math.abs(strength) - EPSILON).length) / (1 + SHUFFLES);
  const threshold = maxima[Math.floor(largestP * SHUFFLES)] ?? 0;
  return columns
    .map((column) => ({ feature: column.feature, strength: strengthOf(column, signs) }))
    .filter(({ strength }) => Math.abs(strength) > threshold + EPSILON)
    .map(({ feature, strength }) => ({ feature, strength, p: chanceOf(strength) }))
    .sort((a, b) => Math.abs(b.strength) - Math.abs(a.strength));
}

/** The `p` of a feature that is right on every sample, and has no rival. */
export function smallestP<F>(crates: readonly CrateEvidence<F>[]): number {
  const count = (label: boolean | undefined): number => crates.filter(({ onlyLabel }) => onlyLabel === label).length;
  const [vulnerable, fixed] = [count(true), count(false)];
  let labellings = 2 ** count(undefined);
  for (let chosen = 1; chosen <= fixed; chosen++) labellings *= (vulnerable + chosen) / chosen;
  // Swapping all labels fits just as well, where that is one of the labellings.
  return Math.min(1, (vulnerable === fixed || vulnerable * fixed === 0 ? 2 : 1) / labellings);
}

/** 1 for a crate with both labels. For the others, their label less the mean label among them. */
function signsOf<F>(crates: readonly CrateEvidence<F>[]): number[] {
  const oneSided = crates.filter(({ onlyLabel }) => onlyLabel !== undefined);
  const mean = sumOf(oneSided, ({ onlyLabel }) => Number(onlyLabel)) / oneSided.length;
  return crates.map(({ onlyLabel }) => (onlyLabel === undefined ? 1 : Number(onlyLabel) - mean));
}

function columnsOf<F>(crates: readonly CrateEvidence<F>[], signs: readonly number[]): Column<F>[] {
  const columns = new Map<F, Column<F>>();
  for (const [crate, { weights }] of crates.entries()) {
    for (const [feature, weight] of signs[crate] === 0 ? [] : weights) {
      const column = columns.get(feature) ?? { feature, crates: [], weights: [] };
      column.crates.push(crate);
      column.weights.push(weight);
      columns.set(feature, column);
    }
  }
  return [...columns.values()].filter((column) => column.crates.length >= LEAST_CRATES);
}

/** Largest first. A shuffle swaps the labels within a crate that has both, and deals the labels of the others anew. */
function shuffledMaxima<F>(
  crates: readonly CrateEvidence<F>[],
  signs: readonly number[],
  columns: readonly Column<F>[],
) {
  const random = seededRandom("audit");
  const oneSidedSigns = signs.filter((_, crate) => crates[crate]?.onlyLabel !== undefined);
  const patterns = new Map(columns.map((column) => [`${column.crates} ${column.weights}`, column]));
  const bounded = [...patterns.values()].map((column) => ({ column, bound: sumOf(column.weights, Math.abs) }));
  bounded.sort((a, b) => b.bound - a.bound);
  const maxima = Array.from({ length: SHUFFLES }, () => {
    const deck = random.shuffle(oneSidedSigns);
    const shuffled = crates.map(({ onlyLabel }) =>
      onlyLabel === undefined ? random.pick([1, -1]) : (deck.pop() ?? 0),
    );
    let maximum = 0;
    for (const { column, bound } of bounded) {
      if (bound <= maximum) break;
      maximum = Math.max(maximum, Math.abs(strengthOf(column, shuffled)));
    }
    return maximum;
  });
  return maxima.sort((a, b) => b - a);
}

function strengthOf<F>({ crates, weights }: Column<F>, signs: readonly number[]): number {
  let strength = 0;
  for (let index = 0; index < crates.length; index++)
    strength += (weights[index] ?? 0) * (signs[crates[index] ?? 0] ?? 0);
  return strength;
}
