// The tests, doctests and release builds of crates from the registry, after each mutation and each variant.
// Usage: npm run matrix:crates -- [--crate NAME]... [--chain NAME]...
import { parseArgs } from "node:util";
import { acquireLock } from "../../src/base/lock.ts";
import { cachePath } from "../../src/base/paths.ts";
import { formatTable } from "../../src/base/terminal.ts";
import { chainsNamed, SINGLE_CHAINS, VARIANT_CHAINS } from "./chains.ts";
import { differences, REAL_CRATES, RealCrate, siteCounts } from "./real-crates.ts";
import { resultsByContent } from "./results.ts";

const MAX_SHARE_NOT_COMPILING = 0.02;

const list = { type: "string", multiple: true };
const { values } = parseArgs({ options: { crate: list, chain: list } });
const chains = chainsNamed([...SINGLE_CHAINS, ...VARIANT_CHAINS], values.chain);
const results = resultsByContent("crate-runs");

const rows = [];
const allSteps = [];
for (const release of REAL_CRATES.filter(({ name }) => values.crate?.includes(name) ?? true)) {
  const crate = new RealCrate(release, cachePath("matrix", "builds"), results);
  const lock = await acquireLock(`${crate.folder}.lock`, `The copy of ${crate.name}`);
  const before = await crate.baseline();
  const broken = differences(before, before, []);
  if (broken.length > 0) throw new Error(`${crate.name} fails unmutated:\n${broken.join("\n")}`);
  for (const { name, mutations } of chains) {
    const { steps, tests: after } = await crate.mutated(mutations);
    const faults = differences(before, after, mutations);
    const { applied, notCompiling, otherwise } = siteCounts(steps);
    const passed = [after.tests.passed.length, after.doctests.passed.length];
    rows.push(
      [crate.name, name, faults.length > 0 ? "DIFFERENT" : "same", ...passed, applied, notCompiling, otherwise].map(
        String,
      ),
    );
    console.error([rows.at(-1).join(" "), ...faults, ...steps.flatMap(describeDropped)].join("\n"));
    allSteps.push(...steps);
    if (faults.length > 0) process.exitCode = 1;
  }
  await lock.release();
}

const header = ["crate", "chain", "result", "tests", "doctests", "applied", "not compiling", "other drops"];
console.log(formatTable(header, rows, 3));
const { applied, notCompiling } = siteCounts(allSteps);
const share = notCompiling / Math.max(1, applied + notCompiling);
console.log(
  `\n${applied} sites applied, and ${notCompiling} dropped for not compiling (${(100 * share).toFixed(2)}%).`,
);
if (share >= MAX_SHARE_NOT_COMPILING) process.exitCode = 1;

function describeDropped({ mutation, dropped }) {
  return dropped.map(
    ({ reason, count, lines }) => `  ${mutation}, ${count}: ${reason} ${JSON.stringify(lines).slice(0, 200)}`,
  );
}
