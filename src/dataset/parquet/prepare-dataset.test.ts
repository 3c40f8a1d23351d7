import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { silentReporter } from "../../base/reporter.ts";
import { cargoToml, datasetFolder, FIRST_BYTE, warningCollector } from "../../testing/datasets.ts";
import { temporaryFolder, writeFiles } from "../../testing/folders.ts";
import { checkout } from "../checkout/checkout.ts";
import { provenancePath, readProvenance, writeProvenance } from "../checkout/provenance.ts";
import { readMizanJson, samplesOf } from "../mizan-json.ts";
import { prepareDataset } from "./prepare-dataset.ts";
import { openSources } from "./sample-source.ts";

const ONE = [{ id: "v1/a-file" }];
const PROVENANCE = {
  originalLabels: { isVulnerable: true, cweTypes: ["CWE-125"], functions: {}, lines: { "src/lib.rs": [1] } },
  lineOrigins: { "src/lib.rs": [[], [1, 2]] },
  originalNames: { fn_1: "first" },
  cues: { "benign-rename-fn": ["fn_1"] },
};
const pack = (folder, options) =>
  prepareDataset({ checkout: folder, output: join(temporaryFolder(), "a.parquet"), ...options });

test("a crate with ignored files and a path dependency builds from the parquet alone", async () => {
  const files = {
    ".gitignore": "Cargo.lock\ntable.bin\n",
    "Cargo.toml": cargoToml("a", '[dependencies]\nhelper.path = "../../deps/helper"'),
    "src/lib.rs":
      'pub use helper::X;\nconst _: () = assert!(include_bytes!("table.bin")[1] == 255);\ninclude!("../../../deps/data/n.rs");',
    "src/table.bin": Buffer.from([0, 255, 254]),
  };
  const dataset = datasetFolder(
    [{ id: "v1/a-file", files, labels: { deps: ["helper", "data", "unused"] } }, { id: "v2/other" }],
    {
      "samples/v1/README.md": "CVE-2020-0001",
      "samples/deps/helper/Cargo.toml": cargoToml("helper"),
      "samples/deps/helper/src/lib.rs": "pub struct X;",
      "samples/deps/data/n.rs": "pub const N: u8 = 1;",
      "samples/deps/unused/Cargo.toml": cargoToml("unused"),
    },
  );
  const { folder } = await checkout({ dataset, output: join(temporaryFolder(), "out") });
  const { crateFolder, files: own, support } = await (await pack(folder)).readSource("v1/a-file");

  expect(support.map(({ path }) => path.replace("samples/deps/", ""))).toEqual([
    "Cargo.toml",
    "data/n.rs",
    "helper/Cargo.toml",
    "helper/src/lib.rs",
  ]);
  const entries = [
    ...own.map(({ path, content }) => [`${crateFolder}/${path}`, content]),
    ...support.map(({ path, content }) => [path, content]),
  ];
  execFileSync("cargo", ["check", "--offline", "--quiet"], { cwd: temporaryFolder(Object.fromEntries(entries)) });
});

test("labels, facts, bytes and provenance come back as they went in, across row groups", async () => {
  const odd = {
    "src/bom.rs": "\ufeff// é😀\r\n",
    "src/latin.rs": Buffer.from([0xe9]),
    "src/empty.rs": "",
    "run.sh": "",
  };
  const entry = { year: null, advisory_ids: ["CVE-2020-0001"], label_origin: "draft", cwe_unknown: true };
  const large = (letter) => ({ "data.bin": Buffer.alloc(1_500_000, letter) });
  const root = datasetFolder([
    { id: "v1/a-file", entry, files: odd, labels: { vulnerable_lines: { "src/lib.rs": [2, 1], "src/bom.rs": [] } } },
    { id: "v1/b-file", fixed: true, files: large("b") },
    { id: "v2/c-crate", files: large("c") },
  ]);
  chmodSync(join(root, "samples/v1/a-file/run.sh"), 0o755);
  await writeProvenance(root, "v2/c-crate", PROVENANCE);
  const [packed, sources] = [await pack(root), await openSources(root)];

  expect(packed.samples).toEqual(samplesOf(await readMizanJson(root)));
  const comparable = ({ files, support }) =>
    [...files, ...support].map((file) => ({ ...file, content: file.content.toString("hex") }));
  for (const id of ["v2/c-crate", "v1/a-file", "v1/b-file"]) {
    expect(comparable(await packed.readSource(id))).toEqual(comparable(await sources.read(id)));
  }
  expect((await packed.readSource("v1/a-file")).files.filter(({ executable }) => executable)).toMatchObject([
    { path: "run.sh" },
  ]);
  expect([await packed.readProvenance("v1/a-file"), await packed.readProvenance("v2/c-crate")]).toEqual([
    undefined,
    PROVENANCE,
  ]);
});

