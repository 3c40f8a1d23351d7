import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { caveatsOf, counted, fewClustersWarning } from "../format/wording.ts";
import { identityOf, type RunIdentity } from "../identity.ts";
import { aggregate, type Coverage, differenceOf, figureOf, type SampleResult } from "../score/aggregate.ts";
import { DEFAULT_LINE_DISTANCE } from "../score/answers/near-lines.ts";
import { answeredBy, baselineRules, type Flagged, type Rule } from "../score/baseline-rules.ts";
import { DEFAULT_SEED, type Difference } from "../score/bootstrap.ts";
import { type Endings, endingsOf } from "../score/endings.ts";
import { type EvidenceCounts, evidenceCounts } from "../score/evidence.ts";
import { type Figures, mapMetrics } from "../score/metrics.ts";
import { coverageOfRun, resultsOf, type SampleAnswers, type SetCounter, setCounter } from "../score/results.ts";
import type { ScoreOptions } from "../score/score.ts";
import { scoredPart } from "../score/scored-part.ts";
import { type Spending, spendingOfRun } from "../score/spending.ts";
import type { Run } from "../store/record.ts";
import { type AlignedSample, alignSamples, type Both } from "./align.ts";
import { confirmedInBoth, type Sides } from "./confirmed-pairing.ts";
import { differencesInSetup } from "./differences-in-setup.ts";

/** Over several epochs, the most frequent one; "split" if there is none. */
export type Verdict = "vulnerable" | "safe" | "invalid" | "split";
type LeftOut = Readonly<Record<"unbuildable" | "unmutated", readonly string[]>>;
export type Flip = Readonly<{ sample_id: string; truth: Verdict; a: Verdict; b: Verdict }>;

export type CompareOptions = Pick<ScoreOptions, "seed" | "lineDistance" | "excludeFlagged" | "reporter" | "signal">;

/** Each metric has B minus A, beside the two figures on the paired samples. */
export type PairedFigures = Figures<Difference & Readonly<{ a: number; b: number }>>;

export type Comparison = PairedFigures &
  Readonly<{
    version: 1;
    /** The samples that both runs scored. Only these are compared. */
    samples: number;
    /** Attempts, of both runs together. */
    errored: number;
    unfinished: number;
    clusters: number;
    runs: Readonly<Record<"a" | "b", RunIdentity & Coverage & Endings & Readonly<{ spending: Spending }>>>;
    /** The ids of shared samples that are not compared, since in one run or both they did not build or stayed unmutated. */
    left_out: LeftOut;
    /** "original" across variants: lines are original lines, and functions are items under their original names. */
    basis: "as-scored" | "original";
    /** False if the runs differ in their samples, or if lines could not be traced. `warnings` says how. */
    comparable: boolean;
    warnings: readonly string[];
    flipped: readonly Flip[];
    /** The same on the samples whose label is confirmed in both runs, and what fixed rules score on each side there. */
    verified: PairedFigures &
      Readonly<{ samples: number; clusters: number; baselines: Readonly<Record<string, Figures<Both<number>>>> }>;
    /** Of the compared samples. */
    evidence: Readonly<Record<"a" | "b", EvidenceCounts>>;
  }>;

/** The samples that two runs both scored, in the same order and in the same terms. */
export interface Pairing extends Pick<Comparison, "basis" | "comparable"> {
  readonly resultsOfA: readonly SampleResult[];
  readonly resultsOfB: readonly SampleResult[];
  readonly leftOut: LeftOut;
  readonly warnings: readonly string[];
  /** What a baseline scores in place of the attempts. */
  resultsOfRule(rules: Both<Rule>): Sides;
}

export class NotComparable extends InputError {}

