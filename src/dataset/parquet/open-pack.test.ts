import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import { packagePath } from "../../base/paths.ts";
import { datasetFolder } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { COLUMNS, schemaOf } from "./layout.ts";
import { openPack } from "./open-pack.ts";
import { prepareDataset } from "./prepare-dataset.ts";

const fixture = (name) => packagePath("testdata/parquet", `${name}.parquet`);
const fileOf = (content) => join(temporaryFolder({ "a.parquet": content }), "a.parquet");
const ROW = { sample_id: "v/a", vuln_id: "v", is_vulnerable: true, files: [{ path: "src/lib.rs", content: "" }] };

async function readAll(file) {
  const pack = await openPack(file);
  const sources = [];
  for (const { id } of pack.samples) sources.push(await pack.readSource(id), await pack.readProvenance(id));
  return { samples: pack.samples, sources, info: { ...pack.info, digest: "" } };
}

/** A parquet as a stranger might write it. `tamper` may change what the footer will say. */
function forged(rows, tamper = () => {}) {
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({ writer, schema: schemaOf(COLUMNS) });
  parquet.write({ columnData: COLUMNS.map((name) => ({ name, data: rows.map((row) => row[name] ?? null) })) });
  tamper(parquet);
  parquet.finish();
  return writer.getBytes();
}

function withFooter(...parts) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(Buffer.concat(parts).length);
  return Buffer.concat([Buffer.from("PAR1"), ...parts, length, Buffer.from("PAR1")]);
}

const ours = () => prepareDataset({ checkout: datasetFolder([{ id: "v/a" }]), output: fileOf(""), tag: "tag" });

test.each(["snappy", "gzip", "zstd", "uncompressed", "delta"])(
  "pyarrow's %s form of the reference's columns loads",
  async (form) => {
    const pack = await openPack(fixture(form));
    expect(pack.info).toMatchObject({ benchmarkName: "test", variant: "vanilla" });
    expect(pack.samples.map(({ year, labels }) => [year, labels])).toEqual([
      [
        2020,
        {
          isVulnerable: true,
          cweTypes: ["CWE-125"],
          functions: { "src/lib.rs": ["fn f()"] },
          lines: { "src/lib.rs": [1] },
        },
      ],
      [2021, { isVulnerable: false, cweTypes: [], functions: {}, lines: {} }],
      [
        2022,
        {
          isVulnerable: true,
          cweTypes: ["CWE-125"],
          functions: { "src/lib.rs": ["fn f()"] },
          lines: { "src/lib.rs": [3] },
        },
      ],
    ]);
    const { crateFolder, files, support } = await pack.readSource("v2/s-2-file");
    expect([crateFolder, support]).toEqual(["samples/v2/s-2-file", []]);
    expect(files.map(({ path, content }) => `${path}: ${content}`)).toEqual([
      "Cargo.toml: [package]",
      "src/lib.rs: fn f() {} // é2",
    ]);
    expect(await pack.readProvenance("v2/s-2-file")).toBeUndefined();
  },
);

