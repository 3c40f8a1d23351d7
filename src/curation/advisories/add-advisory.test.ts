import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { mizan } from "../../testing/cli.ts";
import { datasetFolder, snapshotOf, warningCollector } from "../../testing/datasets.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { publishLocally } from "../../testing/registry.ts";
import { makeTwins, sourceDigestOf } from "../pairs/twins.ts";
import { addAdvisory } from "./add-advisory.ts";
import { buildFreshSet } from "./fresh-set.ts";
import { fetchRelease } from "./registry.ts";

const UNCHECKED = `pub struct Shelf(Vec<u8>);

impl Shelf {
    pub fn peek(&self, at: usize) -> u8 {
        unsafe { *self.0.get_unchecked(at) }
    }
}

pub fn rejected_by_a_lint(byte: &u8) -> &mut u8 {
    unsafe { std::mem::transmute(byte) }
}
`;
const CHECKED = UNCHECKED.replace(
  "        unsafe",
  "        // Was out of bounds.\n        assert!(at < self.0.len());\n$&",
);
const manyFunctions = (value) => [..."abcdefghij"].map((name) => `pub fn ${name}() -> u8 { ${value} }\n`).join("");
const release = (name, version, source, rest = {}) => ({
  name,
  version,
  ...rest,
  files: { "src/lib.rs": source, ...rest.files },
});

const home = mkdtempSync(join(tmpdir(), "mizan-test-"));
vi.stubEnv("CARGO_HOME", home);
afterAll(() => rmSync(home, { recursive: true, force: true }));
const checksums = publishLocally(home, [
  release("shelf", "1.0.0", "// An early release.\n"),
  release("shelf", "1.1.0", UNCHECKED),
  release("shelf", "1.1.2", `${CHECKED}\n#[test]\nfn peek_past_the_end() {}\n`, {
    files: {
      "CHANGELOG.md": "Fixes RUSTSEC-2099-0001.",
      ".cargo_vcs_info.json": "{}",
      "tests/regression.rs": "",
      "LICENSE-MIT": "Permission is granted.",
    },
  }),
  release("shelf", "1.2.0", "// A later release.\n"),
  release("pulled", "0.1.0", "// An early release.\n"),
  release("pulled", "0.1.1", UNCHECKED, { yanked: true }),
  release("pulled", "0.1.2", CHECKED),
  release("rewritten", "1.0.0", manyFunctions(1)),
  release("rewritten", "2.0.0", manyFunctions(2)),
  { name: "program", version: "1.0.0", files: { "src/main.rs": "fn main() {}" } },
  { name: "program", version: "1.0.1", files: { "src/main.rs": "fn main() { return }" } },
  release("noted", "1.0.0", `// Nobody checks the index.\n${UNCHECKED}`),
  release("noted", "1.0.1", CHECKED),
  release("broken", "1.0.0", UNCHECKED),
  release("broken", "1.0.1", CHECKED.replace("len()", "size()")),
]);

function advisory(number, crate, patched, { about = "", rest = "" } = {}) {
  const id = `RUSTSEC-2099-000${number}`;
  const head = `[advisory]\nid = "${id}"\npackage = "${crate}"\ndate = 2099-01-02\ninformational = "unsound"\n${about}`;
  const toml = `${head}\n[versions]\npatched = ${JSON.stringify(patched)}\n${rest}`;
  return { [`crates/${crate}/${id}.md`]: `\`\`\`toml\n${toml}\n\`\`\`\n\n# Written for this test\n` };
}

const ADVISORIES = {
  ...advisory(0, "program", [">= 1.0.1"]),
  ...advisory(1, "shelf", ["> 1.1.0"], {
    about: 'aliases = ["CVE-2099-1234"]',
    rest: '[affected.functions]\n"shelf::Shelf::peek" = ["<= 1.1.0"]',
  }),
  ...advisory(2, "pulled", [">= 0.1.2"]),
  ...advisory(3, "rewritten", [">= 2"]),
  ...advisory(4, "broken", [">= 1.0.1"]),
  ...advisory(5, "shelf", []),
  ...advisory(6, "rewritten", [">= 2"], { about: 'withdrawn = "2099-02-03"' }),
  ...advisory(7, "pulled", [">= 9"]),
  "crates/pulled/RUSTSEC-2099-0008.md": "# No front matter\n",
};