/** Throws `NotComparable` if the runs have no scored sample in common. */
export async function pairRuns(a: Run, b: Run, lineDistance = DEFAULT_LINE_DISTANCE): Promise<Pairing> {
  const aligned = await alignSamples({ a, b });
  const shared = aligned.filter(({ relation }) => relation !== "different");
  const leftOut = leftOutOf(shared, [a, b]);
  const unfit = new Set([...leftOut.unbuildable, ...leftOut.unmutated]);
  const fit = shared.filter(({ asGiven }) => !unfit.has(asGiven.a.sample.id));
  const paired = fit.filter(({ asGiven }) => asGiven.a.answers.length > 0 && asGiven.b.answers.length > 0);
  if (paired.length === 0)
    throw new NotComparable(`The runs are not comparable: ${whyNothingIsPaired(aligned, shared, fit)}.`);

  const basis = paired.every(({ relation }) => relation === "same") ? "as-scored" : "original";
  const countSets = basis === "original" ? withItemsAsFunctions(setCounter(lineDistance)) : setCounter(lineDistance);
  const sidesOf = (samples: readonly Both<SampleAnswers>[]): Sides => {
    const [ofA, ofB] = [samples.map(({ a }) => a), samples.map(({ b }) => b)];
    return { resultsOfA: resultsOf(ofA, countSets), resultsOfB: resultsOf(ofB, countSets) };
  };
  const resultsOfRule = (rules: Both<Rule>): Sides =>
    sidesOf(
      paired.map(({ asGiven, trace }) => {
        const replaced = { a: answeredBy(rules.a, asGiven.a), b: answeredBy(rules.b, asGiven.b) };
        return basis === "original" ? trace(replaced) : replaced;
      }),
    );
  const mismatches = mismatchesOf(aligned, a.samples.length, b.samples.length);
  const warnings = [
    ...mismatches,
    ...describeLeftOut(leftOut.unbuildable, "not building"),
    ...describeLeftOut(leftOut.unmutated, "staying unmutated"),
    ...differencesInSetup(a.info, b.info),
  ];
  const comparable = mismatches.length === 0;
  const sides = sidesOf(paired.map((sample) => sample[basis === "original" ? "asOriginal" : "asGiven"]));
  return { ...sides, basis, leftOut, comparable, warnings, resultsOfRule };
}

/**
 * Paired differences, B minus A. Throws an `InputError` if the runs have no scored sample in common.
 * The site runs this in the browser, so it must import nothing of Node's. It has no sources there, and so no `flagged`:
 * the heuristic's answers for each run.
 */
export async function compareRuns(
  wholeA: Run,
  wholeB: Run,
  options: CompareOptions = {},
  flagged?: Both<Flagged>,
): Promise<Comparison> {
  const { seed = DEFAULT_SEED, lineDistance } = options;
  const [a, b] = [scoredPart(wholeA, options), scoredPart(wholeB, options)];
  const pairing = await pairRuns(a, b, lineDistance);
  const { resultsOfA, resultsOfB, basis, leftOut, comparable, warnings } = pairing;
  const [figures, sound] = [pairedFigures(pairing, seed), confirmedInBoth(pairing)];
  const runs = { a: await sideOf(a, wholeA), b: await sideOf(b, wholeB) };
  return {
    ...figures,
    errored: runs.a.errored + runs.b.errored,
    unfinished: runs.a.unfinished + runs.b.unfinished,
    version: 1,
    verified: { ...pairedFigures(sound, seed), baselines: confirmedBaselines(pairing, flagged) },
    evidence: { a: evidenceCounts(resultsOfA), b: evidenceCounts(resultsOfB) },
    runs,
    left_out: leftOut,
    basis,
    comparable,
    warnings: [
      ...warnings,
      ...caveatsOf(runs.a, runs.a).map((caveat) => `A: ${caveat}`),
      ...caveatsOf(runs.b, runs.b).map((caveat) => `B: ${caveat}`),
      ...fewClustersWarning(figures.clusters),
    ],
    flipped: flipsBetween(resultsOfA, resultsOfB),
  };
}

function confirmedBaselines({ resultsOfRule }: Pairing, flagged: Both<Flagged> | undefined) {
  const rulesOfB = baselineRules(flagged?.b);
  const entries = [...baselineRules(flagged?.a)].flatMap(([name, rule]) => {
    const other = rulesOfB.get(name);
    if (other === undefined) return [];
    const { resultsOfA, resultsOfB } = confirmedInBoth(resultsOfRule({ a: rule, b: other }));
    const [a, b] = [aggregate(resultsOfA), aggregate(resultsOfB)];
    return [[name, mapMetrics((metric) => ({ a: figureOf(a, metric), b: figureOf(b, metric) }))] as const];
  });
  return Object.fromEntries(entries);
}

