// Usage: npx tsx bench/intervals.mjs [TRIALS]
// How often the intervals cover a known truth, and how often two equal models are told apart.

import { formatTable } from "../src/base/terminal.ts";
import { percent } from "../src/results/format/wording.ts";
import { CLUSTER_SIZES, SCENARIOS, simulate } from "../src/testing/cluster-simulation.ts";

const trials = Number(process.argv[2] ?? 2000);
const rows = Object.entries(CLUSTER_SIZES).flatMap(([clusters, sizes]) =>
  Object.entries(SCENARIOS).map(([name, scenario]) => {
    const { truth, coverage, falseAlarms } = simulate(sizes, scenario, trials);
    return [clusters, name, ...[truth, coverage, falseAlarms].map(percent)];
  }),
);
console.log(formatTable(["Clusters", "Scenario", "Truth %", "Covered %", "p < 0.05 %"], rows, 2));
