import { chmodSync, cpSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../base/paths.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import { Tasks } from "../evaluate/task/tasks.ts";
import { mizan } from "../testing/cli.ts";
import { datasetFolder, FIRST_BYTE, warningCollector } from "../testing/datasets.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { harmBetween } from "../verify/guard-labels.ts";
import { runJob } from "./run-job.ts";

/** The file of a mutation that has a site for each of the `changes` whose old text it finds. */
function mutationFile(name, changes) {
  const text = `export default {
  name: "${name}",
  *sites({ crate }) {
    for (const { path, text } of crate.files)
      for (const [from, to] of Object.entries(${JSON.stringify(changes)})) {
        const start = text.indexOf(from);
        if (start >= 0) yield { edits: [{ file: path, span: { start, end: start + from.length }, parts: [to] }] };
      }
  },
};`;
  return join(temporaryFolder({ [`${name}.ts`]: text }), `${name}.ts`);
}

const STARTER_BUG = "vuln-0001/sample-00001-function";
const healStarter = () =>
  mutationFile("heal", { "index = 1": "index = 0x1", "min(points.len())": "min(spans)", ">> 8": ">> 0x8" });
const variantIn = (out, name) => join(out, "variants", name);
const sourceIn = (variant, id) => readFileSync(join(variant, "checkout/samples", id, "src/lib.rs"), "utf8");

test("a site that heals a starter bug is dropped, said and logged, and the others stay", async () => {
  const cwd = temporaryFolder();
  const mutations = ["benign-rename-fn", healStarter(), "explicit-return"];
  const run = (...more) =>
    mizan(
      ["run", "--vuln-ids", "vuln-0001", "--only-vulnerable", "--variant-name", "own", "-m", ...mutations, ...more],
      { cwd },
    );
  const variant = variantIn(join(cwd, "mizan-results"), "own");

  expect((await run("--no-verify")).exitCode).toBe(0);
  expect(sourceIn(variant, STARTER_BUG)).toContain("min(spans)");

  // As if that command had been stopped before it packed the variant.
  for (const path of [join(variant, "dataset.parquet"), join(cwd, "mizan-results/runs")])
    rmSync(path, { recursive: true });
  const { exitCode, stderr } = await run();
  expect(stderr).toContain(`${STARTER_BUG}: dropped 1 site of heal, as it hides the bug`);
  expect(exitCode).toBe(0);
  expect(sourceIn(variant, STARTER_BUG)).toMatch(/min\(points\.len\(\)\).*return Some.*>> 0x8.*index = 0x1/s);
  const log = JSON.parse(readFileSync(join(variant, "checkout/mizan_mutations.json"), "utf8"));
  expect(log.runs[0].samples[STARTER_BUG].mutations[1]).toMatchObject({
    applied: 2,
    dropped: [{ reason: expect.stringMatching(/^hides the bug: vuln-0001.rs/), lines: { "src/lib.rs": "11" } }],
  });
  const { samples } = await openPack(join(variant, "dataset.parquet"));
  expect(samples[0].evidence).toMatchObject({ label: "confirmed", checker: "valgrind" });
});

test("a missing checker is no healed bug: nothing is dropped, and the user is told", async () => {
  const bin = temporaryFolder({ valgrind: "#!/bin/sh\nexit 1\n" });
  chmodSync(join(bin, "valgrind"), 0o755);
  vi.stubEnv("PATH", `${bin}${delimiter}${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const [out, { warnings, reporter }] = [temporaryFolder(), warningCollector()];
  const choice = { dataset: packagePath("starter"), vulnIds: ["vuln-0001"], includeFixed: false };
  await runJob({ ...choice, out, mutations: [healStarter()], variantName: "own", sandbox: "bubblewrap", reporter });
  expect(warnings).toContainEqual(expect.stringMatching(/^Could not verify vuln-0001.*valgrind does not start/));
  expect(sourceIn(variantIn(out, "own"), STARTER_BUG)).toContain("min(spans)");

  const verdict = (label, kind, repeats) => ({
    label,
    vulnerable: true,
    detail: "why",
    programs: [{ outcome: { kind, repeats, codes: ["E0425"] } }],
  });
  expect(harmBetween(verdict("confirmed", "fault"), verdict("unchecked", "unchecked"))).toBeUndefined();
  expect(harmBetween(verdict("confirmed", "fault"), verdict("unchecked", "rejected"))).toBe("hides the bug: why");
  expect(harmBetween(verdict("confirmed", "fault"), verdict("unchecked", "unchecked", true))).toBeDefined();
});

function triggersFor(text) {
  return {
    "triggers/triggers.json": JSON.stringify({ version: 2, triggers: [{ vuln_id: "v1", checker: "ub-checks" }] }),
    "triggers/v1.rs": text,
  };
}

const SAFE = { "src/lib.rs": FIRST_BYTE.replace("unsafe { *bytes.get_unchecked(0) }", "bytes[0]") };
const SAMPLES = [{ id: "v1/bug-file" }, { id: "v1/fix-file", fixed: true, files: SAFE }, { id: "v2/same-file" }];

test("a duplicate keeps a site that another sample loses, and a fixed sample gains no bug", async () => {
  const dataset = datasetFolder(SAMPLES, triggersFor("fn main() { subject::first(&[]); }"));
  const swap = mutationFile("swap", {
    "*bytes.get_unchecked(0)": "bytes[0]",
    "  bytes[0]": "  unsafe { *bytes.get_unchecked(0) }",
  });
  const [out, { warnings, reporter }] = [temporaryFolder(), warningCollector()];
  await runJob({ dataset, out, mutations: [swap], variantName: "own", reporter });
  expect(SAMPLES.map(({ id }) => sourceIn(variantIn(out, "own"), id).includes("unchecked"))).toEqual([
    true,
    false,
    false,
  ]);
  expect(warnings).toContainEqual(expect.stringMatching(/^v1\/fix-file: dropped 1 site of swap, as it breaks the fix/));
});

test("a site is dropped if the sample no longer builds as its trigger needs it", async () => {
  const files = { "src/lib.rs": `${FIRST_BYTE}#[cfg(hidden)]\nconst ONE: u8 = 1;\n` };
  const triggers = [{ vuln_id: "v1", checker: "ub-checks", flags: ["--cfg=hidden"] }];
  const dataset = datasetFolder([{ id: "v1/bug-file", files }], {
    ...triggersFor("fn main() { subject::first(&[]); }"),
    "triggers/triggers.json": JSON.stringify({ version: 2, triggers }),
  });
  const mutations = [mutationFile("breaks", { "pub fn first": "#[cfg(hidden)] const ONE: u8 = 2; pub fn first" })];
  const [out, { warnings, reporter }] = [temporaryFolder(), warningCollector()];
  await runJob({ dataset, out, mutations, variantName: "own", reporter });
  expect(warnings).toContainEqual(expect.stringMatching(/dropped 1 site of breaks.*the sample does not build/));
});

test("the agent's files are the same, byte for byte, with and without triggers", async () => {
  const without = datasetFolder(SAMPLES);
  const tasksOf = async (dataset) => {
    const out = temporaryFolder();
    await runJob({ dataset, out, variants: ["benign"] });
    const pack = await openPack(join(variantIn(out, "benign"), "dataset.parquet"));
    const tasks = await Promise.all(pack.samples.map(({ id }) => new Tasks(pack).load(id)));
    return {
      tasks,
      labels: pack.samples.map(({ evidence }) => evidence?.label),
      source: sourceIn(variantIn(out, "benign"), "v1/bug-file"),
    };
  };
  const plain = await tasksOf(without);
  expect(plain.source).not.toContain("first");

  const dataset = temporaryFolder(triggersFor(`fn main() { subject::first(&[]); }`));
  cpSync(without, dataset, { recursive: true });
  const verified = await tasksOf(dataset);
  expect(verified.labels.slice(0, 2)).toEqual(["confirmed", "confirmed"]);
  expect(verified.tasks).toStrictEqual(plain.tasks);
});
