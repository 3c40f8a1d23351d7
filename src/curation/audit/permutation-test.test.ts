import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import { evidenceOf, findAssociations, smallestP } from "./permutation-test.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const observed = (isVulnerable, ...features) => ({ isVulnerable, features });
const noise = (random) => times(150, String).filter(() => random.next() < 0.5);
const found = (crates) => findAssociations(crates.map(evidenceOf), 0.05);

test("a feature that is right in every one of eight crates has the chance of eight like coin tosses", () => {
  const crates = times(8, () => [observed(true, "cue", "shared"), observed(false, "shared")]);
  expect(smallestP(crates.map(evidenceOf))).toBe(2 / 256);
  expect(found(crates)).toEqual([{ feature: "cue", strength: 4, p: expect.closeTo(2 / 256, 2) }]);
});

test("crates that have only one label are compared with each other", () => {
  const crates = times(12, (index) => [index < 6 ? observed(true, "shared") : observed(false, "shared", "cue")]);
  expect(smallestP(crates.map(evidenceOf))).toBeCloseTo(2 / 924, 6);
  expect(found(crates)).toEqual([{ feature: "cue", strength: -3, p: expect.closeTo(2 / 924, 2) }]);
});

test("many copies within three crates are not many witnesses", () => {
  const telling = times(3, () => times(60, (index) => (index % 2 ? observed(true, "cue") : observed(false))));
  expect(found([...telling, ...times(10, () => [observed(true), observed(false)])])).toEqual([]);
});

test("among many random features, an alarm is as rare as promised, and a planted leak is still found", () => {
  const random = seededRandom(1);
  const dataset = (...planted) =>
    times(16, () => [observed(true, ...planted, ...noise(random)), observed(false, ...noise(random))]);
  // Tested one by one, 150 features would raise an alarm in nearly every dataset. One in 20 is expected here.
  expect(times(20, () => found(dataset())).filter((alarms) => alarms.length > 0).length).toBeLessThanOrEqual(3);
  expect(found(dataset("cue"))[0]).toMatchObject({ feature: "cue" });
});