const filesAt = (...paths) => paths.map((path) => ({ path, content: new Uint8Array(1) }));
const claim = (fields) => (parquet) => Object.assign(parquet.row_groups[0].columns[0].meta_data, fields);
test.each([
  ["empty", "", /is not a parquet file/],
  ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1", /git lfs pull/],
  ["cut off", readFileSync(fixture("snappy")).subarray(0, -100), /is cut off/],
  ["only its first bytes", "PAR1", /is cut off/],
  ["packed with brotli", readFileSync(fixture("brotli")), /BROTLI\. We read snappy, zstd and gzip/],
  [
    "describing five million row groups",
    withFooter(Buffer.from([0x49, 0xfc, 0xc0, 0x96, 0xb1, 0x02]), Buffer.alloc(5e6 + 1)),
    /more than 4 MiB of descriptions/,
  ],
  ["without rows", forged([]), /holds no sample/],
  [
    "of a newer format",
    forged([ROW], (parquet) => Object.assign(parquet, { kvMetadata: [{ key: "mizan_format", value: "2" }] })),
    /format 2/,
  ],
  ["without a verdict", forged([{ ...ROW, is_vulnerable: null }]), /row 1 has the wrong shape\. is_vulnerable/],
  ["listing a sample twice", forged([ROW, ROW]), /"v\/a" is listed twice/],
  ["naming a sample above the root", forged([{ ...ROW, sample_id: "../a" }]), /leaves its folder/],
  [
    "naming a file above the crate",
    forged([{ ...ROW, files: [{ path: "..\\x.rs", content: "" }] }]),
    /leaves its folder/,
  ],
  ["naming an absolute support file", forged([{ ...ROW, support_files: filesAt("/etc/x") }]), /leaves its folder/],
  [
    "putting a support file over the crate's",
    forged([{ ...ROW, support_files: filesAt("samples/v/a/src/lib.rs") }]),
    /listed twice/,
  ],
  ["putting a file below a file", forged([{ ...ROW, other_files: filesAt("src/lib.rs/x") }]), /lies inside/],
  ["claiming a terabyte", forged([ROW], claim({ total_uncompressed_size: 2n ** 40n })), /the limits are 384 MiB/],
  ["claiming a billion values", forged([ROW], claim({ num_values: 10n ** 9n })), /the limits are/],
  ["claiming less than a page unpacks to", forged([ROW], claim({ total_uncompressed_size: 1n })), /claims more than/],
  ["claiming a column past its end", forged([ROW], claim({ data_page_offset: 10n ** 9n })), /beyond the end/],
  [
    "claiming a billion rows",
    forged([ROW], (parquet) => {
      for (const part of [parquet, parquet.row_groups[0]]) part.num_rows = 10n ** 9n;
    }),
    /the limit is 20000/,
  ],
])("a file that is %s is refused", async (_, content, message) => {
  const error = await readAll(fileOf(content)).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/a\.parquet/);
  expect(error.message).toMatch(message);
});

test("a run of two billion levels in a tiny page is refused before it is decoded", async () => {
  const bytes = readFileSync(fixture("uncompressed"));
  const { meta_data } = parquetMetadata(bytes).row_groups[0].columns[0];
  // The page's levels are 2 bytes long: a run of three 1s. They become a longer field that holds one huge run.
  const levels = bytes.indexOf(Buffer.from([2, 0, 0, 0, 6, 1]), Number(meta_data.data_page_offset));
  bytes.set([6, 0, 0, 0, 0xfe, 0xff, 0xff, 0xff, 0x07, 1], levels);
  await expect(readAll(fileOf(bytes))).rejects.toThrow(/a page claims more than the file holds/);
});

test("a file that is replaced while it is open is not read as a mixture", async () => {
  const pack = await ours();
  await prepareDataset({ checkout: datasetFolder([{ id: "v/b" }]), output: pack.file });
  await expect(pack.readSource("v/a")).rejects.toThrow(/has changed since it was opened/);
});

function damage(original, mostEdits) {
  const edit = fc.tuple(fc.noBias(fc.nat(original.length - 1)), fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0xff)));
  return fc.array(edit, { minLength: 1, maxLength: mostEdits }).map((edits) => {
    const bytes = Buffer.from(original);
    for (const [offset, value] of edits) bytes[offset] = value;
    return bytes;
  });
}

test("a damaged file of ours is refused, or reads exactly as before", async () => {
  const { file } = await ours();
  const before = await readAll(file);
  const property = fc.asyncProperty(damage(readFileSync(file), 1), async (bytes) => {
    writeFileSync(file, bytes);
    const after = await readAll(file).catch((error) => error);
    if (!(after instanceof InputError)) expect(after).toEqual(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test.each(["uncompressed", "zstd", "delta"])(
  "a damaged %s file of another writer is read or refused, and never crashes",
  async (form) => {
    const file = fileOf("");
    const property = fc.asyncProperty(damage(readFileSync(fixture(form)), 3), async (bytes) => {
      writeFileSync(file, bytes);
      await readAll(file).catch((error) => expect(error).toBeInstanceOf(InputError));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  },
);
