import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import { madeUpRun, verdictOnly, vulnerableSample } from "../../testing/made-up-runs.ts";
import { formatScores } from "../format/format-score.ts";
import { metricNamed } from "./metrics.ts";
import { answersOf, resultsOf, setCounter } from "./results.ts";
import { scoreRun } from "./score.ts";
import { groupDifference } from "./split.ts";

const numbered = (count, first, fields) =>
  Array.from({ length: count }, (_, at) => vulnerableSample(first + at, fields));
const [old, fresh] = [numbered(10, 0, { year: 2020 }), numbered(10, 10, { year: 2025, published: "2025-07-01" })];
const samples = [...old, ...fresh, vulnerableSample(20, { year: 2025 })];
const remembers = ({ year }) => verdictOnly(year === 2020);

test("a cut-off splits the score, counts the undated, and gives the gap an interval even between 1 and 0", async () => {
  const score = await scoreRun(madeUpRun(samples, remembers), { cutoff: "2025-06" });
  expect(score.breakdowns.cutoff).toMatchObject({
    before: { samples: 10, cvc_accuracy: 1 },
    after: { samples: 10, cvc_accuracy: 0 },
  });
  expect(score.cutoff).toMatchObject({ date: "2025-06-30", undated: 1 });
  // Newcombe's interval for 0 of 10 against 10 of 10.
  expect(score.cutoff.difference.cvc_accuracy).toMatchObject({
    difference: -1,
    low: -1,
    high: expect.closeTo(-0.6075, 3),
  });
  expect(formatScores([score])).toMatch(/CVC accuracy +100\.0 +0\.0 +-100\.0 +\[-100\.0, -60\.8\][\s\S]*more than age/);
  expect(formatScores([score, score])).toMatch(/2025-06-30 +10 +100\.0 +10 +0\.0 +-100\.0/);
});

test("a run's own cut-off is the default, and an empty group has no difference", async () => {
  const run = madeUpRun(samples, remembers, { cutoff: "2030-01-01" });
  expect((await scoreRun(run)).cutoff).toEqual({ date: "2030-01-01", undated: 0, difference: null });
  expect((await scoreRun(run, { cutoff: "2021-01-01" })).breakdowns.cutoff.after.samples).toBe(11);
  expect((await scoreRun(madeUpRun(samples))).breakdowns).not.toHaveProperty("cutoff");
});

test("the interval covers the true gap between groups of uneven, correlated crates", () => {
  const random = seededRandom(1);
  const group = (crates, first, accuracy) => {
    const skills = Array.from({ length: crates }, () => accuracy + (random.next() - 0.5) * 0.4);
    const members = skills.flatMap((skill, crate) =>
      numbered(1 + (crate % 4) * 2, (first + crate) * 10, { crateName: `crate${first + crate}`, skill }),
    );
    return resultsOf(answersOf(madeUpRun(members, ({ skill }) => verdictOnly(random.next() < skill))), setCounter(3));
  };
  const intervals = Array.from({ length: 100 }, () =>
    groupDifference(group(20, 0, 0.75), group(10, 20, 0.5), metricNamed("cvc_accuracy"), 42),
  );
  expect(intervals.filter(({ low, high }) => low <= -0.25 && high >= -0.25).length).toBeGreaterThanOrEqual(92);
  expect(intervals.filter(({ high }) => high < 0).length).toBeGreaterThan(25);
});
