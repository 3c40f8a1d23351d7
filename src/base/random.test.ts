import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "./random.ts";

test("a fork depends on its keys, not on what was drawn before", () => {
  const used = seededRandom(1);
  used.next();
  expect(used.fork("a", 2).next()).toBe(seededRandom(1).fork("a", 2).next());
  expect(used.fork("a", 2).next()).not.toBe(used.fork("a2").next());
});

test("a shuffle keeps every item", () => {
  const keepsItems = fc.property(fc.integer(), fc.array(fc.integer()), (seed, items) => {
    expect(seededRandom(seed).shuffle(items).toSorted()).toEqual(items.toSorted());
  });
  fc.assert(keepsItems, { seed: 1 });
});

test("every order of three items is about as likely", () => {
  const random = seededRandom(7);
  const counts = new Map();
  for (let draw = 0; draw < 6000; draw++) {
    const order = random.shuffle([1, 2, 3]).join("");
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  expect([...counts.values()].map((count) => Math.abs(count - 1000) < 100)).toEqual(Array(6).fill(true));
});
