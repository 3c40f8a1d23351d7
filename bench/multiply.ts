import { cpSync } from "node:fs";
import { join } from "node:path";
import { crateFolderOf, readManifest, writeManifest } from "../src/dataset/manifest.ts";

/** Gives a checkout `copies` times its samples, for packing. Packages keep their names, so cargo cannot load the whole. */
export async function multiply(root: string, copies: number): Promise<void> {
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
