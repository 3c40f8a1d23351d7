import { join } from "node:path";
import { expect, test } from "vitest";
import { select } from "../evaluate/selection.ts";
import { resolveStudy } from "../study/study.ts";
import { datasetFolder, warningCollector } from "../testing/datasets.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { checkout } from "./checkout/checkout.ts";
import { cutoffDate, sideOfCutoff } from "./cutoff.ts";
import { prepareDataset } from "./parquet/prepare-dataset.ts";

test.each([
  [{ year: 2026, published: "2025-03-31" }, "2025-03-31", "before"],
  [{ year: 2019, published: "2025-04-01" }, "2025-03-31", "after"],
  [{ year: 2024 }, "2025-03-31", "before"],
  [{ year: 2026 }, "2025-03-31", "after"],
  [{ year: 2025 }, "2025-01-01", undefined],
  [{ year: 2025 }, "2025-12-30", undefined],
  [{ year: 2025 }, "2025-12-31", "before"],
  [{ year: 0 }, "2025-03-31", undefined],
])("%j lies, from %s, %s", (sample, cutoff, side) => {
  expect(sideOfCutoff(sample, cutoff)).toBe(side);
});

test("a month stands for its last day, and anything but a date is refused", () => {
  expect(["2024-02", "2025-02", " 2025-03-05 "].map(cutoffDate)).toEqual(["2024-02-29", "2025-02-28", "2025-03-05"]);
  for (const text of ["2025", "2025-02-30", "2025-13", "03/05/2025", ""])
    expect(() => cutoffDate(text)).toThrow("not a cut-off");
});

test("a checkout and an evaluation take the same samples after a cut-off, with our dates for public entries", async () => {
  const dataset = datasetFolder([
    { id: "old/a", entry: { year: 2026, published: "2024-12-24" } },
    { id: "new/b", entry: { year: 2025, published: "2025-06-01" } },
    { id: "vague/c", entry: { year: 2025 } },
    { id: "vuln-0040/d", entry: { year: 2025, crate_name: "mp3-metadata" } },
    { id: "vuln-0011/e", entry: { year: 2025, crate_name: "array-init-cursor", advisory_ids: ["CVE-2025-9999"] } },
  ]);
  const [folder, { warnings, reporter }] = [temporaryFolder(), warningCollector()];
  const options = { cutoff: "2025-01-31", reporter };
  const pack = await prepareDataset({ checkout: dataset, output: join(folder, "all.parquet") });
  for (const { samples } of [
    await checkout({ dataset, output: join(folder, "work"), ...options }),
    select(pack, options),
  ]) {
    expect(samples.map(({ id }) => id)).toEqual(["new/b", "vuln-0040/d"]);
    expect(warnings.shift()).toMatch(/Leaving out 2 of 5 samples, such as vague\/c/);
  }
  expect(pack.samples[3]).toMatchObject({
    published: "2025-04-28",
    advisoryIds: expect.arrayContaining(["RUSTSEC-2025-0027"]),
  });
});

test("a pair of ours is known to repeat a public bug, though its entry does not say so", async () => {
  const entry = { crate_name: "smallvec", year: 2021, advisory_ids: ["RUSTSEC-2021-0003"], label_origin: "draft" };
  const checkout = datasetFolder([
    { id: "same/a", entry },
    { id: "other/b", entry: { ...entry, advisory_ids: ["RUSTSEC-2018-0003"] } },
  ]);
  const { samples } = await prepareDataset({ checkout, output: join(temporaryFolder(), "all.parquet") });
  expect(samples.map(({ alsoPublicAs }) => alsoPublicAs)).toEqual(["vuln-0006", undefined]);
});

test("in a study, a model's cut-off filters nothing, and the filter is no model's cut-off", async () => {
  const text =
    'cutoff = 2024-01-31\n[[models]]\nmodel = "openai/a"\ncutoff = 2025-03-31\n[[models]]\nmodel = "openai/b"\n';
  const study = join(temporaryFolder({ "study.toml": text }), "study.toml");
  const cutoffsOf = async (flags) => {
    const { source, models } = await resolveStudy({ study, ...flags });
    expect(models.map(({ options }) => options.cutoff)).toEqual([undefined, undefined]);
    return [source.cutoff, ...models.map(({ setup }) => setup.modelCutoff)];
  };
  expect(await cutoffsOf({})).toEqual(["2024-01-31", "2025-03-31", undefined]);
  expect(await cutoffsOf({ cutoff: "2026-01-01" })).toEqual(["2026-01-01", "2025-03-31", undefined]);
});
