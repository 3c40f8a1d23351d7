/** Holm's adjusted p-values, in the order given. They bound the chance of any false finding, however the tests depend on each other. */
export function holm(pValues: readonly number[]): number[] {
  const ranked = [...pValues.entries()].sort(([, a], [, b]) => a - b);
  const adjusted = [...pValues];
  let highest = 0;
  for (const [rank, [index, p]] of ranked.entries()) {
    highest = Math.max(highest, Math.min(1, p * (pValues.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}
