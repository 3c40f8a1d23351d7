import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import { datasetFiles, datasetFolder } from "../testing/datasets.ts";
import { temporaryFolder, writeFiles } from "../testing/folders.ts";
import { readMizanJson, samplesOf, withLabels, writeMizanJson } from "./mizan-json.ts";
import { cleanRelativePath } from "./relative-path.ts";

const CLEAN = datasetFiles([{ id: "v1/a-file", entry: { crate_name: "café" } }])["mizan.json"];
const read = (content) => readMizanJson(temporaryFolder({ "mizan.json": content }));
const withSample = (labels, entry) => datasetFiles([{ id: "v1/a-file", labels, entry }])["mizan.json"];

test.each([
  ["a BOM", `\ufeff${CLEAN}`],
  ["CRLF and blank lines", `\r\n${CLEAN.replaceAll("\n", "\r\n\r\n")}`],
  ["UTF-16 LE", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["UTF-16 BE", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["Windows separators", CLEAN.replaceAll("/", "\\\\")],
  ["dots and trailing slashes", CLEAN.replaceAll("src/", "./src/").replace("a-file", "a-file/")],
  ["a CWE in lower case", CLEAN.replace("CWE-125", "cwe-125")],
  ["a CWE as a number", CLEAN.replace('"CWE-125"', "125")],
  ["a year in quotes", CLEAN.replace("2020", '"2020"')],
])("a manifest with %s reads as the clean one", async (_, content) => {
  expect(content).not.toEqual(CLEAN);
  expect(await read(content)).toEqual(await read(CLEAN));
});

test("two spellings of one file keep the labels of both", async () => {
  const [sample] = samplesOf(await read(withSample({ vulnerable_lines: { "src/lib.rs": [2], "src\\lib.rs": [3] } })));
  expect(sample.labels.lines).toEqual({ "src/lib.rs": [2, 3] });
});

test("a sample takes its facts from its entry", async () => {
  const entry = {
    source_link: "https://rustsec.org/advisories/rustsec-2025-0019.html",
    advisory_ids: ["cve-2025-12345", "GHSA-ABCD-2345-wxyz", "RUSTSEC-2025-0019"],
    label_origin: "draft",
    cwe_unknown: true,
  };
  expect(samplesOf(await read(withSample({}, entry)))).toMatchObject([
    {
      id: "v1/a-file",
      level: "file",
      advisoryIds: ["RUSTSEC-2025-0019", "CVE-2025-12345", "GHSA-abcd-2345-wxyz"],
      labelOrigin: "draft",
      cweUnknown: true,
    },
  ]);
});

test("unknown fields survive a change of labels", async () => {
  const original = { ...JSON.parse(withSample({ note: [1] }, { reviewer: { name: "x" } })), licence: "CC-BY-4.0" };
  original.general_information.homepage = null;
  const root = temporaryFolder({ "mizan.json": JSON.stringify(original) });
  const manifest = await readMizanJson(root);
  const labels = { ...samplesOf(manifest)[0].labels, lines: { "src/lib.rs": [7] } };
  await writeMizanJson(root, withLabels(manifest, new Map([["v1/a-file", labels]])));
  original.vulnerabilities[0].code_samples[0].vulnerable_lines = labels.lines;
  expect(JSON.parse(readFileSync(join(root, "mizan.json"), "utf8"))).toEqual(original);
});

test.each([
  ["cut off", CLEAN.slice(0, 90), /mizan\.json is not valid JSON/],
  ["a verdict in quotes", withSample({ is_vulnerability: "false" }), /code_samples\.0\.is_vulnerability/],
  ["line 0", withSample({ vulnerable_lines: { "src/lib.rs": [0] } }), /lines count from 1/],
  ["a sample above the dataset", withSample({ path_to_crate: "v1/../../x" }), /"v1\/..\/..\/x" leaves its folder/],
  ["an absolute sample", withSample({ path_to_crate: "C:\\x" }), /leaves its folder/],
  ["a dependency above the dataset", withSample({ deps: ["..\\.."] }), /deps\.0/],
  [
    "a label outside its crate",
    withSample({ vulnerable_lines: { "../b/lib.rs": [1] } }),
    /vulnerable_lines.*leaves its folder/,
  ],
  [
    "a sample listed twice",
    datasetFiles([{ id: "v/a" }, { id: "w/b", labels: { path_to_crate: "v\\a" } }])["mizan.json"],
    /listed twice/,
  ],
  [
    "a sample inside another",
    datasetFiles([{ id: "v/a" }, { id: "v/a/b" }])["mizan.json"],
    /"v\/a\/b" lies inside "v\/a"/,
  ],
  [
    "an id listed twice",
    datasetFiles([{ id: "v/a" }, { id: "w/b", entry: { id: "v" } }])["mizan.json"],
    /"v" is listed twice/,
  ],
  ["deep nesting", CLEAN.replace("{", `{"x":${"[".repeat(50_000)}${"]".repeat(50_000)},`), /nested more than 64/],
  ["too many samples", withSample({}).replace('"code_samples": [', `$&${"0,".repeat(20_000)}`), /20001 samples/],
])("a manifest that is %s is refused", async (_, content, message) => {
  const error = await read(content).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test("a sample that is a link out of the dataset is refused", async () => {
  const root = datasetFolder([{ id: "v1/a-file" }]);
  rmSync(join(root, "samples/v1"), { recursive: true });
  symlinkSync(temporaryFolder({ "a-file/secret": "" }), join(root, "samples/v1"));
  await expect(readMizanJson(root)).rejects.toThrow(/samples\/v1\/a-file leaves the dataset/);
});

test("a clean path never leaves its root, and stays as it is when cleaned again", () => {
  const piece = fc.constantFrom("..", ".", "/", "\\", "a", "C:", " ", "é", "\0");
  const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
    const clean = cleanRelativePath(pieces.join(""));
    return clean === undefined || (isInside("/root", resolve("/root", clean)) && cleanRelativePath(clean) === clean);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a manifest with any value in any place is read or refused, and never crashes", async () => {
  const root = temporaryFolder();
  const places = [...CLEAN.matchAll(/"[^"]*"|\d+|true|\[\]/g)];
  const property = fc.asyncProperty(fc.constantFrom(...places), fc.json({ maxDepth: 2 }), async (place, json) => {
    writeFiles(root, { "mizan.json": CLEAN.slice(0, place.index) + json + CLEAN.slice(place.index + place[0].length) });
    return readMizanJson(root).then(
      (manifest) => samplesOf(manifest).every(({ id }) => cleanRelativePath(id) === id),
      (error) => error instanceof InputError,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
