import { createHash } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { datasetFolder } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { COLUMNS, schemaOf } from "./layout.ts";
import { openPack } from "./open-pack.ts";
import { prepareDataset, samplesDigest } from "./prepare-dataset.ts";

const fixture = (name) => packagePath("testdata/parquet/resaved", `${name}.parquet`);
const TRUE_INFO = {
  benchmarkName: "test",
  datasetVersion: "1",
  rustVersion: "stable",
  tag: "",
  variant: "benign",
  mutations: ["benign-comments"],
  seed: 7,
  placement: "targeted",
  unmutated: ["v1/b-file"],
};

test.each(["pyarrow", "pandas-arrow", "pandas-dicts", "polars", "duckdb", "duckdb-v2", "datasets"])(
  "a pack that %s has filtered, reordered and saved keeps its variant, labels and files",
  async (program) => {
    const [original, saved] = [await openPack(fixture("original")), await openPack(fixture(program))];
    expect(saved.info).toEqual({ ...TRUE_INFO, digest: expect.any(String) });
    expect(saved.samples).toEqual(original.samples.slice(0, 3).reverse());
    for (const { id } of saved.samples) {
      expect(await saved.readSource(id)).toEqual(await original.readSource(id));
      expect(await saved.readProvenance(id)).toEqual(await original.readProvenance(id));
    }
  },
);

test("a pack of 0.1.0 keeps its variant and digest, and is unknown once its metadata is dropped", async () => {
  const digest = createHash("sha256")
    .update(readFileSync(fixture("version-0.1.0")))
    .digest("hex");
  expect((await openPack(fixture("version-0.1.0"))).info).toEqual({ ...TRUE_INFO, digest });
  expect((await openPack(fixture("version-0.1.0-polars"))).info.variant).toBe("unknown");
});

test("a job folder of 0.1.0 still knows its samples", async () => {
  expect(await samplesDigest(datasetFolder([{ id: "v/a" }]), {})).toBe(
    "d2c37a47713856662f67fb32c90c3969d213a2efb7454fe5c95d5bb6ac1e36cb",
  );
});

test("rows of two variants are unknown, whatever the metadata says, and keep the mark of targeted cues", async () => {
  const output = join(temporaryFolder(), "vanilla.parquet");
  await prepareDataset({ checkout: datasetFolder([{ id: "v9/a" }]), output });
  const rowsOf = (path) => parquetReadObjects({ file: new Uint8Array(readFileSync(path)).buffer, utf8: false });
  const rows = [...(await rowsOf(output)), ...(await rowsOf(fixture("original")))];
  const joined = parquetWriteBuffer({
    schema: schemaOf(COLUMNS),
    columnData: COLUMNS.map((name) => ({ name, data: rows.map((row) => row[name] ?? null) })),
    kvMetadata: [
      { key: "tag", value: "vanilla" },
      { key: "mutations_metadata", value: "{}" },
    ],
  });
  const { info } = await openPack(join(temporaryFolder({ "a.parquet": Buffer.from(joined) }), "a.parquet"));
  expect(info).toMatchObject({ variant: "unknown", placement: "targeted", mutations: ["benign-comments"] });
});

test("a pack that the user has saved again is not replaced, though it has our metadata", async () => {
  const output = join(temporaryFolder(), "a.parquet");
  copyFileSync(fixture("pyarrow"), output);
  await expect(prepareDataset({ checkout: datasetFolder([{ id: "v/a" }]), output })).rejects.toThrow(/not written by/);
});
