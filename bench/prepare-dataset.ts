// Usage: npx tsx bench/prepare-dataset.ts DATASET COPIES
// Peak memory of packing a dataset and reading every sample back, at its own size and at COPIES times that.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { checkout } from "../src/dataset/checkout.ts";
import { crateFolderOf, readManifest, writeManifest } from "../src/dataset/manifest.ts";
import { prepareDataset } from "../src/dataset/prepare-dataset.ts";

const [first = "", second = "10"] = process.argv.slice(2);
if (first === "--measure") await measure(second);
else await compare(first, Number(second));

/** Runs in a process of its own, since a peak cannot be reset. */
async function measure(folder: string): Promise<void> {
  const peak = (): number => Math.round(process.resourceUsage().maxRSS / 1024);
  const pack = await prepareDataset({ checkout: folder, output: join(folder, "dataset.parquet") });
  const packing = peak();
  for (const { id } of pack.samples) await pack.readSource(id);
  const size = Math.round(statSync(pack.file).size / 2 ** 20);
  console.log(
    `${pack.samples.length} samples, ${size} MiB: peak ${packing} MiB packing, ${peak()} MiB with reading back`,
  );
}

async function compare(dataset: string, copies: number): Promise<void> {
  const output = mkdtempSync(join(tmpdir(), "mizan-bench-"));
  const measureInChild = () =>
    execFileSync(process.execPath, [...process.execArgv, fileURLToPath(import.meta.url), "--measure", output], {
      stdio: "inherit",
    });
  try {
    await checkout({ dataset, output, includeFixed: true });
    measureInChild();
    await multiply(output, copies);
    measureInChild();
  } finally {
    rmSync(output, { recursive: true, force: true });
  }
}

async function multiply(root: string, copies: number): Promise<void> {
  const manifest = await readManifest(root);
  const originals = [...manifest.vulnerabilities];
  for (let copy = 1; copy < copies; copy++) {
    for (const entry of originals) {
      const code_samples = entry.code_samples.map((sample) => {
        const path_to_crate = `${copy}-${sample.path_to_crate}`;
        cpSync(join(root, crateFolderOf(sample.path_to_crate)), join(root, crateFolderOf(path_to_crate)), {
          recursive: true,
        });
        return { ...sample, path_to_crate };
      });
      manifest.vulnerabilities.push({ ...entry, id: `${copy}-${entry.id}`, code_samples });
    }
  }
  await writeManifest(root, manifest);
}