const add = (number, dataset, options = {}) =>
  addAdvisory({ advisory: `RUSTSEC-2099-000${number}`, advisoryDb: temporaryFolder(ADVISORIES), dataset, ...options });

describe("adding an advisory", () => {
  test("drafts a pair from the releases around the fix, and leaves the rest of the dataset as it was", async () => {
    const dataset = datasetFolder(
      [{ id: "vuln-0001/old-file", entry: { note: "mine" }, labels: { cwe_type: ["125"] } }],
      {
        "samples/vuln-0002/unlisted.txt": "mine too",
      },
    );
    const before = snapshotOf(dataset);
    const { warnings, reporter } = warningCollector();
    const entry = await add(1, dataset, { cweTypes: ["cwe-125"], reporter });

    expect(entry).toMatchObject({
      id: "vuln-0003",
      year: 2099,
      published: "2099-01-02",
      label_origin: "draft",
      advisory_ids: ["RUSTSEC-2099-0001", "CVE-2099-1234"],
      releases: { affected: { version: "1.1.0", sha256: checksums["shelf@1.1.0"] }, patched: { version: "1.1.2" } },
    });
    expect(entry.code_samples[0]).toMatchObject({
      cwe_type: ["CWE-125"],
      vulnerable_functions: { "src/lib.rs": ["pub fn peek(&self, at: usize) -> u8"] },
      vulnerable_lines: { "src/lib.rs": [5] },
    });
    expect(warnings).toContainEqual(expect.stringContaining("RUSTSEC-2099-0005 affects 1.1.2"));
    const { "mizan.json": manifest, ...files } = snapshotOf(dataset);
    const { "mizan.json": oldManifest, ...oldFiles } = before;
    expect(files).toMatchObject(oldFiles);
    expect(JSON.parse(manifest).vulnerabilities).toEqual([...JSON.parse(oldManifest).vulnerabilities, entry]);

    const [vulnerable, fixed] = entry.code_samples.map((it) => snapshotOf(join(dataset, "samples", it.path_to_crate)));
    expect(Object.keys(vulnerable)).toEqual(["Cargo.lock", "Cargo.toml", "LICENSE-MIT", "src/lib.rs"]);
    expect(fixed).toEqual({ ...vulnerable, "src/lib.rs": CHECKED.replace(/ +\/\/.*\n/, "") });
    await expect(add(1, dataset)).rejects.toThrow("already has RUSTSEC-2099-0001, as vuln-0003");
  });

  test("the command takes a git URL, starts a dataset, and marks a pair without a CWE", async () => {
    const database = temporaryFolder(ADVISORIES);
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: database });
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--message=Advisories");
    const cwd = temporaryFolder();
    const args = ["dataset", "add", "rustsec-2099-0002", "--advisory-db", `file://${database}`, "--affected", "0.1.1"];
    expect(await mizan(args, { cwd })).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("drafts") });

    const { samples } = await checkout({ dataset: cwd, output: temporaryFolder(), includeFixed: true, since: 2099 });
    expect(samples).toMatchObject(
      [true, false].map((isVulnerable) => ({
        labels: { isVulnerable },
        labelOrigin: "draft",
        cweUnknown: true,
      })),
    );
  });

  test.each([
    [0, {}, 1, "library"],
    [2, {}, 1, "yanked the affected release 0.1.1. To use it anyway, add --affected 0.1.1"],
    [3, {}, 1, "rewritten 1.0.0 and 2.0.0 is too large to label"],
    [4, {}, 1, /broken 1.0.1 does not build: .*`size`/],
    [5, {}, 1, "has no patched release"],
    [6, {}, 1, "has been withdrawn"],
    [7, {}, 1, "The registry has no release of pulled"],
    [8, {}, 2, "RUSTSEC-2099-0008.md does not start with"],
    [9, {}, 2, "has no RUSTSEC-2099-0009"],
    [1, { advisory: "../../etc" }, 2, "is not an id"],
    [1, { advisoryDb: home }, 2, "is not a copy of rustsec/advisory-db"],
    [1, { cweTypes: ["overflow"] }, 2, "is not a CWE"],
    [1, { affected: "1.2.0" }, 2, "does not affect shelf 1.2.0"],
    [1, { functions: ["Shelf::poke"] }, 2, 'has no function "Shelf::poke"'],
    [1, { features: ["turbo"] }, 2, 'has no feature "turbo"'],
  ])("advisory %i with %j is refused, and nothing is written", async (number, options, exitCode, reason) => {
    const dataset = datasetFolder([{ id: "vuln-0001/old-file" }]);
    const before = snapshotOf(dataset);
    const error = await add(number, dataset, options).catch((caught) => caught);
    expect(error.message).toMatch(reason);
    expect(error.exitCode).toBe(exitCode);
    expect(snapshotOf(dataset)).toEqual(before);
  });

  test("a bug is public from the day of its first fixed release, if the registry tells it", async () => {
    const cache = join(home, "registry/index/dated/.cache/pu/ll");
    const days = { "0.1.1": "2097-01-01", "0.1.2": "2098-05-06", "0.1.3": "2098-07-08" };
    const lines = Object.entries(days).map(
      ([vers, day]) => `${vers}\0${JSON.stringify({ vers, pubtime: `${day}T10:00:00Z` })}`,
    );
    mkdirSync(cache, { recursive: true });
    writeFileSync(join(cache, "pulled"), `\x03\0${lines.join("\0")}\0`);
    expect(await add(2, temporaryFolder(), { affected: "0.1.1" })).toMatchObject({
      year: 2099,
      published: "2098-05-06",
    });
  });

  test("naming a function makes a large difference labellable", async () => {
    const entry = await add(3, temporaryFolder(), { functions: ["c"] });
    expect(entry.code_samples[0].vulnerable_lines).toEqual({ "src/lib.rs": [3] });
  });

  test.each([
    [{ "mizan.json": "{" }, "is not valid JSON"],
    [{ "mizan_mutations.json": "{}" }, "has been mutated"],
    [{ "Cargo.toml": '[workspace]\nmembers = ["samples/*/*"]' }, "List the members by name"],
  ])("a dataset with %j is left alone", async (files, reason) => {
    const dataset = temporaryFolder(files);
    await expect(add(1, dataset)).rejects.toThrow(reason);
    expect(snapshotOf(dataset)).toEqual(files);
  });
});

