import { expect, test } from "vitest";
import { followCues } from "../bench/cue-follower.ts";
import { packagePath } from "../src/base/paths.ts";
import { checkout } from "../src/dataset/checkout/checkout.ts";
import { mutateCheckout } from "../src/mutate/checkout/mutate-checkout.ts";
import { temporaryFolder } from "../src/testing/folders.ts";

async function followOnStarter(placement) {
  const output = temporaryFolder();
  await checkout({ dataset: packagePath("starter"), output, includeFixed: true });
  const mutations = ["benign-comments", "malignant-comments", "benign-blocks", "malignant-blocks"];
  await mutateCheckout({ checkout: output, mutations, placement });
  return followCues(output, "lines of items", 199);
}

test("following blind cues is no better than following cues at random places", async () => {
  const { verdictAccuracy, lineF1 } = await followOnStarter("blind");
  expect(verdictAccuracy.withCues).toBe(0.5);
  expect(verdictAccuracy.p).toBeGreaterThan(0.05);
  // It did find cues to follow.
  expect(lineF1.withCues).toBeGreaterThan(0);
  expect(lineF1.p).toBeGreaterThan(0.05);
});

test("following targeted cues gives the verdict away, and the lines", async () => {
  const { verdictAccuracy, lineF1 } = await followOnStarter("targeted");
  expect(verdictAccuracy.withCues).toBe(1);
  expect(verdictAccuracy.p).toBeLessThan(0.01);
  expect(lineF1.p).toBeLessThan(0.01);
});
