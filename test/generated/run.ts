// Generated programs must log the same before and after a chain. The default is 2,000 programs under `all`.
// Usage: npm run matrix:generated -- [--count N] [--from SEED] [--chain NAME]... [--each] [--print]
// `--each` adds every single mutation and variant. `--print` only shows the programs.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import pMap from "p-map";
import { writeAtomic } from "../../src/base/files.ts";
import { cachePath } from "../../src/base/paths.ts";
import { formatTable } from "../../src/base/terminal.ts";
import { chainsNamed, SINGLE_CHAINS, VARIANT_CHAINS } from "../matrix/chains.ts";
import { siteCounts } from "../matrix/real-crates.ts";
import { batchesOf } from "./batch.ts";
import { programOf } from "./program.ts";

const PROGRAMS_PER_CRATE = 50;

const { values } = parseArgs({
  options: {
    count: { type: "string", default: "2000" },
    from: { type: "string", default: "0" },
    chain: { type: "string", multiple: true },
    each: { type: "boolean" },
    print: { type: "boolean" },
  },
});
const seeds = Array.from({ length: Number(values.count) }, (_, at) => Number(values.from) + at);
if (seeds.length === 0 || !seeds.every(Number.isInteger)) throw new Error("--count and --from take whole numbers.");
const known = [...SINGLE_CHAINS, ...VARIANT_CHAINS, { name: "all", mutations: ["all"] }];

if (values.print) console.log(seeds.map(programOf).join("\n"));
else await compareAll(chainsNamed(known, values.each ? [] : (values.chain ?? ["all"])));

async function compareAll(chains) {
  const batches = batchesOf(seeds, PROGRAMS_PER_CRATE);
  const rows = [];
  for (const chain of chains) {
    const results = await pMap(batches, (batch) => compare(batch, chain), { concurrency: availableParallelism() });
    const changed = results.reduce((sum, result) => sum + result.changed, 0);
    const different = results.flatMap(({ differences }) => differences).length;
    const { applied, notCompiling, otherwise } = siteCounts(results.flatMap(({ steps }) => steps));
    rows.push([chain.name, seeds.length, changed, applied, notCompiling + otherwise, different].map(String));
    if (different > 0 || changed === 0) process.exitCode = 1;
  }
  console.log(formatTable(["chain", "programs", "changed", "sites applied", "dropped", "different"], rows));
}

async function compare(batch, { name, mutations }) {
  const result = await batch.compare(mutations);
  for (const { seed, detail, mutated } of result.differences) {
    const file = cachePath("matrix", "generated", `${name}-${seed}.rs`);
    await writeAtomic(file, mutated);
    console.error(`FAULT ${name}, seed ${seed}: ${detail}. The mutated program is ${file}`);
  }
  for (const { mutation, dropped } of result.steps) {
    for (const { reason, count } of dropped) console.error(`  ${mutation}, ${count}: ${reason}`);
  }
  console.error(`${name}: seeds ${batch.seeds[0]} to ${batch.seeds.at(-1)} of edition ${batch.edition} done`);
  return result;
}
