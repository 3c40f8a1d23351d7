import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import { packagePath } from "../../base/paths.ts";
import { datasetFolder, snapshotOf } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { checkout } from "../checkout/checkout.ts";
import { readMizanJson, samplesOf } from "../mizan-json.ts";
import { openPack } from "../parquet/open-pack.ts";
import { prepareDataset } from "../parquet/prepare-dataset.ts";
import { openSources } from "../parquet/sample-source.ts";
import { openTriggers } from "./read-triggers.ts";
import { sampleTriggersFolder } from "./sample-triggers.ts";
import { EVIDENCE_FOLDER, RECORDS_FILE, shippedEvidence, shippedTriggers, sourceDigest } from "./shipped-evidence.ts";

const SAMPLES = [{ id: "v1/a-file" }, { id: "v1/a-crate" }, { id: "v1/b-file", fixed: true }, { id: "v2/c-file" }];
const PROGRAM = "fn main() {\n    subject::first(&[]);\n}\n";

function datasetWith(json, files = {}) {
  const text = typeof json === "string" ? json : JSON.stringify({ version: 2, ...json });
  const programs = { "triggers/v1.rs": PROGRAM, "triggers/other.rs": "fn main() {}" };
  return datasetFolder(SAMPLES, { "triggers/triggers.json": text, ...programs, ...files });
}

async function triggersOf(root) {
  const triggers = await openTriggers(root);
  const samples = samplesOf(await readMizanJson(root));
  return Object.fromEntries(await Promise.all(samples.map(async (one) => [one.id, await triggers.of(one, [])])));
}

const FULL = {
  origin: "model-written",
  triggers: [
    { vuln_id: "v1", levels: ["file"], checker: "asan", features: ["x"], flags: ["--cfg=y"], error_code: "E0597" },
    { vuln_id: "v1", samples: ["v1/a-crate"], file: "other.rs", checker: "valgrind", report: "Invalid read" },
  ],
  refutations: [{ vuln_id: "v1", file: "other.rs", checker: "ub-checks" }],
  gaps: [{ vuln_id: "v2", reason: "unreachable", detail: "It is private." }],
};

test("a program goes only to the samples that it is meant for", async () => {
  const found = await triggersOf(datasetWith(FULL));
  const brief = (id) => found[id].programs.map(({ file, role, checker }) => `${role} ${file} ${checker}`);
  expect(brief("v1/a-file")).toEqual(["trigger v1.rs asan"]);
  expect(brief("v1/a-crate")).toEqual(["trigger other.rs valgrind"]);
  expect(brief("v1/b-file")).toEqual(["trigger v1.rs asan", "refutation other.rs ub-checks"]);
  expect(found["v2/c-file"]).toEqual({ programs: [], gaps: [{ reason: "unreachable", detail: "It is private." }] });
});

test("the starter's version 1 is read", async () => {
  const found = await triggersOf(packagePath("starter"));
  expect(Object.values(found).map(({ programs }) => programs.length)).toEqual(Array(18).fill(1));
  expect(found["vuln-0002/sample-00002-function"].programs).toMatchObject([
    { checker: "valgrind", report: "Invalid free", flags: expect.arrayContaining(["-Cdebug-assertions=on"]) },
  ]);
  expect(found["vuln-0003/sample-10003-function"].programs).toMatchObject([{ checker: "compile", errorCode: "E0505" }]);
});

test("a BOM and CRLF change nothing", async () => {
  const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const dataset = datasetWith(saved(JSON.stringify({ version: 2, ...FULL }, null, 2)), {
    "triggers/v1.rs": saved(PROGRAM),
  });
  expect(await triggersOf(dataset)).toEqual(await triggersOf(datasetWith(FULL)));
});