function pairedFigures({ resultsOfA, resultsOfB }: Sides, seed: number) {
  const [a, b] = [aggregate(resultsOfA), aggregate(resultsOfB)];
  return {
    samples: resultsOfA.length,
    clusters: a.clusters.length,
    ...mapMetrics((metric) => ({
      ...differenceOf(a, b, metric, seed),
      a: figureOf(a, metric),
      b: figureOf(b, metric),
    })),
  };
}

/** What was left out of the figures was paid for all the same. */
async function sideOf(run: Run, whole: Run): Promise<Comparison["runs"]["a"]> {
  return {
    ...identityOf(run),
    ...coverageOfRun(run),
    ...endingsOf(run.attempts),
    spending: await spendingOfRun(whole),
  };
}

function leftOutOf(shared: readonly AlignedSample[], runs: readonly Run[]): LeftOut {
  const ids = shared.map(({ asGiven }) => asGiven.a.sample.id);
  return {
    unbuildable: ids.filter((id) => runs.some(({ info }) => info.unbuildableSamples?.includes(id))),
    unmutated: ids.filter((id) => runs.some(({ info }) => info.dataset.unmutated?.includes(id))),
  };
}

function describeLeftOut(ids: readonly string[], cause: string): string[] {
  if (ids.length === 0) return [];
  return [`Left out of the comparison for ${cause}: ${counted(ids.length, "sample")}, such as ${ids[0]}.`];
}

/** A mutation may mend a label that was not the header as written, which would move an exact score by itself. */
function withItemsAsFunctions(countSets: SetCounter): SetCounter {
  return (sample, answer) => {
    const sets = countSets(sample, answer);
    return { ...sets, function: sets.item };
  };
}

function whyNothingIsPaired(
  aligned: readonly AlignedSample[],
  shared: readonly AlignedSample[],
  fit: readonly AlignedSample[],
): string {
  if (aligned.length === 0) return "they have no sample in common";
  if (shared.length === 0) return "the samples that share an id differ in their code or labels";
  if (fit.length === 0) return "the samples that they share do not build, or stayed unmutated";
  return "no sample has a scored attempt in both";
}

function mismatchesOf(aligned: readonly AlignedSample[], samplesInA: number, samplesInB: number): string[] {
  const [onlyInA, onlyInB] = [samplesInA - aligned.length, samplesInB - aligned.length];
  const different = aligned.filter(({ relation }) => relation === "different");
  const untraced = aligned.filter(({ relation }) => relation === "untraced");
  return [
    onlyInA + onlyInB > 0 &&
      `Not comparable as a whole: left out are ${counted(onlyInA, "sample")} only in A and ${onlyInB} only in B.`,
    different.length > 0 &&
      `Not comparable, and left out: ${counted(different.length, "sample")} whose code or labels differ between the runs, such as ${different[0]?.asGiven.a.sample.id}.`,
    untraced.length > 0 &&
      `Line figures are not comparable: nothing leads back to the original lines of ${counted(untraced.length, "sample")} (imported, or mutated by another tool), so layout alone can move them.`,
  ].filter((mismatch) => mismatch !== false);
}

function flipsBetween(resultsOfA: readonly SampleResult[], resultsOfB: readonly SampleResult[]): Flip[] {
  const verdictsOfB = resultsOfB.map(verdictOf);
  return resultsOfA
    .map((result, index) => ({
      sample_id: result.sample.id,
      truth: nameOf(result.sample.isVulnerable),
      a: verdictOf(result),
      b: verdictsOfB[index] ?? "invalid",
    }))
    .filter(({ a, b }) => a !== b);
}

function verdictOf({ outcomes }: SampleResult): Verdict {
  const [first, second] = [...groupBy(outcomes, ({ verdict }) => nameOf(verdict))].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  return first === undefined || first[1].length === second?.[1].length ? "split" : first[0];
}

function nameOf(verdict: boolean | null): Verdict {
  if (verdict === null) return "invalid";
  return verdict ? "vulnerable" : "safe";
}
