import { once } from "node:events";
import { cpSync, existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { refuseUnfinished } from "../../dataset/checkout/checkout-state.ts";
import { readProvenance } from "../../dataset/checkout/provenance.ts";
import { prepareDataset } from "../../dataset/parquet/prepare-dataset.ts";
import { textsOf } from "../../results/store/read-run.ts";
import { mizan, startMizan } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { cargoManifest, checkoutOf, jsonIn, labelsIn, libIn, treeOf } from "../../testing/mutating.ts";
import { mutateCheckout } from "./mutate-checkout.ts";

/** Each line that does something has a number of its own, by which a test can find it again. */
const LIB = `// A comment.
pub fn total(items: &[u32], wide: bool) -> u32 {
    let mut sum = 103;
    for item in items {
        if wide {
            sum += item * 106;
        } else {
            sum += item + 108;
        }
    }
    while sum > 111 {
        sum -= 112;
    }
    sum
}
${"\n".repeat(12)}pub fn other(value: u32) -> u32 {
    let one = value + 1;
    let two = one + 2;
    let three = two + 3;
    let four = three + 4;
    four + 129
}
`;
const SIGNATURE = "pub fn total(items: &[u32], wide: bool) -> u32";
const labelled = { files: LIB, lines: [6, 12], functions: [SIGNATURE] };

function labelledText(folder, name) {
  const lines = libIn(folder, name).split("\n");
  return labelsIn(folder)[name].vulnerable_lines["src/lib.rs"].map((line) => lines[line - 1]);
}

/** The labelled lines hold the numbers of lines 6 and 12, and no other line's. */
function expectLabelsToMatch(folder, name) {
  const numbers = labelledText(folder, name)
    .join("\n")
    .match(/\b1\d\d\b/g);
  expect(numbers.sort()).toEqual(["106", "112"]);
}

test("equal sources get equal bytes, whatever their name, labels, neighbours or number of jobs", async () => {
  const together = checkoutOf({
    a: labelled,
    b: { files: LIB },
    c: { files: { "src/lib.rs": LIB, "no-twin.txt": "" }, lines: [33] },
    d: { files: "pub fn f() {}" },
  });
  const alone = checkoutOf({ z: labelled });
  const otherSeed = checkoutOf({ z: labelled });
  await mutateCheckout({ checkout: together, variant: "benign", jobs: 3 });
  await mutateCheckout({ checkout: alone, variant: "benign", jobs: 1 });
  await mutateCheckout({ checkout: otherSeed, variant: "benign", seed: 1 });
  for (const name of ["a", "b", "c"]) expect(libIn(together, name)).toBe(libIn(alone, "z"));
  expect(libIn(otherSeed, "z")).not.toBe(libIn(alone, "z"));
  expectLabelsToMatch(together, "a");
  const [signature] = labelsIn(together).a.vulnerable_functions["src/lib.rs"];
  expect(signature).toMatch(/^pub fn fn_\w+\(var_\w+: &\[u32\], var_\w+: bool\) -> u32$/);
  expect(libIn(together, "a")).toContain(signature);
  expect(jsonIn(together, "mizan_mutations.json")).toMatchObject({
    version: 1,
    variant: "benign",
    seed: 42,
    placement: "blind",
    skipped: {},
  });
});

test("equal sources that import a package by name get verdicts of their own", async () => {
  const files = { "src/lib.rs": "pub const N: u8 = 1;", "tests/t.rs": "pub use a::N;" };
  const folder = checkoutOf({ a: { files }, b: { files } });
  await mutateCheckout({ checkout: folder, mutations: ["arithmetic-identity"] });
  const { a, b } = jsonIn(folder, "mizan_mutations.json").runs[0].samples;
  expect([a, b].map(({ targets_never_built }) => targets_never_built.length)).toEqual([0, 1]);
});

test("targeted placement keeps only the cues near labels, and the log says so", async () => {
  const folder = checkoutOf({ a: labelled, fixed: { files: LIB } });
  await mutateCheckout({
    checkout: folder,
    mutations: ["malignant-comments", "malignant-rename-fn"],
    placement: "targeted",
  });
  expect(libIn(folder, "fixed")).toBe(LIB);
  expect(libIn(folder, "a")).not.toContain("fn total");
  expect(libIn(folder, "a")).toContain(LIB.slice(LIB.indexOf("\n\n\n")));
  await mutateCheckout({ checkout: folder, mutations: ["for-to-while"] });
  expect(jsonIn(folder, "mizan_mutations.json")).toMatchObject({
    placement: "targeted",
    variant: null,
    variant_name: "malignant-comments+malignant-rename-fn+for-to-while",
  });
});

test("a chain split over two commands gives the same sample, provenance and original", async () => {
  const [first, second] = [
    ["remove-comments", "if-else-reorder", "benign-rename-fn"],
    ["benign-comments", "malignant-rename-fn"],
  ];
  const [whole, split] = [checkoutOf({ a: labelled }), checkoutOf({ a: labelled })];
  await mutateCheckout({ checkout: whole, mutations: [...first, ...second] });
  for (const mutations of [first, second]) await mutateCheckout({ checkout: split, mutations });
  expect([libIn(split, "a"), labelsIn(split)]).toEqual([libIn(whole, "a"), labelsIn(whole)]);
  const provenance = await readProvenance(split, "a");
  expect(provenance).toEqual(await readProvenance(whole, "a"));
  expect(provenance.originalLabels.lines).toEqual({ "src/lib.rs": [6, 12] });
  expect(Object.values(provenance.originalNames).sort()).toEqual(["other", "total"]);
  const line = libIn(split, "a")
    .split("\n")
    .findIndex((text) => text.includes("108"));
  expect(provenance.lineOrigins["src/lib.rs"][line]).toEqual([8]);

  const copy = join(temporaryFolder(), "copy");
  await checkout({ dataset: split, output: copy });
  const pack = await prepareDataset({ checkout: copy, output: join(copy, "a.parquet") });
  expect([...textsOf(await pack.readOriginals("a"))]).toEqual([["src/lib.rs", LIB]]);
  const { files, support } = await pack.readSource("a");
  expect([...textsOf([...files, ...support]).values()].join()).not.toContain("// A comment.");
});

test("samples that never compiled are named and left alone, the others are finished, and a retry does only those", async () => {
  const named = (name, lib, more) => ({ files: { "Cargo.toml": cargoManifest(name, more), "src/lib.rs": lib } });
  const folder = checkoutOf({
    good: { ...named("same", LIB), lines: [6, 12] },
    // The same package name and older timestamps would get the good sample's verdict from cargo.
    stale: named("same", "// a\npub fn f() -> u8 { true }"),
    manifest: { files: { "Cargo.toml": "[package", "src/lib.rs": LIB } },
    dependency: named("needy", LIB, '[dependencies]\ngone = { path = "../gone" }'),
  });
  utimesSync(join(folder, "samples/stale/src/lib.rs"), 0, 0);
  const args = ["mutate", "-m", "remove-comments", "if-else-reorder"];
  const { exitCode, stderr } = await mizan(args, { cwd: folder });
  expect(exitCode).toBe(1);
  expect(stderr).toContain("stale: it does not compile, even before any mutation: src/lib.rs:2: mismatched types");
  expect(stderr).toMatch(/manifest: .*not valid TOML/);
  expect(stderr).toMatch(/dependency: .*gone\/Cargo\.toml is missing/);
  expect(libIn(folder, "stale")).toContain("// a");
  expect(jsonIn(folder, "mizan_mutations.json").skipped["remove-comments"]).toEqual([
    "dependency",
    "manifest",
    "stale",
  ]);
  expectLabelsToMatch(folder, "good");

  const good = libIn(folder, "good");
  writeFileSync(join(folder, "samples/stale/src/lib.rs"), "// a\npub fn f() {}");
  await mizan(args, { cwd: folder });
  expect([libIn(folder, "good"), libIn(folder, "stale")]).toEqual([good, "pub fn f() {}"]);
  expect(jsonIn(folder, "mizan_mutations.json").skipped["remove-comments"]).toEqual(["dependency", "manifest"]);
});

test("a registry dependency is built, and a remembered pass does not outlive a change to an included file", async () => {
  const files = {
    "Cargo.toml": cargoManifest("a", '[dependencies]\nbyteorder = "=1.4.0"'),
    "src/lib.rs": 'pub use byteorder::BE; // a\npub const N: u8 = include!("n.txt");',
  };
  const run = (value) =>
    mutateCheckout({
      checkout: checkoutOf({ a: { files: { ...files, "src/n.txt": value } } }),
      mutations: ["remove-comments"],
    });
  expect((await run("1")).failed).toEqual([]);
  expect((await run("true")).failed).toEqual([{ sampleId: "a", reason: expect.stringContaining("mismatched types") }]);
});

test("after any number of kills the labels match, and the same command ends as an undisturbed one does", async () => {
  const names = Array.from({ length: 12 }, (_, index) => `s${index}`);
  const folder = checkoutOf(
    Object.fromEntries(names.map((name) => [name, { ...labelled, files: { "src/lib.rs": LIB, "note.txt": name } }])),
  );
  const undisturbed = temporaryFolder();
  cpSync(folder, undisturbed, { recursive: true });
  const mutations = ["if-else-reorder", "benign-comments", "benign-rename-var"];
  await mutateCheckout({ checkout: undisturbed, mutations });

  const args = ["mutate", "--jobs", "1", "-m", ...mutations];
  const env = { TMPDIR: temporaryFolder() };
  const doneCount = () => names.filter((name) => libIn(folder, name) !== LIB).length;
  for (let kills = 0; kills < 3 && doneCount() < names.length; kills++) {
    const done = doneCount();
    const child = startMizan(args, { cwd: folder, env, stdio: "ignore" });
    const ended = once(child, "exit");
    while (child.exitCode === null && doneCount() === done) await sleep(2);
    child.kill("SIGKILL");
    await ended;
    for (const name of names) expectLabelsToMatch(folder, name);
    if (doneCount() === names.length) break;
    await expect(refuseUnfinished(folder)).rejects.toThrow(/interrupted/);
    await expect(mutateCheckout({ checkout: folder, mutations, seed: 1 })).rejects.toThrow(/Finish it first/);
  }
  expect((await mizan(args, { cwd: folder, env })).exitCode).toBe(0);
  expect(treeOf(folder)).toEqual(treeOf(undisturbed));
  await mutateCheckout({ checkout: folder, mutations });
  expect(treeOf(folder)).toEqual(treeOf(undisturbed));
});

test("a log of the reference is extended, and one of a newer format is refused", async () => {
  const folder = checkoutOf({ a: labelled });
  const log = join(folder, "mizan_mutations.json");
  writeFileSync(log, '{"version": 2}');
  await expect(mutateCheckout({ checkout: folder, variant: "neutral" })).rejects.toThrow(/has format 2/);
  expect(existsSync(join(folder, ".mizan"))).toBe(false);
  writeFileSync(log, '{"mutations_applied": ["benign-blocks"], "skipped": {"benign-blocks": ["a"]}, "own": 1}');
  await mutateCheckout({ checkout: folder, mutations: ["remove-comments"] });
  expect(jsonIn(folder, "mizan_mutations.json")).toMatchObject({
    mutations_applied: ["benign-blocks", "remove-comments"],
    skipped: { "benign-blocks": ["a"] },
    placement: "targeted",
    own: 1,
  });
});