test("the reference's columns come first, and its `files` are the manifest and the Rust files", async () => {
  const { file } = await pack(datasetFolder([{ id: "v1/a-file", files: { "README.md": "" } }]));
  const [row] = await parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer });
  expect(Object.entries(row).slice(0, 10)).toEqual(
    Object.entries({
      sample_id: "v1/a-file",
      vuln_id: "v1",
      crate_name: "v1",
      granularity: "file",
      year: 2020n,
      is_vulnerable: true,
      cwe_type: ["CWE-125"],
      vulnerable_functions: { "src/lib.rs": ["pub fn first(bytes: &[u8]) -> u8"] },
      vulnerable_lines: { "src/lib.rs": [2n] },
      files: [
        { path: "Cargo.toml", content: cargoToml("a-file") },
        { path: "src/lib.rs", content: FIRST_BYTE },
      ],
    }),
  );
});

test("the digest follows sources and labels, and not the place or the time", async () => {
  const digest = async (sample) => {
    const root = datasetFolder([{ ...ONE[0], ...sample }]);
    if (sample.isOld) utimesSync(join(root, "samples/v1/a-file/src/lib.rs"), 1, 1);
    return (await pack(root)).info.digest;
  };
  const original = await digest({});
  expect(await digest({ isOld: true })).toBe(original);
  expect(await digest({ files: { "src/lib.rs": `${FIRST_BYTE} ` } })).not.toBe(original);
  expect(await digest({ labels: { cwe_type: ["CWE-416"] } })).not.toBe(original);
});

test.each([
  [undefined, undefined, { variant: "vanilla", mutations: [] }],
  [
    { mutations_applied: ["a"], variant: "benign", seed: 7, placement: "blind" },
    undefined,
    { variant: "benign", seed: 7, placement: "blind" },
  ],
  [{ mutations_applied: ["remove-comments"] }, "mine", { variant: "mine", tag: "mine", placement: undefined }],
  [{ mutations_applied: ["benign-comments"] }, undefined, { variant: "benign-comments", placement: "targeted" }],
])("the log %j and the tag %s describe the pack", async (log, tag, info) => {
  const root = datasetFolder(ONE, log && { "mizan_mutations.json": JSON.stringify(log) });
  expect((await pack(root, { tag })).info).toMatchObject({ benchmarkName: "test", ...info });
});

test("samples that mutate skipped are warned of", async () => {
  const { warnings, reporter } = warningCollector();
  const log = { mutations_applied: ["a"], skipped: { a: ["v1/a-file", "v9/not-chosen"] } };
  const { info } = await pack(datasetFolder(ONE, { "mizan_mutations.json": JSON.stringify(log) }), { reporter });
  expect(info.unmutated).toEqual(["v1/a-file"]);
  expect(warnings).toEqual(["1 of 1 samples lack some of the mutations, such as v1/a-file."]);
});

test("a selection from a mutated checkout is still known to be mutated", async () => {
  const dataset = datasetFolder(ONE, { "mizan_mutations.json": '{"mutations_applied": ["remove-comments"]}' });
  await writeProvenance(dataset, "v1/a-file", PROVENANCE);
  const packed = await pack((await checkout({ dataset, output: join(temporaryFolder(), "out") })).folder);
  expect([packed.info.mutations, await packed.readProvenance("v1/a-file")]).toEqual([["remove-comments"], PROVENANCE]);
});

test("a checkout whose mutate was interrupted, or starts meanwhile, is not packed", async () => {
  const [root, folder] = [datasetFolder(ONE), temporaryFolder()];
  const reporter = { ...silentReporter, progress: () => writeFiles(root, { ".mizan/unfinished": "" }) };
  await expect(pack(root, { reporter, output: join(folder, "a.parquet") })).rejects.toThrow(/still running/);
  expect(readdirSync(folder)).toEqual([]);
  await expect(pack(root)).rejects.toThrow(/interrupted/);
});

test("only a parquet of ours is replaced", async () => {
  const root = datasetFolder(ONE);
  const { file } = await pack(root);
  expect((await pack(root, { output: file, tag: "second" })).info.tag).toBe("second");
  const manifest = readFileSync(join(root, "mizan.json"));
  await expect(pack(root, { output: join(root, "mizan.json") })).rejects.toThrow(/not written by prepare-dataset/);
  expect(readFileSync(join(root, "mizan.json"))).toEqual(manifest);
  await expect(pack(root, { output: join(root, "samples/v1/a-file/x.parquet") })).rejects.toThrow(/among the samples/);
});

test("provenance of a newer format is refused", async () => {
  const root = temporaryFolder();
  writeFiles("/", { [provenancePath(root, "v/a")]: '{"version": 2}' });
  await expect(readProvenance(root, "v/a")).rejects.toThrow(/has format 2.*Update rustmizan/);
});