test.each([
  ["a later version", { version: 3 }, /format 3.*Update/],
  ["a misspelt field", { triggers: [{ vuln_id: "v1", checker: "asan", level: "file" }] }, /"level"/],
  ["an unknown checker", { triggers: [{ vuln_id: "v1", checker: "miri" }] }, /triggers\.0\.checker/],
  ["a flag that is not listed", { triggers: [{ vuln_id: "v1", checker: "asan", flags: ["-Zub-checks=no"] }] }, /--cfg/],
  ["no sample", { refutations: [{ file: "other.rs", checker: "asan" }] }, /"vuln_id" or "samples"/],
  ["a missing program", { triggers: [{ vuln_id: "v2", checker: "asan" }] }, /v2\.rs is missing/],
  ["a path that leaves", { triggers: [{ vuln_id: "v1", file: "../a.rs", checker: "asan" }] }, /triggers\.0\.file/],
  ["an id that leaves", { triggers: [{ vuln_id: "../a", samples: ["v1/a-file"], checker: "asan" }] }, /"file"/],
])("%s is refused with the file's name", async (_, json, cause) => {
  const error = await triggersOf(datasetWith(json)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(cause);
  expect(error.message).toContain("triggers.json");
});

test("a program that is a link out of the dataset is refused", async () => {
  const dataset = datasetWith({ triggers: [{ vuln_id: "v2", checker: "asan" }] });
  symlinkSync(join(temporaryFolder({ "a.rs": "" }), "a.rs"), join(dataset, "triggers/v2.rs"));
  await expect(triggersOf(dataset)).rejects.toThrow(/leaves the dataset/);
});

test("a checkout carries each sample's own copy, outside the samples, and passes it on", async () => {
  const out = async (dataset) =>
    (await checkout({ dataset, output: join(temporaryFolder(), "out"), includeFixed: true })).folder;
  const dataset = datasetWith(FULL);
  const folder = await out(dataset);
  expect(await triggersOf(folder)).toEqual(await triggersOf(dataset));
  expect(snapshotOf(join(folder, "samples"))).toEqual(snapshotOf(join(dataset, "samples")));

  writeFileSync(join(folder, sampleTriggersFolder("v1/a-file"), "v1.rs"), "renamed");
  const found = await triggersOf(await out(folder));
  expect([found["v1/a-file"].programs[0].text, found["v1/b-file"].programs[0].text]).toEqual(["renamed", PROGRAM]);
});

test("the digest is the same from a folder, a pack and texts, and changes with the code alone", async () => {
  const dataset = datasetFolder([{ id: "v1/a-file", files: { "logo.png": Buffer.from([0, 255]) } }]);
  const { files } = await (await openSources(dataset)).read("v1/a-file");
  const { file } = await prepareDataset({ checkout: dataset, output: join(temporaryFolder(), "a.parquet") });
  const digest = sourceDigest(files);
  expect(sourceDigest((await (await openPack(file)).readSource("v1/a-file")).files)).toBe(digest);

  const code = files.filter(({ path }) => path !== "logo.png").reverse();
  const texts = (change) => new Map(code.map(({ path, content }) => [path, change(`${content}`)]));
  expect(sourceDigest(texts((text) => text.replaceAll("\n", "\r\n")))).toBe(digest);
  expect(sourceDigest(texts((text) => text.replace("(0)", "(1)")))).not.toBe(digest);
  expect(sourceDigest(texts((text) => text.replace("2021", "2018")))).not.toBe(digest);
});

test("every shipped result has the programs or the reason that it rests on", async () => {
  const { samples } = JSON.parse(readFileSync(join(EVIDENCE_FOLDER, RECORDS_FILE), "utf8"));
  expect(new Set(samples.map(({ digest }) => digest)).size).toBe(173);
  for (const { digest, sample, is_vulnerability, label, detail } of samples) {
    const { programs, gaps } = await shippedTriggers(digest, is_vulnerability);
    if (label !== "unchecked") expect(programs.map(({ file }) => file)).toContain(detail.split(" ")[0]);
    else if (is_vulnerability) expect(gaps, sample).not.toEqual([]);
    expect(programs.filter(({ origin }) => origin !== "model-written")).toEqual([]);
    // Under another label the same source is another claim.
    expect(await shippedEvidence(digest, !is_vulnerability)).toBeUndefined();
  }
});
