import { setMaxListeners } from "node:events";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { seededRandom } from "../../../base/random.ts";
import { deliver } from "./deliver.ts";
import { Gate } from "./gate.ts";

// These tests wait for minutes and hours, so they run on a simulated clock. `outages.test.ts` has real servers.
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
vi.mock("node:timers/promises", () => ({ setTimeout: (ms) => wait(ms) }));
beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

const [MINUTE, HOUR] = [60_000, 3_600_000];
const UNAVAILABLE = { kind: "transient", status: 503, description: "HTTP 503" };
const BROKEN = { kind: "transient", status: 500, description: "HTTP 500" };
const SLOW_DOWN = { kind: "rate-limit", description: "HTTP 429" };
const REFUSED = { kind: "refusal", description: "cyber_policy" };

/** Each lane sends its requests in turn. `failureFor` is the server; a reply takes a second. */
async function simulate(failureFor, { lanes = 8, turns = 10, waitLimitMs = 24 * HOUR } = {}) {
  const gate = new Gate("the model");
  const [sent, notices, { signal }] = [[], [], new AbortController()];
  setMaxListeners(0, signal);
  let underWay = 0;
  async function send(request) {
    const failure = await failureFor({ ...request, underWay: ++underWay });
    sent.push({ ...request, at: Date.now(), failure });
    await wait(failure ? 20 : 1000);
    underWay--;
    return failure ? { failure } : { reply: "reply" };
  }
  async function lane(_, lane) {
    for (let turn = 0; turn < turns; turn++) {
      const { kind, stopReason, stopsRun } = await deliver(gate, {
        ...{ signal, waitLimitMs, isFirst: turn === 0, notify: (text) => notices.push(text), onRetry() {} },
        send: () => send({ lane, turn }),
        probe: async () => (await send({ isProbe: true })).failure,
      });
      if (kind !== "replied") return stopReason ?? (stopsRun ? "stopped" : "errored");
    }
    return "finished";
  }
  let endings;
  void Promise.all(Array.from({ length: lanes }, (...args) => lane(...args).catch(({ message }) => message))).then(
    (all) => {
      endings = all;
    },
  );
  while (endings === undefined) await vi.advanceTimersToNextTimerAsync();
  return { endings, sent, notices, failed: sent.filter(({ failure }) => failure) };
}

const during = (from, until, failure) => () => (Date.now() >= from && Date.now() < until ? failure : undefined);
const allFinished = (lanes = 8) => Array(lanes).fill("finished");

test.each([
  ["503", UNAVAILABLE, 3000],
  ["503 from the start", UNAVAILABLE, 0],
  ["500", BROKEN, 3000],
  ["refused connections", { kind: "unreachable", description: "ECONNREFUSED" }, 3000],
  ["a proxy's 404", { kind: "not-found", description: "HTTP 404" }, 3000],
  ["unknown finish reasons", { kind: "unusable", description: "network_error" }, 3000],
  ["a suspension", REFUSED, 3000],
  ["a 400 that we do not know", { kind: "rejected", description: "On hold" }, 3000],
  ["a deactivated account", { kind: "suspended", description: "account_deactivated" }, 3000],
])(
  "an outage of two minutes, or two hours, loses no attempt, and the server is left alone: %s",
  async (_, failure, from) => {
    for (const lengthMs of [2 * MINUTE, 2 * HOUR]) {
      vi.setSystemTime(0);
      const { endings, failed, notices } = await simulate(during(from, from + lengthMs, failure));
      expect(endings).toEqual(allFinished());
      expect(failed.length).toBeLessThan(30 + lengthMs / 7500);
      expect(Date.now() - from - lengthMs).toBeLessThan(40_000);
      expect(notices[0]).toMatch(new RegExp(`^Waiting for the model until it answers.*${failure.description}`));
      expect(notices.at(-1)).toBe("the model answers again.");
    }
  },
);

test("a quota is waited out, and the user is told until when", async () => {
  const quota = () => during(3000, 2 * HOUR, { kind: "quota", description: "", retryAfterMs: 2 * HOUR - Date.now() })();
  const { endings, failed, notices } = await simulate(quota);
  expect(endings).toEqual(allFinished());
  expect(failed.length).toBeLessThanOrEqual(8);
  expect(notices[0]).toMatch(/until 1970-01-01 02:00:0\d UTC/);
});

test("an outage that outlasts the limit turns everyone away, and a quota that would does so at once", async () => {
  const outage = await simulate(during(3000, Infinity, UNAVAILABLE), { waitLimitMs: HOUR });
  expect(outage.endings).toEqual(Array(8).fill(expect.stringContaining("has not answered since 1970-01-01 00:00:03")));
  expect(Math.abs(Date.now() - HOUR)).toBeLessThan(30_000);

  vi.setSystemTime(0);
  const quota = await simulate(() => ({ ...SLOW_DOWN, retryAfterMs: 2 * HOUR }), { waitLimitMs: HOUR });
  expect(quota.endings).toEqual(Array(8).fill(expect.stringContaining("takes no request until 1970-01-01 02:00")));
  expect(Date.now()).toBeLessThan(1000);
});

