import { join } from "node:path";
import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { datasetFolder, snapshotOf } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { mutateSamples } from "../checkout/mutate-checkout.ts";
import { firstDraft } from "./draft.ts";
import { refusedSites } from "./guard.ts";
import { apply } from "./step.ts";

test("the sites that are left are accepted, and few culprits cost no innocent site", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seededRandom(seed);
    const size = 1 + random.below(60);
    const before = firstDraft(new Map([["lib.rs", ".".repeat(size)]]));
    const sites = Array.from({ length: size }, (_, start) => ({
      edits: [{ file: "lib.rs", span: { start, end: start + 1 }, parts: ["x"] }],
    }));
    // Each cause is one site, or two that only do harm together.
    const causeOf = () => Array.from({ length: 1 + random.below(2) }, () => random.below(size));
    const causes = Array.from({ length: 1 + random.below(seed % 2 ? 3 : 40) }, causeOf);
    const isHarmful = (isApplied) => causes.some((cause) => cause.every(isApplied));
    const guard = async ({ texts }) => (isHarmful((index) => texts.get("lib.rs")[index] === "x") ? "harm" : undefined);

    const refused = await refusedSites([], apply({ before, sites, dependsOnChecks: true }), guard);
    expect(isHarmful((index) => !refused.has(sites[index]))).toBe(false);
    if (causes.length <= 3)
      expect(causes.flat()).toEqual(expect.arrayContaining([...refused.keys()].map((site) => sites.indexOf(site))));
  }
});

test("a sample whose guard no dropping satisfies fails, and stays as it was", async () => {
  const dataset = datasetFolder([{ id: "v1/bug-file" }]);
  const { folder } = await checkout({ dataset, output: join(temporaryFolder(), "out") });
  const before = snapshotOf(join(folder, "samples"));
  const guard = async (samples) => new Map(samples.map((sample) => [sample, "hides the bug: always"]));
  const { failed } = await mutateSamples(
    { checkout: folder, mutations: ["explicit-return"] },
    { retriesFailed: true, guard },
  );
  expect(failed).toEqual([{ sampleId: "v1/bug-file", reason: "mutating it hides the bug: always" }]);
  expect(snapshotOf(join(folder, "samples"))).toEqual(before);
});
