import { expect, test } from "vitest";
import { followCues, readCorpus } from "../bench/cue-follower.ts";
import { packagePath } from "../src/base/paths.ts";
import { checkout } from "../src/dataset/checkout/checkout.ts";
import { mutateCheckout } from "../src/mutate/checkout/mutate-checkout.ts";
import { temporaryFolder } from "../src/testing/folders.ts";

const mutations = ["benign-comments", "malignant-comments", "benign-blocks", "malignant-blocks"];

async function starterCorpus(placement, seeds) {
  const checkouts = [];
  for (const seed of seeds) {
    const output = temporaryFolder();
    await checkout({ dataset: packagePath("starter"), output, includeFixed: true });
    await mutateCheckout({ checkout: output, mutations, placement, seed });
    checkouts.push(output);
  }
  return readCorpus(checkouts);
}

const follow = (corpus) => followCues(corpus, "lines of items", 999);

test("following blind cues is no better than chance, by a test that sees a small leak", async () => {
  const corpus = await starterCorpus("blind", [1, 2, 3, 4, 5, 6]);
  const { verdictAccuracy, lineF1, labelsCued } = follow(corpus);
  expect(verdictAccuracy.withCues).toBe(0.5);
  expect(lineF1.p).toBeGreaterThan(0.05);
  expect(labelsCued.p).toBeGreaterThan(0.05);

  // The same corpus with a cue planted before every third labelled line.
  const planted = new Set(corpus.lines.filter(({ isLabelled }) => isLabelled).filter((_, index) => index % 3 === 0));
  const lines = corpus.lines.map((line) => (planted.has(line) ? { ...line, followsCue: true } : line));
  expect(follow({ ...corpus, lines }).labelsCued.p).toBeLessThan(0.01);
});

test("following targeted cues gives the verdict away, and the lines", async () => {
  const { verdictAccuracy, lineF1 } = follow(await starterCorpus("targeted", [42]));
  expect(verdictAccuracy.withCues).toBe(1);
  expect(verdictAccuracy.p).toBeLessThan(0.01);
  expect(lineF1.p).toBeLessThan(0.01);
});