describe("rebuilding from a list", () => {
  async function factsOf(number, crate, affected, patched) {
    const twins = makeTwins(await fetchRelease(crate, affected, {}), await fetchRelease(crate, patched, {}), []);
    return {
      number,
      advisory: `RUSTSEC-2099-000${number}`,
      year: 2099,
      crate,
      affected: { version: affected, sha256: checksums[`${crate}@${affected}`] },
      patched: { version: patched, sha256: checksums[`${crate}@${patched}`] },
      source_digest: sourceDigestOf(twins.vulnerable),
      cwe_type: ["CWE-125"],
      vulnerable_functions: { "src/lib.rs": ["pub fn peek(&self, at: usize) -> u8"] },
      vulnerable_lines: { "src/lib.rs": [5] },
    };
  }
  const listOf = (pairs, version = 2, files = {}) =>
    join(
      temporaryFolder({ "list.json": JSON.stringify({ version, label_origin: "model-labelled", pairs }), ...files }),
      "list.json",
    );

  test("a pair whose checksum or sources differ fails alone, and the next run adds only what is missing", async () => {
    const [shelf, pulled] = [await factsOf(1, "shelf", "1.1.0", "1.1.2"), await factsOf(2, "pulled", "0.1.1", "0.1.2")];
    const [output, wrong] = [temporaryFolder(), "0".repeat(64)];
    const tampered = [
      { ...shelf, patched: { version: "1.1.2", sha256: wrong } },
      pulled,
      { ...shelf, advisory: "RUSTSEC-2099-0005", source_digest: wrong },
    ];
    expect(await buildFreshSet({ output, list: listOf(tampered) })).toEqual({
      labelOrigin: "model-labelled",
      added: [pulled.advisory],
      present: [],
      failed: [
        { advisory: shelf.advisory, reason: expect.stringContaining(`has the checksum ${shelf.patched.sha256}`) },
        { advisory: "RUSTSEC-2099-0005", reason: expect.stringContaining("not those that were labelled") },
      ],
    });
    const again = await mizan(["dataset", "fresh", "-o", output, "--list", listOf([shelf, pulled]), "--json"]);
    expect(JSON.parse(again.stdout)).toMatchObject({ added: [shelf.advisory], present: [pulled.advisory], failed: [] });

    const { samples } = await checkout({ dataset: output, output: temporaryFolder() });
    expect(samples).toMatchObject([
      { id: "vuln-0002/sample-00002-crate", crateName: "pulled", labelOrigin: "model-labelled" },
      { id: "vuln-0001/sample-00001-crate", crateName: "shelf", labels: { lines: { "src/lib.rs": [5] } } },
    ]);
  });

  test("a list of version 1 still gives the text whose lines it counted", async () => {
    const text = `// Nobody checks the index.\n${UNCHECKED}`;
    const source_digest = sourceDigestOf({ sources: new Map([["src/lib.rs", text]]) });
    const list = listOf([{ ...(await factsOf(1, "noted", "1.0.0", "1.0.1")), source_digest }], 1);
    const output = temporaryFolder();
    expect(await buildFreshSet({ output, list })).toMatchObject({ failed: [] });
    expect(readFileSync(join(output, "samples/vuln-0001/sample-00001-crate/src/lib.rs"), "utf8")).toBe(text);
  });

  test("advisories after a day are taken from the list if it has them, and else drafted or explained", async () => {
    const trigger = { file: "peek.rs", checker: "asan" };
    const dated = { date: "2099-01-02", published: "2098-12-24", also_public_as: "vuln-0007", trigger };
    const pairs = [
      { ...(await factsOf(1, "shelf", "1.1.0", "1.1.2")), ...dated },
      { ...(await factsOf(4, "broken", "1.0.0", "1.0.1")), date: "2099-01-01" },
    ];
    const { "crates/pulled/RUSTSEC-2099-0007.md": _, ...advisories } = ADVISORIES;
    const options = {
      output: temporaryFolder(),
      list: listOf(pairs, 2, { "peek.rs": "fn main() {}" }),
      advisoryDb: temporaryFolder({ ...advisories, ...advisory(9, "pulled", [">= 0.1.2"]) }),
      newerThan: "2099-01-01",
    };
    const id = (number) => `RUSTSEC-2099-000${number}`;
    const reasons = {
      0: "library",
      3: "too large",
      5: "no patched release",
      9: "pulled 0.1.1 is a sample of vuln-0002",
    };
    expect(await buildFreshSet(options)).toMatchObject({
      added: [id(1)],
      drafted: [id(2)],
      notDrafted: Object.entries(reasons).map(([number, reason]) => ({
        advisory: id(number),
        reason: expect.stringContaining(reason),
      })),
    });
    const files = snapshotOf(options.output);
    expect(JSON.parse(files["mizan.json"]).vulnerabilities).toMatchObject([
      { label_origin: "model-labelled", published: "2098-12-24", also_public_as: "vuln-0007" },
      { label_origin: "draft", crate_name: "pulled", cwe_unknown: true },
    ]);
    expect(files["triggers/vuln-0001.rs"]).toBe("fn main() {}");
    expect(await buildFreshSet({ ...options, newerThan: "2099-01-02" })).toMatchObject({ present: [], notDrafted: [] });
  });

  test("a newer list, and an advisory that is not listed, are refused", async () => {
    const output = temporaryFolder();
    await expect(buildFreshSet({ output, list: listOf([], 3) })).rejects.toThrow(/list.json .*3/);
    await expect(buildFreshSet({ output, advisories: ["RUSTSEC-2099-0001"] })).rejects.toThrow("has no RUSTSEC-2099");
  });
});
