import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Clock } from "./clock.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

test("an outage that two conversations wait out is given back once", () => {
  const expire = vi.fn();
  const clock = new Clock(1000, expire);
  vi.advanceTimersByTime(400);
  const now = performance.now();
  clock.excuse(now - 100, now + 5000);
  clock.excuse(now, now + 6000);
  vi.advanceTimersByTime(6000 + 699);
  expect(expire).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(expire).toHaveBeenCalledOnce();
  expect(clock.stop()).toBe(1000);
});

test("the limit does not fall during a pause, however long", async () => {
  const expire = vi.fn();
  const clock = new Clock(1000, expire);
  vi.advanceTimersByTime(400);
  void clock.pauseFor(new Promise((resolve) => setTimeout(resolve, 60_000)));
  await vi.advanceTimersByTimeAsync(60_000 + 599);
  expect(expire).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(expire).toHaveBeenCalledOnce();
});
