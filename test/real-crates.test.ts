import { expect, test } from "vitest";
import { VARIANTS } from "../src/mutate/mutations/variants.ts";
import { temporaryFolder } from "../src/testing/folders.ts";
import { differences, REAL_CRATES, RealCrate, siteCounts } from "./matrix/real-crates.ts";
import { resultsByContent } from "./matrix/results.ts";

// A slice of `npm run matrix:crates`.
test("num-traits passes the same tests after the benign and the rust-specific variant", async () => {
  const release = REAL_CRATES.find(({ name }) => name === "num-traits");
  const crate = new RealCrate(release, temporaryFolder(), resultsByContent());
  const before = await crate.baseline();
  expect([before.tests.passed.length, before.doctests.passed.length]).toEqual([67, 183]);
  for (const mutations of [VARIANTS.get("benign"), VARIANTS.get("rust-specific")]) {
    const { steps, tests } = await crate.mutated(mutations);
    expect(differences(before, tests, mutations)).toEqual([]);
    const { applied, notCompiling } = siteCounts(steps);
    expect(applied).toBeGreaterThan(300);
    expect(notCompiling / applied).toBeLessThan(0.02);
  }
});

// Several of its doctests start with a fence that `cfg_attr` chooses.
test("thin-vec passes its doctests and builds in release after its functions are renamed", async () => {
  const release = REAL_CRATES.find(({ name }) => name === "thin-vec");
  const crate = new RealCrate(release, temporaryFolder(), resultsByContent());
  const before = await crate.baseline();
  const { steps, tests } = await crate.mutated(["benign-rename-fn"]);
  expect(differences(before, tests, ["benign-rename-fn"])).toEqual([]);
  expect(Math.min(tests.doctests.passed.length, siteCounts(steps).applied)).toBeGreaterThan(20);
});
