// Usage, after a build:
// npx tsx bench/harness.ts [--inspect PYTHON] [--epochs N] [--dataset D] [--sample ID] [--copies N] [--only PART]
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { packagePath } from "../src/base/paths.ts";
import { formatTable } from "../src/base/terminal.ts";
import { checkout } from "../src/dataset/checkout/checkout.ts";
import { prepareDataset } from "../src/dataset/parquet/prepare-dataset.ts";
import type { Pack } from "../src/dataset/sample.ts";
import { type Build, firstBuild, mostDependent } from "./harness/first-check.ts";
import { runInspect, runMizan, type Timing } from "./harness/runs.ts";
import { multiply } from "./multiply.ts";

export interface HarnessBenchOptions {
  /** For the first check and for memory. Throughput is always measured on the starter dataset. */
  readonly dataset?: string;
  /** A Python that has `inspect-ai` and `openai`. */
  readonly inspect?: string;
  /** For throughput. */
  readonly epochs?: number;
  /** For the first check. By default the one with the most dependencies. */
  readonly sample?: string;
  /** Of the dataset. By default 5 for throughput, and 10 for memory. */
  readonly copies?: number;
  /** "throughput", "first-check" or "memory". */
  readonly only?: string;
}

const STARTER = packagePath("starter");

export async function benchHarness(options: HarnessBenchOptions): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "mizan-bench-"));
  const parts = { throughput, "first-check": firstCheck, memory };
  // Empty at first, and not the user's.
  process.env.XDG_CACHE_HOME = join(folder, "cache");
  try {
    const tables: string[] = [];
    for (const [name, part] of Object.entries(parts)) {
      if (name === (options.only ?? name)) tables.push(await part(folder, options));
    }
    return tables.join("\n\n");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function packOf(folder: string, dataset = STARTER, copies = 1): Promise<Pack> {
  const output = await mkdtemp(join(folder, "checkout-"));
  await checkout({ dataset, output, includeFixed: true });
  await multiply(output, copies);
  return prepareDataset({ checkout: output, output: join(output, "dataset.parquet") });
}

async function throughput(folder: string, { inspect, epochs = 1, copies = 5 }: HarnessBenchOptions): Promise<string> {
  // By default one attempt for each sample, as on a fresh variant: nothing learned of a sample is used twice.
  const workload = { pack: await packOf(folder, STARTER, copies), folder, epochs };
  const cold = await runMizan(workload);
  const peer = inspect === undefined ? undefined : await runInspect(workload, inspect);
  const warm = await runMizan(workload);
  const row = (name: string, timing: Timing): string[] => [
    name,
    String(timing.attempts),
    ...(["seconds", "busySeconds"] as const).flatMap((span) => [
      (timing.attempts / timing[span]).toFixed(1),
      peer === undefined ? "-" : (peer[span] / timing[span]).toFixed(1),
    ]),
  ];
  return formatTable(
    ["Ten commands an attempt", "Attempts", "A second", "x Inspect", "Without start-up", "x Inspect"],
    [row("mizan, empty cache", cold), row("mizan", warm), ...(peer ? [row("Inspect, local sandbox", peer)] : [])],
  );
}

async function firstCheck(folder: string, options: HarnessBenchOptions): Promise<string> {
  const pack = await packOf(folder, options.dataset);
  const sample = options.sample ?? (await mostDependent(pack));
  if (sample === undefined) return "First check: no sample of this dataset has a dependency.";
  const { before, after } = await firstBuild(pack, sample, "check");
  const row = (name: string, { seconds, crates }: Build): string[] => [name, String(crates), seconds.toFixed(2)];
  return formatTable(
    [`First cargo check of ${sample}`, "Crates compiled", "Seconds"],
    [row("empty build folder", before), row("shared dependencies", after)],
  );
}

async function memory(folder: string, { dataset, copies = 10 }: HarnessBenchOptions): Promise<string> {
  const rows: string[][] = [];
  for (const times of new Set([1, copies])) {
    const { attempts, seconds, peakMiB } = await runMizan({
      pack: await packOf(folder, dataset, times),
      folder,
      epochs: 1,
    });
    rows.push([`${attempts} samples`, seconds.toFixed(1), peakMiB.toFixed(0)]);
  }
  return formatTable(["evaluate run", "Seconds", "Peak MiB of our process"], rows);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const text = { type: "string" } as const;
  const options = { dataset: text, inspect: text, epochs: text, sample: text, copies: text, only: text };
  const { epochs, copies, ...rest } = parseArgs({ options }).values;
  const count = (given?: string): number | undefined => (given === undefined ? undefined : Number(given));
  console.log(await benchHarness({ ...rest, epochs: count(epochs), copies: count(copies) }));
}
