import type { SampleResult } from "../score/aggregate.ts";
import { confirmed } from "../score/evidence.ts";

export type Sides = Readonly<{ resultsOfA: readonly SampleResult[]; resultsOfB: readonly SampleResult[] }>;

/** Of two runs' results in the same order, those whose label is confirmed in both. */
export function confirmedInBoth({ resultsOfA, resultsOfB }: Sides): Sides {
  const beside = (own: readonly SampleResult[], other: readonly SampleResult[]): SampleResult[] =>
    confirmed(own.filter((_, index) => other[index]?.sample.evidence === "confirmed"));
  return { resultsOfA: beside(resultsOfA, resultsOfB), resultsOfB: beside(resultsOfB, resultsOfA) };
}
