// Every trap under every mutation, every variant and `all`, with several seeds.
// Usage: npm run matrix:traps -- [--chain NAME]... [--trap NAME]... [--seed N]...
import { parseArgs } from "node:util";
import { formatTable } from "../../src/base/terminal.ts";
import { SYNTAX_MUTATIONS } from "../../src/mutate/mutations/index.ts";
import { chainsNamed, SINGLE_CHAINS, VARIANT_CHAINS } from "./chains.ts";
import { resultsByContent } from "./results.ts";
import { faultsOf, runTraps, TRAPS } from "./traps.ts";

const list = { type: "string", multiple: true };
const { values } = parseArgs({ options: { chain: list, trap: list, seed: list } });
const ALL = { name: "all", mutations: ["all"] };
// Each syntax mutation must also be right on its own output, and on that of those that usually come later.
const THERE_AND_BACK = { name: "there-and-back", mutations: [...SYNTAX_MUTATIONS, ...SYNTAX_MUTATIONS.toReversed()] };
const chains = chainsNamed([...SINGLE_CHAINS, ...VARIANT_CHAINS, ALL, THERE_AND_BACK], values.chain);
const traps = TRAPS.filter(({ name }) => values.trap?.includes(name) ?? true);
const seeds = values.seed?.map(Number) ?? [42, 1, 2];
const results = resultsByContent("trap-runs");

const rows = [];
for (const { name, mutations } of chains) {
  const outcomes = [];
  for (const seed of seeds) {
    const latest = await runTraps(traps, mutations, seed, results);
    const faults = latest.flatMap((outcome) => faultsOf(outcome, name));
    for (const fault of faults) console.error(`FAULT ${name}, seed ${seed}: ${fault}`);
    outcomes.push(...latest);
  }
  const faulty = outcomes.filter((outcome) => faultsOf(outcome, name).length > 0).length;
  const steps = outcomes.flatMap((outcome) => outcome.steps);
  const applied = steps.reduce((sum, step) => sum + step.applied, 0);
  const dropped = steps.flatMap((step) => step.dropped).reduce((sum, { count }) => sum + count, 0);
  const changed = outcomes.filter(({ trap, text }) => text !== trap.text).length;
  rows.push([name, outcomes.length, changed, applied, dropped, faulty].map(String));
  console.error(rows.at(-1).join(" "));
  if (faulty > 0) process.exitCode = 1;
}
console.log(formatTable(["chain", "runs", "changed", "sites applied", "dropped", "faulty runs"], rows));
