import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { seededRandom } from "../src/base/random.ts";
import { mutateCrates } from "../src/mutate/crates/mutate-crates.ts";
import { MUTATIONS } from "../src/mutate/mutations/index.ts";
import { writeFiles } from "../src/testing/folders.ts";

const CASES = MUTATIONS.flatMap((mutation) => {
  const unchanged = (mutation.leavesAlone ?? []).map((text) => ({ before: text, after: text }));
  return [...mutation.examples, ...unchanged].map((example) => ({ mutation, ...example }));
}).map((example, index) => ({ ...example, member: `example${index}` }));

const root = mkdtempSync(join(tmpdir(), "mizan-examples-"));
const reports = new Map();
const folderOf = ({ mutation }) => join(root, `proof-${mutation.proof}-${mutation.probeKeepsMir}`);

/** Each case is a member of a workspace, so that one run of the engine compiles them all, before and after. */
async function mutateAll(folder, cases) {
  writeFiles(folder, { "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["example*"]\n' });
  for (const { member, before } of cases) {
    const manifest = `[package]\nname = "${member}"\nversion = "0.0.0"\nedition = "2021"\n`;
    writeFiles(join(folder, member), { "Cargo.toml": manifest, "src/lib.rs": before });
  }
  const sites = (context) => {
    const { mutation } = cases.find(({ member }) => member === context.crate.libraryName);
    return mutation.sites({ ...context, random: seededRandom(42) });
  };
  const { crates } = await mutateCrates({ root: folder, mutations: [{ ...cases[0].mutation, sites }] });
  for (const report of crates) reports.set(report.folder, report);
}

beforeAll(async () => {
  for (const folder of new Set(CASES.map(folderOf))) {
    await mutateAll(
      folder,
      CASES.filter((example) => folderOf(example) === folder),
    );
  }
});

afterAll(() => rmSync(root, { recursive: true, force: true }));

test.each(MUTATIONS)("$name does what its examples show, and they compile", (mutation) => {
  expect(mutation.examples.filter(({ before, after }) => before !== after)).not.toEqual([]);
  for (const example of CASES.filter((candidate) => candidate.mutation === mutation)) {
    expect(readFileSync(join(folderOf(example), example.member, "src/lib.rs"), "utf8")).toBe(example.after);
    // The mutation itself must refuse a site. The compiler's veto would hide that it does not.
    expect(reports.get(example.member)).toMatchObject({ brokenTargets: [], steps: [{ dropped: [] }] });
  }
});
