import { fractionOf, type Ratio } from "./metrics.ts";

export type Interval = Readonly<{ low: number; high: number }>;
/** B minus A, with its 95% interval and a two-sided p-value. */
export type Difference = Readonly<{ difference: number; low: number; high: number; p: number }>;

export const RESAMPLES = 1999;
export const DEFAULT_SEED = 42;
/** Below this many clusters, a score carries a warning. */
export const FEW_CLUSTERS = 20;

/** The rank of the resample that bounds a 95% interval: (RESAMPLES + 1) / 40. */
const TAIL = 50;
const Z = 1.959964;

/**
 * The 95% interval of a ratio of sums, from one ratio for each cluster.
 *
 * This is the wild cluster bootstrap: each cluster's residual gets a random sign, and the interval holds the values that
 * the test does not reject. For a ratio those are the middle 95% of its values on random halves of the clusters.
 * `samples` is how many samples lie under the ratio.
 */
export function ratioInterval(clusters: readonly Ratio[], samples: number, seed: number): Interval {
  const informative = clusters.filter(({ whole }) => whole > 0);
  const estimate = fractionOf(totalOf(informative));
  const halves = middleOf(ratiosOfHalves(informative, seed), { low: 0, high: 1 });
  return withSkew({ low: Math.min(halves.low, estimate), high: Math.max(halves.high, estimate) }, estimate, samples);
}

/** `a` and `b` hold the same clusters in the same order. Both are resampled together, which pairs them. */
export function ratioDifference(a: readonly Ratio[], b: readonly Ratio[], seed: number): Difference {
  const halves = differencesOfHalves(a, b, seed, RESAMPLES);
  const difference = tidy(fractionOf(totalOf(b)) - fractionOf(totalOf(a)));
  const { low, high } = middleOf(halves, { low: -1, high: 1 });
  return { difference, low: Math.min(low, difference), high: Math.max(high, difference), p: pValueOf(halves) };
}

/** One ratio for each cluster, and how many samples lie under them. */
type Group = Readonly<{ clusters: readonly Ratio[]; samples: number }>;

/**
 * For two groups of different samples, laid out on the same clusters. Resampling alone finds no spread in a group that
 * scores 0 or 1 throughout. So the interval is at least Newcombe's, which joins the two groups' own intervals.
 */
export function groupsDifference(a: Group, b: Group, seed: number): Difference {
  const { difference, low, high, p } = ratioDifference(a.clusters, b.clusters, seed);
  const marginsOf = ({ clusters, samples }: Group) => {
    const [own, estimate] = [ratioInterval(clusters, samples, seed), fractionOf(totalOf(clusters))];
    return { below: estimate - own.low, above: own.high - estimate };
  };
  const [ofA, ofB] = [marginsOf(a), marginsOf(b)];
  return {
    difference,
    low: Math.max(-1, Math.min(low, difference - Math.hypot(ofB.below, ofA.above))),
    high: Math.min(1, Math.max(high, difference + Math.hypot(ofB.above, ofA.below))),
    p,
  };
}

/** The p-value of `ratioDifference` from more resamples. It can be as small as 2 / (resamples + 1). */
export function finerPValue(a: readonly Ratio[], b: readonly Ratio[], seed: number, resamples: number): number {
  return pValueOf(differencesOfHalves(a, b, seed, resamples));
}

function differencesOfHalves(a: readonly Ratio[], b: readonly Ratio[], seed: number, resamples: number): Float64Array {
  const isInformative = (_: Ratio, index: number): boolean => Boolean(a[index]?.whole || b[index]?.whole);
  const halvesOf = (clusters: readonly Ratio[]) => ratiosOfHalves(clusters.filter(isInformative), seed, resamples);
  const halvesOfA = halvesOf(a);
  return halvesOf(b).map((ofB, index) => tidy(ofB - (halvesOfA[index] ?? 0)));
}

function pValueOf(halves: Float64Array): number {
  const notAbove = halves.filter((half) => !(half > 0)).length;
  const notBelow = halves.filter((half) => !(half < 0)).length;
  return Math.min(1, (2 * (Math.min(notAbove, notBelow) + 1)) / (halves.length + 1));
}

/** Rounding error must not give a sign to a difference that is zero. */
function tidy(difference: number): number {
  return Math.abs(difference) < 1e-12 ? 0 : difference;
}

function totalOf(clusters: readonly Ratio[]): Ratio {
  return clusters.reduce((sum, { part, whole }) => ({ part: sum.part + part, whole: sum.whole + whole }), {
    part: 0,
    whole: 0,
  });
}

/** NaN for a half with nothing under its ratio. */
function ratiosOfHalves(clusters: readonly Ratio[], seed: number, resamples = RESAMPLES): Float64Array {
  const start = scramble(seed);
  return new Float64Array(resamples).map((_, resample) => {
    let [part, whole, coins, index] = [0, 0, 0, 0];
    for (const cluster of clusters) {
      coins = index % 32 === 0 ? scramble(scramble(start + index) + resample) : coins >>> 1;
      part += (coins & 1) * cluster.part;
      whole += (coins & 1) * cluster.whole;
      index++;
    }
    return part / whole;
  });
}

/** 32 random bits for each number. The site runs this in the browser, where `seededRandom` has no SHA-256 to call. */
function scramble(value: number): number {
  let bits = Math.imul(value ^ 0x9e3779b9, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return bits ^ (bits >>> 16);
}

/** A half that says nothing could lie anywhere, so it counts in both tails. Five clusters leave too many of those. */
function middleOf(halves: Float64Array, anywhere: Interval): Interval {
  const known = halves.filter((half) => !Number.isNaN(half)).sort();
  const rank = TAIL - (RESAMPLES - known.length);
  if (rank < 1) return anywhere;
  return { low: known[rank - 1] ?? anywhere.low, high: known[known.length - rank] ?? anywhere.high };
}

/**
 * Near 0 or 1 a share is skewed, and resampling cannot show the rare clusters that were not drawn. The inner end moves
 * out by as much as Wilson's interval leans at the same variance.
 */
function withSkew({ low, high }: Interval, estimate: number, samples: number): Interval {
  if (samples === 0) return { low, high };
  const atBound = estimate === 0 || estimate === 1;
  const margin = (high - low) / 2;
  if (margin === 0 && !atBound) return { low, high };
  const size = atBound ? samples : estimate * (1 - estimate) * (Z / margin) ** 2;
  const wilson = wilsonInterval(estimate, size);
  return {
    low: Math.max(0, low - Math.max(0, estimate - margin - wilson.low)),
    high: Math.min(1, high + Math.max(0, wilson.high - estimate - margin)),
  };
}

function wilsonInterval(share: number, size: number): Interval {
  const pull = Z ** 2 / size;
  const middle = (share + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return { low: share === 0 ? 0 : middle - margin, high: share === 1 ? 1 : middle + margin };
}
