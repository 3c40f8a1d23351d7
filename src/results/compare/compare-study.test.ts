import { expect, test } from "vitest";
import { answerText, madeUpRun, verdictOnly, vulnerableSample } from "../../testing/made-up-runs.ts";
import { compareStudy, effectRows } from "./compare-study.ts";
import { holm } from "./holm.ts";
import { scoreStudy } from "./score-study.ts";

const samples = Array.from({ length: 24 }, (_, index) => vulnerableSample(index + 1));

/** A run that misses the samples at the places that `misses` picks. */
function run(mutations, seed, misses = () => false, name = "one") {
  const variant = mutations.join("+") || "vanilla";
  const respond = (sample) => (misses(samples.indexOf(sample)) ? verdictOnly(false) : answerText(sample));
  const dataset = { variant, mutations, seed, digest: `${variant} ${seed}` };
  return {
    folder: `${name}/${variant}-${seed}`,
    run: madeUpRun(samples, respond, { dataset, subject: { kind: "model", name } }),
  };
}

test("Holm's adjustment gives what R's p.adjust does", () => {
  const adjusted = holm([0.01, 0.04, 0.03, 0.005, 0.9]);
  expect(adjusted.map((p) => Number(p.toFixed(9)))).toEqual([0.04, 0.09, 0.09, 0.025, 0.9]);
});

test("seeds that repeat the same answers add no sample, and narrow nothing", async () => {
  const seeded = [1, 2, 3].map((seed) => run(["a", "b"], seed, (index) => index % 6 === 0));
  const [one, three] = [await compareStudy([run([]), seeded[0]]), await compareStudy([run([]), ...seeded])];
  expect(three.variants).toMatchObject([{ samples: 24, clusters: 24, seeds: [1, 2, 3] }]);
  expect(three.variants[0].figures).toEqual(one.variants[0].figures);
  const { runs, pooled } = await scoreStudy(seeded);
  expect(pooled[0].summary).toMatchObject({ samples: 24, scored: 72, intervals: runs[0].score.intervals });
});

test("a pooled figure is the mean of its seeds", async () => {
  const runs = [run([]), run(["a", "b"], 1, (index) => index < 12), run(["a", "b"], 2)];
  expect((await scoreStudy(runs)).pooled[0].summary.cvc_accuracy).toBe(0.75);
  expect((await compareStudy(runs)).variants[0].figures.cvc_accuracy).toMatchObject({
    a: 1,
    b: 0.75,
    difference: -0.25,
  });
});

test("an ablation finds the one mutation that matters, alone and in its variant, with adjusted p-values", async () => {
  const lists = [["a", "b", "c"], ["a"], ["b"], ["c"], ["b", "c"], ["a", "c"], ["a", "b"]];
  const runs = lists.map((list) => run(list, 1, (index) => list.includes("b") && index < 12));
  const { variants, mutations } = await compareStudy([run([]), ...runs]);
  expect(variants.map(({ a, b }) => [a, b])).toEqual([["vanilla", "a+b+c"]]);
  const rows = effectRows(mutations, "cvc_accuracy");
  expect(rows.map(({ mutation, kind, difference }) => `${mutation} ${kind} ${difference}`).sort()).toEqual([
    "a alone 0",
    "a in-variant 0",
    "b alone -0.5",
    "b in-variant -0.5",
    "c alone 0",
    "c in-variant 0",
  ]);
  for (const { mutation, p, p_holm } of rows) {
    expect(p_holm < 0.05).toBe(mutation === "b");
    if (mutation === "b") expect(p_holm).toBeGreaterThan(p);
  }
});

test("a variant stays in the table of variants when another one adds a mutation to it", async () => {
  const { variants, mutations } = await compareStudy([run([]), run(["a", "b"], 1), run(["a", "b", "mine"], 1)]);
  expect(variants.map(({ b }) => b)).toEqual(["a+b", "a+b+mine"]);
  expect(mutations).toMatchObject([{ mutation: "mine", kind: "in-variant" }]);
});

test("two models are compared on each variant", async () => {
  const { models } = await compareStudy([run([]), run([], undefined, (index) => index < 6, "two")]);
  expect(effectRows(models, "cvc_accuracy")).toMatchObject([
    { subject: "vanilla", name_a: "one", name_b: "two", difference: -0.25 },
  ]);
});