test("64 lanes slow down to what the server takes", async () => {
  const { endings, failed } = await simulate(({ underWay }) => (underWay > 6 ? SLOW_DOWN : undefined), { lanes: 64 });
  expect(endings).toEqual(allFinished(64));
  expect(failed.length).toBeLessThan(640 / 4);
  // At six requests a second they would need 107 s.
  expect(Date.now()).toBeLessThan(2 * 107_000);
});

test("a request that hangs after a slow-down does not hold the others up", async () => {
  let requests = 0;
  const server = () => (++requests === 4 ? wait(15 * MINUTE).then(() => BROKEN) : requests < 4 ? SLOW_DOWN : undefined);
  const { sent } = await simulate(server, { lanes: 3 });
  expect(sent.filter(({ at, failure }) => at < MINUTE && !failure)).toHaveLength(20);
});

test.each([1, 8])("a request that alone keeps failing is given up, and holds nobody up (%d lanes)", async (lanes) => {
  const { endings } = await simulate(({ lane, turn }) => (lane === 0 && turn === 2 ? BROKEN : undefined), { lanes });
  expect(endings).toEqual(["errored", ...allFinished(lanes - 1)]);
  expect(Date.now()).toBeLessThan(2 * MINUTE);
});

test.each(["rejected", "bad-setup"])(
  "one request that is %s while others are answered stops nothing else",
  async (kind) => {
    const { endings } = await simulate(({ lane, turn }) =>
      lane === 0 && turn === 2 ? { kind, description: "" } : undefined,
    );
    expect(endings).toEqual(["errored", ...allFinished(7)]);
  },
);

test("an option that fails all but the first requests stops the run, though probes are answered", async () => {
  const { endings } = await simulate(({ turn }) => (turn > 0 ? { kind: "bad-setup", description: "" } : undefined));
  expect(endings).toEqual(Array(8).fill("stopped"));
});

test("a key that is revoked within a run stops it", async () => {
  const { endings } = await simulate(during(3000, Infinity, { kind: "bad-setup", description: "" }), { lanes: 1 });
  expect(endings).toEqual(["stopped"]);
  expect(Date.now()).toBeLessThan(10_000);
});

test("a server that is too busy for all but small requests is waited for", async () => {
  const { endings } = await simulate(({ isProbe }) => (isProbe ? undefined : during(3000, 5 * MINUTE, UNAVAILABLE)()));
  expect(endings).toEqual(allFinished());
});

test("a refusal of one attempt stands, and costs one probe", async () => {
  const { endings, sent } = await simulate(({ lane, turn }) => (lane === 0 && turn === 2 ? REFUSED : undefined));
  expect(endings).toEqual(["refusal", ...allFinished(7)]);
  expect(sent.filter(({ isProbe }) => isProbe)).toHaveLength(1);
});

test.each([
  ["unreachable", 2 * MINUTE],
  ["unusable", 2 * MINUTE],
  ["not-found", 100],
  ["refusal", 100],
  ["suspended", 100],
  ["rejected", 100],
])("an endpoint that has never answered stops the run: %s", async (kind, withinMs) => {
  expect((await simulate(() => ({ kind, description: "" }), { lanes: 1 })).endings).toEqual(["stopped"]);
  expect(Date.now()).toBeLessThan(withinMs);
});

test("whatever troubles come and go, every request is answered exactly once", async () => {
  const failure = fc.constantFrom(UNAVAILABLE, BROKEN, SLOW_DOWN, REFUSED, { ...SLOW_DOWN, retryAfterMs: 5000 });
  const trouble = fc.record({
    from: fc.integer({ min: 5000, max: MINUTE }),
    ms: fc.integer({ min: 200, max: 3 * MINUTE }),
    failure,
  });
  const property = fc.asyncProperty(fc.array(trouble, { maxLength: 4 }), fc.nat(), async (troubles, seed) => {
    vi.setSystemTime(0);
    const random = seededRandom(seed);
    const troubleNow = () => troubles.find(({ from, ms }) => Date.now() >= from && Date.now() < from + ms)?.failure;
    // A refusal in the last instant of a suspension cannot be told from a real one.
    const isEnding = () => troubles.some(({ from, ms }) => from + ms > Date.now() && from + ms - Date.now() <= 20);
    const server = () => (isEnding() ? BROKEN : (troubleNow() ?? (random.below(4) === 0 ? BROKEN : undefined)));
    const { endings, sent } = await simulate(server, { turns: 20 });
    expect(endings).toEqual(allFinished());
    expect(sent.filter(({ isProbe, failure }) => !isProbe && !failure)).toHaveLength(160);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a run that starts while another is between two tries obeys the pause", async () => {
  const gate = new Gate("the model");
  const caller = { signal: new AbortController().signal, waitLimitMs: HOUR, notify() {} };
  (await gate.enter(caller)).failed({ ...SLOW_DOWN, retryAfterMs: MINUTE }, true);
  gate.forgetTroubleIfIdle();
  const enteredAt = gate.enter(caller).then(() => Date.now());
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(await enteredAt).toBeGreaterThanOrEqual(MINUTE);
});
