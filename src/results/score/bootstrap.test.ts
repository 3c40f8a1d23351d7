import fc from "fast-check";
import { expect, test } from "vitest";
import { CLUSTER_SIZES, SCENARIOS, simulate } from "../../testing/cluster-simulation.ts";
import { ratioDifference, ratioInterval } from "./bootstrap.ts";

const shares = (parts, whole = 4) => parts.map((part) => ({ part, whole }));

test.each(Object.keys(SCENARIOS))(
  "with 25 uneven clusters and %s, intervals cover and equal models seldom differ",
  (name) => {
    const { coverage, falseAlarms } = simulate(CLUSTER_SIZES.uneven, SCENARIOS[name], 500);
    expect(coverage).toBeGreaterThanOrEqual(0.9);
    expect(coverage).toBeLessThanOrEqual(0.98);
    expect(falseAlarms).toBeLessThanOrEqual(0.08);
  },
);

test("the p-value is that of flipping each cluster's sign", () => {
  // Six clusters all lean one way, so 2 of the 64 sign patterns are as extreme.
  const { difference, low, p } = ratioDifference(shares([1, 2, 0, 1, 2, 3]), shares([2, 4, 1, 2, 3, 4]), 42);
  expect(difference).toBeCloseTo(7 / 24);
  expect(p).toBeCloseTo(2 / 64, 1);
  expect(low).toBeGreaterThan(0);
});

test("one changed cluster is no evidence, however many samples it has", () => {
  const same = shares(Array(24).fill(2));
  const { p, low } = ratioDifference([...same, { part: 0, whole: 60 }], [...same, { part: 60, whole: 60 }], 42);
  expect(p).toBeGreaterThan(0.9);
  expect(low).toBe(0);
});

test("five clusters bound nothing", () => {
  expect(ratioInterval(shares([1, 2, 3, 2, 1]), 20, 42)).toEqual({ low: 0, high: 1 });
});

test("no success at all still leaves room for some", () => {
  const { low, high } = ratioInterval(shares(Array(25).fill(0)), 100, 42);
  expect(low).toBe(0);
  expect(high).toBeCloseTo(0.037, 3);
});

test("the seed decides the resamples", () => {
  const clusters = Array.from({ length: 40 }, (_, index) => ({ part: (index * 7) % 11, whole: 11 + index }));
  expect(ratioInterval(clusters, 200, 1)).toEqual(ratioInterval(clusters, 200, 1));
  expect(ratioInterval(clusters, 200, 1)).not.toEqual(ratioInterval(clusters, 200, 2));
});

test("a difference mirrors when the runs swap, and is significant just when its interval leaves out 0", () => {
  const ratio = fc.tuple(fc.nat(6), fc.nat(6)).map(([part, rest]) => ({ part, whole: part + rest }));
  fc.assert(
    fc.property(fc.array(fc.tuple(ratio, ratio), { maxLength: 40, size: "max" }), (pairs) => {
      const [a, b] = [pairs.map(([first]) => first), pairs.map(([, second]) => second)];
      const [forth, back] = [ratioDifference(a, b, 7), ratioDifference(b, a, 7)];
      expect(forth.low).toBeCloseTo(-back.high, 10);
      expect(forth.p).toBe(back.p);
      expect(forth.p <= 0.05).toBe(forth.low > 0 || forth.high < 0);
      const { low, high } = ratioInterval(a, a.length, 7);
      expect(0 <= low && low <= high && high <= 1).toBe(true);
    }),
    { seed: 1, numRuns: 150 },
  );
});
