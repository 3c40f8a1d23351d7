import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeAtomic } from "../../base/files.ts";
import { evaluate } from "../../evaluate/evaluate.ts";
import { haveSameTask } from "../../evaluate/task/tasks.ts";
import { readRun } from "../../results/store/read-run.ts";
import { cargoToml, datasetFolder, FIRST_BYTE } from "../../testing/datasets.ts";
import { temporaryFolder, writeFiles } from "../../testing/folders.ts";
import { madeUpRun, saveRun } from "../../testing/made-up-runs.ts";
import { verifyDataset } from "../../verify/verify-dataset.ts";
import { checkout } from "../checkout/checkout.ts";
import { readFooter, readRows } from "../parquet/file.ts";
import { COLUMNS, REFERENCE_COLUMNS } from "../parquet/layout.ts";
import { openPack } from "../parquet/open-pack.ts";
import { prepareDataset, samplesDigest } from "../parquet/prepare-dataset.ts";
import { parquetBytes } from "../parquet/writer.ts";

// We ship none of the public dataset's source, so a crate of our own stands in for one that has a record.
vi.mock("./shipped-evidence.ts", async (original) => {
  const real = await original();
  const texts = () =>
    new Map([
      ["Cargo.toml", cargoToml("public-file")],
      ["src/lib.rs", FIRST_BYTE],
    ]);
  const record = { label: "refuted", checker: "asan", detail: "shipped" };
  const shippedEvidence = async (digest, isVulnerable) =>
    digest === real.sourceDigest(texts()) && !isVulnerable ? record : undefined;
  return { ...real, shippedEvidence };
});

const CHECKED = { "src/lib.rs": "pub fn first(bytes: &[u8]) -> u8 {\n    bytes[0]\n}\n" };
const labelsOf = ({ samples }) => samples.map(({ evidence }) => evidence?.label);
const fresh = (name) => join(temporaryFolder(), name);
const pack = (folder) => prepareDataset({ checkout: folder, output: fresh("a.parquet") });

/** The pack as another program would save it, with only `columns`, and with `change` applied to each row. */
async function resaved({ file }, columns, change = (row) => row) {
  const footer = await readFooter(file);
  const rows = (await readRows(footer, footer.metadata.row_groups, columns)).map((values) => ({
    values: change(values),
    bytes: 0,
  }));
  const chunks = [];
  for await (const chunk of parquetBytes(rows, columns, {})) chunks.push(Buffer.from(chunk));
  const bytes = Buffer.concat(chunks);
  bytes.write("elsewhere", bytes.lastIndexOf("rustmizan sha256:"));
  const output = fresh("saved.parquet");
  await writeAtomic(output, bytes);
  return openPack(output);
}

test("what verify finds in a checkout reaches its packs and runs, and stays with the text it was shown on", async () => {
  const dataset = datasetFolder(
    [
      { id: "v1/bug-file" },
      { id: "v1/fix-file", fixed: true, files: CHECKED },
      { id: "v1/unfixed-crate", fixed: true },
    ],
    {
      "triggers/triggers.json": JSON.stringify({ version: 2, triggers: [{ vuln_id: "v1", checker: "ub-checks" }] }),
      "triggers/v1.rs": "fn main() { subject::first(&[]); }",
    },
  );
  const { folder } = await checkout({ dataset, output: fresh("work"), includeFixed: true });
  const [before, digest, out] = [await pack(folder), await samplesDigest(folder, {}), fresh("run")];
  const unknown = await evaluate({ dataset: before.file, out, modelCutoff: "2025-03" });
  expect(labelsOf(unknown)).toEqual([undefined, undefined, undefined]);

  await verifyDataset({ dataset: folder });
  const after = await pack(folder);
  const grown = await evaluate({ dataset: after.file, out });
  expect(labelsOf(grown)).toEqual(["confirmed", "confirmed", "refuted"]);
  expect([grown.attempts, grown.info.cutoff]).toEqual([unknown.attempts, "2025-03-31"]);
  expect(await samplesDigest(folder, {})).toBe(digest);
  for (const { id } of after.samples) expect(await haveSameTask(before, after, id)).toBe(true);

  const copy = await checkout({ dataset: folder, output: fresh("copy"), includeFixed: true });
  expect(labelsOf(await pack(copy.folder))).toEqual(labelsOf(after));

  const edit = (row) => ({
    ...row,
    ...(row.sample_id === "v1/bug-file" && {
      files: row.files.map((file) => ({ ...file, content: `${file.content} ` })),
    }),
    ...(row.sample_id === "v1/unfixed-crate" && { is_vulnerable: true }),
  });
  expect(labelsOf(await resaved(after, COLUMNS, edit))).toEqual([undefined, "confirmed", undefined]);
  writeFiles(folder, { "samples/v1/bug-file/src/lib.rs": `${FIRST_BYTE}\n` });
  expect(labelsOf(await pack(folder))).toEqual([undefined, "confirmed", "refuted"]);
});

test("packs, older files and older runs gain our evidence where the source matches, and dates in any case", async () => {
  const entry = { crate_name: "chttp", year: 2019 };
  const dataset = datasetFolder([
    { id: "vuln-0001/public-file", fixed: true, entry },
    { id: "vuln-0001/mutated-file", fixed: true, files: CHECKED },
  ]);
  const packed = await pack(dataset);
  const older = await resaved(packed, REFERENCE_COLUMNS);
  const asStored = older.samples.map(({ evidence, published, ...sample }) => ({ ...sample, advisoryIds: [] }));
  const run = await saveRun(fresh("run"), madeUpRun(asStored, undefined, { dataset: older.info }), older.file);
  for (const opened of [packed, older, await readRun(run)]) {
    expect(labelsOf(opened)).toEqual(["refuted", undefined]);
    expect(opened.samples.map(({ published }) => published)).toEqual(["2019-09-01", "2019-09-01"]);
  }
  const { samples } = await checkout({ dataset, output: fresh("work"), includeFixed: true, excludeFlagged: true });
  expect(samples.map(({ id }) => id)).toEqual(["vuln-0001/mutated-file"]);
});
