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
