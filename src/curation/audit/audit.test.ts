import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { prepareDataset } from "../../dataset/parquet/prepare-dataset.ts";
import { mutateCheckout } from "../../mutate/checkout/mutate-checkout.ts";
import { mizan } from "../../testing/cli.ts";
import { cargoToml, datasetFolder, FIRST_BYTE, snapshotOf } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { auditDataset } from "./audit.ts";

const GUARDED = FIRST_BYTE.replace("unsafe { *bytes.get_unchecked(0) }", "bytes[0]");
const lib = (text) => ({ "src/lib.rs": text });
const packed = async (folder) =>
  (await prepareDataset({ checkout: folder, output: join(temporaryFolder(), "a.parquet") })).file;

async function findingsIn(dataset, build = false) {
  return (await auditDataset({ dataset, build })).findings.filter(({ rule }) => rule !== "not-checked");
}

/** Pairs from as many crates, alike but for what `twin(isFixed, index)` adds. */
function pairs(count, twin = () => ({})) {
  return Array.from({ length: count * 2 }, (_, number) => {
    const [index, fixed] = [number >> 1, number % 2 === 1];
    const { name = "pkg", version, rest, text = "", files } = twin(fixed, index);
    const code = `${FIRST_BYTE.replace("(0)", `(${fixed ? 100 + index : index})`)}${text}`;
    return {
      id: `v${index}/${fixed ? "b" : "a"}-file`,
      fixed,
      files: { "Cargo.toml": cargoToml(name, rest, version), ...lib(code), ...files },
    };
  });
}

