import { groupBy, sumOf } from "../../base/collections.ts";
import type { SampleResult } from "./aggregate.ts";
import { tallyPairs } from "./tally.ts";

/** How many samples have each state of their label, and how the verdicts fell on the refuted ones. */
export interface EvidenceCounts {
  readonly confirmed: number;
  readonly refuted: number;
  readonly unchecked: number;
  /** Of the unchecked ones, those on whose text `verify` never ran. */
  readonly never_verified: number;
  /** Attempts whose verdict is not the label's. An invalid answer gives no verdict. */
  readonly wrong_verdicts: number;
  readonly wrong_on_refuted: number;
}

/** Of one run, before any pooling: the samples whose label is confirmed. A pair counts only if both its twins are. */
export function confirmed<T extends SampleResult>(results: readonly T[]): T[] {
  const kept = results.filter(({ sample }) => sample.evidence === "confirmed");
  const pairOf = ({ sample }: T): string => JSON.stringify([sample.vulnId, sample.level]);
  const fixed = groupBy(
    kept.filter(({ sample }) => !sample.isVulnerable),
    pairOf,
  );
  return kept.map((result) => {
    if (!result.sample.isVulnerable) return result;
    const ofTwins = fixed.get(pairOf(result))?.flatMap(({ outcomes }) => outcomes) ?? [];
    const outcomes = result.outcomes.map(({ epoch, verdict, tally }) => {
      const twinVerdicts = ofTwins.filter((twin) => twin.epoch === epoch).map((twin) => twin.verdict);
      return { epoch, verdict, tally: { ...tally, ...tallyPairs(verdict, twinVerdicts) } };
    });
    return { ...result, outcomes };
  });
}

export function wrongOnRefuted(results: readonly SampleResult[]): number {
  return wrongVerdicts(results.filter(({ sample }) => sample.evidence === "refuted"));
}

export function evidenceCounts(results: readonly SampleResult[]): EvidenceCounts {
  const count = (label: string): number =>
    results.filter(({ sample }) => (sample.evidence ?? "unchecked") === label).length;
  return {
    confirmed: count("confirmed"),
    refuted: count("refuted"),
    unchecked: count("unchecked"),
    never_verified: results.filter(({ sample }) => sample.evidence === undefined).length,
    wrong_verdicts: wrongVerdicts(results),
    wrong_on_refuted: wrongOnRefuted(results),
  };
}

function wrongVerdicts(results: readonly SampleResult[]): number {
  return sumOf(
    results,
    ({ sample, outcomes }) => outcomes.filter(({ verdict }) => verdict === !sample.isVulnerable).length,
  );
}
