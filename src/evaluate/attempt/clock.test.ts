import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Clock } from "./clock.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test("an outage that two conversations wait out is given back once", async () => {
  const expire = vi.fn();
  const clock = new Clock(1000, expire);
  vi.advanceTimersByTime(400);
  void clock.pauseFor(() => wait(50_000));
  void clock.pauseFor(() => wait(60_000));
  await vi.advanceTimersByTimeAsync(60_000 + 599);
  expect(expire).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(expire).toHaveBeenCalledOnce();
  expect(clock.stop()).toBe(1000);
});

test("replies that were awaited side by side are charged once, and the wait before them not at all", async () => {
  const clock = new Clock(10_000, vi.fn());
  const reply = (waitMs, replyMs) =>
    clock.pauseFor(async () => {
      await wait(waitMs);
      const sentAt = performance.now();
      await wait(replyMs);
      clock.charge(sentAt);
    });
  void Promise.all([reply(5000, 1000), reply(5500, 100), reply(5900, 300), reply(9000, 50)]);
  await vi.advanceTimersByTimeAsync(9050);
  expect(clock.stop()).toBe(1200 + 50);
});

test("a reply that comes after the time is up ends the attempt", async () => {
  const expire = vi.fn();
  const clock = new Clock(1000, expire);
  const sentAt = performance.now();
  void clock.pauseFor(() => wait(1500).then(() => clock.charge(sentAt)));
  await vi.advanceTimersByTimeAsync(999);
  expect(clock.wouldExpire(sentAt)).toBe(false);
  await vi.advanceTimersByTimeAsync(500);
  expect([clock.wouldExpire(sentAt), expire.mock.calls]).toEqual([true, []]);
  await vi.advanceTimersByTimeAsync(1);
  expect(expire).toHaveBeenCalledOnce();
});
