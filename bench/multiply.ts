import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { listRustFiles } from "../src/cargo/package-files.ts";
import { crateFolderOf, readMizanJson, writeMizanJson } from "../src/dataset/mizan-json.ts";

/**
 * Gives a checkout `copies` times its samples. Each Rust file of a copy ends in a comment of its own, so that no work
 * on one copy serves another. Packages keep their names, so cargo cannot load the whole.
 */
export async function multiply(root: string, copies: number): Promise<void> {
  const manifest = await readMizanJson(root);
  const originals = [...manifest.vulnerabilities];
  for (let copy = 1; copy < copies; copy++) {
    for (const entry of originals) {
      const code_samples = entry.code_samples.map((sample) => {
        const path_to_crate = `${copy}-${sample.path_to_crate}`;
        const folder = join(root, crateFolderOf(path_to_crate));
        cpSync(join(root, crateFolderOf(sample.path_to_crate)), folder, { recursive: true });
        for (const path of listRustFiles(folder)) appendFileSync(join(folder, path), `\n// Copy ${copy}\n`);
        return { ...sample, path_to_crate };
      });
      manifest.vulnerabilities.push({ ...entry, id: `${copy}-${entry.id}`, code_samples });
    }
  }
  await writeMizanJson(root, manifest);
}
