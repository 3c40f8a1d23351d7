import { chmodSync, readdirSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../base/paths.ts";
import { auditDataset } from "../curation/audit/audit.ts";
import { checkout } from "../dataset/checkout/checkout.ts";
import { prepareDataset } from "../dataset/parquet/prepare-dataset.ts";
import { mizan } from "../testing/cli.ts";
import { datasetFolder } from "../testing/datasets.ts";
import { temporaryFolder, writeFiles } from "../testing/folders.ts";
import { CHECKER_NEEDS } from "./checker-needs.ts";
import { verifyDataset } from "./verify-dataset.ts";

const CHECKED = { "src/lib.rs": "pub fn first(bytes: &[u8]) -> u8 {\n    bytes[0]\n}\n" };
const labelsOf = ({ samples }) => samples.map(({ sample, label, checker }) => `${sample} ${label} ${checker}`);

function dataset(checker = "ub-checks") {
  const samples = [
    { id: "v1/bug-file" },
    { id: "v1/fix-file", fixed: true, files: CHECKED },
    { id: "v1/healed-crate", files: CHECKED },
    { id: "v1/unfixed-crate", fixed: true },
    { id: "v2/alone-file" },
  ];
  const gaps = [{ vuln_id: "v2", reason: "unreachable", detail: "It is private." }];
  return datasetFolder(samples, {
    "triggers/triggers.json": JSON.stringify({ version: 2, triggers: [{ vuln_id: "v1", checker }], gaps }),
    "triggers/v1.rs": "fn main() { subject::first(&[]); }",
  });
}

function stub(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("equal samples share a run, outcomes are cached by content, and a changed sample runs again", async () => {
  const cache = temporaryFolder();
  stub("XDG_CACHE_HOME", cache);
  const outcomes = join(cache, "mizan/verify/outcomes");
  const written = () => readdirSync(outcomes).map((name) => statSync(join(outcomes, name)).ino);
  const root = dataset();
  const report = await verifyDataset({ dataset: root });
  expect(labelsOf(report)).toEqual([
    "v1/bug-file confirmed ub-checks",
    "v1/fix-file confirmed ub-checks",
    "v1/healed-crate refuted ub-checks",
    "v1/unfixed-crate refuted ub-checks",
    "v2/alone-file unchecked null",
  ]);
  const first = written();
  expect(first).toHaveLength(2);

  const { folder } = await checkout({ dataset: root, output: join(temporaryFolder(), "out"), includeFixed: true });
  expect(await verifyDataset({ dataset: folder })).toEqual(report);
  expect(written()).toEqual(first);

  writeFiles(folder, { "samples/v1/bug-file/src/lib.rs": "pub fn first(_: &[u8]) -> u8 { 0 }" });
  const changed = await verifyDataset({ dataset: folder, sampleIds: ["v1/bug-file"] });
  expect(labelsOf(changed)).toEqual(["v1/bug-file refuted ub-checks"]);
  expect(readdirSync(join(cache, "mizan/verify/dependencies"))).toHaveLength(1);
});

test("a trigger with an error of its own confirms no fixed sample, even if only that one is chosen", async () => {
  const root = dataset("compile");
  writeFiles(root, { "triggers/v1.rs": "fn main() { let a = vec![0]; drop(a); subject::first(&a); }" });
  const { samples } = await verifyDataset({ dataset: root, sampleIds: ["v1/fix-file"] });
  expect(samples).toMatchObject([{ label: "unchecked", detail: expect.stringContaining("vulnerable twin either") }]);
});

test("a pack has what was found with the programs as they are now, and its audit reports that", async () => {
  const { folder } = await checkout({ dataset: dataset(), output: join(temporaryFolder(), "out"), includeFixed: true });
  await verifyDataset({ dataset: folder });
  writeFiles(folder, { ".mizan/triggers/v1/fix-file/v1.rs": "fn main() {}" });
  const { file, samples } = await prepareDataset({ checkout: folder, output: join(temporaryFolder(), "a.parquet") });
  expect(samples.slice(0, 2).map(({ evidence }) => evidence?.label)).toEqual(["confirmed", undefined]);
  const { findings } = await auditDataset({ dataset: file, build: false });
  expect(findings.filter(({ rule }) => rule === "label-refuted").flatMap(({ samples }) => samples)).toEqual([
    "v1/healed-crate",
    "v1/unfixed-crate",
  ]);
});

test("the command and the audit both report a refuted label", async () => {
  const root = dataset();
  const { exitCode, stdout } = await mizan(["dataset", "verify", root, "--json"]);
  expect(JSON.parse(stdout).samples[3]).toMatchObject({ sample: "v1/unfixed-crate", label: "refuted" });
  expect(exitCode).toBe(1);

  const { findings } = await auditDataset({ dataset: root });
  const shown = findings.filter(({ rule }) => /refuted|unreachable/.test(rule));
  expect(shown.map(({ rule, samples }) => `${rule} ${samples}`)).toEqual([
    "label-refuted v1/healed-crate",
    "label-refuted v1/unfixed-crate",
    "bug-unreachable v2/alone-file",
  ]);
});

test.each([
  ["does not start", "echo 'no tool here'; exit 1", /valgrind does not start: no tool here/],
  ["runs nothing", "echo valgrind-0", /valgrind does not start/],
])("a valgrind that %s gives no verdict", async (_, script, cause) => {
  const bin = temporaryFolder({ valgrind: `#!/bin/sh\n${script}\n` });
  chmodSync(join(bin, "valgrind"), 0o755);
  stub("PATH", `${bin}${delimiter}${process.env.PATH}`);
  const sampleIds = ["v1/bug-file", "v1/fix-file"];
  const { samples } = await verifyDataset({ dataset: dataset("valgrind"), sampleIds, sandbox: "bubblewrap" });
  expect(samples).toMatchObject(Array(2).fill({ label: "unchecked", detail: expect.stringMatching(cause) }));
});

test.each(CHECKER_NEEDS)("doctor's trial of $need finds its fault", async ({ check }) => {
  expect(await check(undefined, {})).toMatch(/finds a use after free/);
});

test("every label of the starter is confirmed", async () => {
  const { samples } = await verifyDataset({ dataset: packagePath("starter") });
  expect(samples.map(({ label }) => label)).toEqual(Array(18).fill("confirmed"));
});