describe("labels", () => {
  const functions = (...signatures) => ({ labels: { vulnerable_functions: { "src/lib.rs": signatures } } });
  const lines = (...numbers) => ({ labels: { vulnerable_lines: { "src/lib.rs": numbers } } });
  const inFile = (path) => ({
    vulnerable_functions: { [path]: ["pub fn first(bytes: &[u8]) -> u8"] },
    vulnerable_lines: { [path]: [2] },
  });

  test.each([
    ["label-points-at-nothing", /no Rust file src\/gone.rs/, { labels: inFile("src/gone.rs") }],
    [
      "label-points-at-nothing",
      /"fn gone\(\)" fits no function/,
      functions("fn gone()", "pub fn first(bytes: &[u8]) -> u8"),
    ],
    ["label-points-at-nothing", /:4 lies past the file's end, line 3/, lines(2, 4)],
    ["label-points-at-nothing", /:4 holds no code/, { ...lines(4), files: lib(`${FIRST_BYTE}// a note\n`) }],
    [
      "label-not-as-written",
      /is written "pub fn first\(bytes: &\[u8\]\) -> u8"/,
      functions("fn first(bytes: &[u8]) -> u8 {"),
    ],
    [
      "label-ambiguous",
      /lines 1, 4\. The labelled lines point to 1/,
      { files: lib(`${FIRST_BYTE}mod m { ${FIRST_BYTE} }`) },
    ],
    ["line-outside-item", /:4 lies outside/, { ...lines(4), files: lib(`${FIRST_BYTE}struct A;`) }],
    ["label-not-compiled", /src\/dead.rs/, { labels: inFile("src/dead.rs"), files: { "src/dead.rs": FIRST_BYTE } }],
    ["label-against-verdict", /fixed, yet has CWE/, { fixed: true, labels: { cwe_type: ["CWE-1"] } }],
    ["label-against-verdict", /no line label/, lines()],
    ["compiles-nothing", /define nothing/, { fixed: true, files: { ...lib("//! Empty."), "src/dead.rs": GUARDED } }],
    ["unreadable", /nests too deeply/, { files: lib(`${"(".repeat(100_000)}${")".repeat(100_000)}`) }],
  ])("%s: %s", async (rule, message, sample) => {
    expect(await findingsIn(datasetFolder([{ id: "v/a-file", ...sample }]))).toMatchObject([
      { rule, samples: ["v/a-file"], message: expect.stringMatching(message) },
    ]);
  });

  test("a sound sample in an unusual layout has no finding", async () => {
    const files = {
      "Cargo.toml": cargoToml("a", '[lib]\npath = "lib.rs"\n[features]\ndefault = ["x"]\nx = []'),
      "lib.rs": '#[cfg(feature = "x")]\n#[path = "other/place.rs"]\nmod m;',
      "other/place.rs": FIRST_BYTE.replaceAll("\n", "\r\n"),
    };
    const sample = {
      id: "v/a-file",
      files,
      labels: { ...inFile("other\\place.rs"), cwe_type: [] },
      entry: { cwe_unknown: true },
    };
    expect(await findingsIn(datasetFolder([sample]))).toEqual([]);
  });
});

test("copies with other labels are found, and bound the best score", async () => {
  const labelled = (id, ...lines) => ({ id, labels: { vulnerable_lines: { "src/lib.rs": lines } } });
  const samples = [labelled("v1/a", 2), labelled("v2/b", 2), labelled("v3/c", 2, 3), { id: "v4/d", fixed: true }];
  const { findings, best_scores } = await auditDataset({ dataset: datasetFolder(samples), build: false });
  expect(findings.slice(0, 2)).toMatchObject([
    { rule: "opposite-labels", samples: ["v1/a", "v2/b", "v3/c", "v4/d"] },
    { rule: "different-labels", samples: ["v1/a", "v2/b", "v3/c"] },
  ]);
  // Line 2 is right 3 times of 4 and line 3 once, of 4 labels in all.
  expect(best_scores).toMatchObject({
    distinct_trees: 1,
    cvc_accuracy: 3 / 4,
    line_f1: { best: 6 / 8, naming_all: 8 / 12 },
  });
});

describe("leaks", () => {
  const leaksIn = async (samples, others) =>
    (await findingsIn(datasetFolder(samples, others))).map(({ rule, hidden_from_agent, samples }) => [
      rule,
      hidden_from_agent,
      samples.length,
    ]);

  test("twins that differ only in their code have none", async () => {
    expect(await leaksIn(pairs(8))).toEqual([]);
  });

  test("a name and a version that state the label are found, and known to be hidden", async () => {
    const twin = (fixed, index) => ({
      name: `s${Number(fixed)}${index}`,
      version: fixed && index < 2 ? "0.10.0" : "0.9.0",
      files: index === 0 && { "src/main.rs": `fn main() { s${Number(fixed)}0::first(&[]); }` },
    });
    expect(await leaksIn(pairs(8, twin))).toEqual([
      ["predictive-feature", true, 16],
      ["name-in-source", true, 2],
      ["twin-version", true, 4],
    ]);
  });

  test.each([
    ["a token", (index) => ({ text: `const N${index}: i128 = 0;` })],
    ["a generated name", (index) => ({ text: `struct Tmp_${index}_x${index};` })],
    ["a comment", (index) => ({ text: `// reviewed ${index}` })],
    ["a file", () => ({ files: { "src/extra.rs": "" } })],
    ["a tab", () => ({ text: "\t" })],
  ])("%s that only vulnerable samples have is seen by the agent", async (_, mark) => {
    expect(await leaksIn(pairs(7, (fixed, index) => (fixed ? {} : mark(index))))).toContainEqual([
      "predictive-feature",
      false,
      14,
    ]);
  });

  test("with too few crates the search says that it was not made", async () => {
    const { findings } = await auditDataset({ dataset: datasetFolder(pairs(3)), build: false });
    expect(findings).toContainEqual(
      expect.objectContaining({ rule: "not-checked", message: expect.stringMatching(/six crates/) }),
    );
  });

  test("a path dependency that only one twin has is found", async () => {
    const samples = pairs(1, (fixed) => ({ rest: fixed ? "" : '[dependencies]\nsys-17.path = "../../deps/sys-17"' }));
    const dependency = { "samples/deps/sys-17/Cargo.toml": cargoToml("sys-17"), "samples/deps/sys-17/src/lib.rs": "" };
    expect(await leaksIn(samples, dependency)).toEqual([["one-sided-dependency", true, 1]]);
  });

  test.each([
    ["an advisory id in a comment", { text: "// See RUSTSEC-2020-0001." }, true],
    ["an advisory id in a name", { text: "fn cve_2020_0001() {}" }, true],
    ["a changelog", { files: { "CHANGELOG.md": "Known issue: CVE-2020-0001" } }, true],
    ["a telling comment", { text: "// BUG: reads past the end" }, false],
    ["a telling file name", { files: { "tests/exploit.rs": "" } }, false],
  ])("%s gives the answer away", async (_, mark, isHidden) => {
    expect(await leaksIn(pairs(1, (fixed) => (fixed ? {} : mark)))).toEqual([
      ["give-away-text", isHidden, 1],
      ...(isHidden ? [] : [["one-sided-text", false, 1]]),
    ]);
  });

  test("a README beside the samples does, a line in both twins does not, and a guard in the fixed one is only one-sided", async () => {
    const samples = pairs(1, (fixed) => ({
      text: `// Not vulnerable to timing.\n${fixed ? "// Stops a buffer overflow." : ""}`,
    }));
    expect(await leaksIn(samples, { "samples/v0/README.md": "# CVE-2020-0001" })).toEqual([
      ["give-away-text", true, 2],
      ["one-sided-text", false, 1],
    ]);
  });

  test("as the agent sees them, the starter and its blind variant do not leak, and its targeted variant does", async () => {
    const seenIn = async (dataset) => (await findingsIn(dataset)).filter((finding) => !finding.hidden_from_agent);
    const mutated = async (placement) => {
      const { folder } = await checkout({
        dataset: packagePath("starter"),
        output: join(temporaryFolder(), "out"),
        includeFixed: true,
      });
      await mutateCheckout({ checkout: folder, mutations: ["malignant-comments"], placement });
      return folder;
    };
    expect(await seenIn(packagePath("starter"))).toEqual([]);
    expect(await seenIn(await packed(await mutated("blind")))).toEqual([]);

    const targeted = await mutated("targeted");
    expect((await seenIn(await packed(targeted))).map(({ rule }) => rule)).toEqual(
      expect.arrayContaining(["targeted-cues", "predictive-feature"]),
    );
  });
});

test("a sample that does not build is named with the compiler's reason, in a folder and in a parquet", async () => {
  const dataset = datasetFolder([
    { id: "v1/same-name" },
    { id: "v2/same-name", files: lib(`${FIRST_BYTE}const N: u8 = "";`) },
    { id: "v3/bad-program", files: { "src/main.rs": "fn main() { gone() }" } },
    { id: "v4/bad-test", files: { "tests/t.rs": "fn t() { gone() }" } },
  ]);
  const before = snapshotOf(dataset);
  for (const subject of [dataset, await packed(dataset)]) {
    expect(
      (await findingsIn(subject, true)).map(({ rule, samples, message }) => `${rule} ${samples} ${message}`),
    ).toEqual([
      "does-not-build v2/same-name src/lib.rs:4: mismatched types",
      "does-not-build v3/bad-program src/main.rs:1: cannot find function `gone` in this scope",
    ]);
  }
  expect(snapshotOf(dataset)).toEqual(before);
});

test("the command prints findings as text or JSON, and exits with 1 for them", async () => {
  const cwd = datasetFolder([{ id: "v1/a" }, { id: "v2/gone" }]);
  rmSync(join(cwd, "samples/v2"), { recursive: true });
  const [json, text] = await Promise.all(
    [["--json"], []].map((flags) => mizan(["dataset", "audit", "--no-build", ...flags], { cwd })),
  );
  expect([json.exitCode, text.exitCode]).toEqual([1, 1]);
  expect(JSON.parse(json.stdout).findings[0]).toEqual({
    rule: "unreadable",
    severity: "error",
    samples: ["v2/gone"],
    message: expect.any(String),
  });
  expect(text.stdout).toMatch(/error {3}v2\/gone: .* is missing/);
});
