import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { dependenciesOf, manifestIn } from "../src/cargo/manifest.ts";
import { readRustFiles } from "../src/cargo/package-files.ts";
import { findNeeds } from "../src/dataset/checkout/crate-needs.ts";
import { readWorkspace } from "../src/dataset/checkout/workspace.ts";
import {
  type CodeSample,
  codeSamplesOf,
  crateFolderOf,
  readMizanJson,
  writeMizanJson,
} from "../src/dataset/mizan-json.ts";

/** Thirty lines in which most mutations find a site. Each `number` gives other names and constants. */
function part(number: number): string {
  return `/// A window of readings.
#[derive(Debug, Clone, Default)]
pub struct Window${number} {
    readings: Vec<u32>,
}

impl Window${number} {
    /// Sums the readings, weighing those above a limit.
    pub fn weigh_${number}<T: Into<u32> + Copy>(&self, limit: T) -> u32 {
        let mut total = ${number};
        for reading in &self.readings {
            // Large readings count double.
            if *reading > limit.into() {
                total += reading * 2;
            } else {
                total += reading;
            }
        }
        while total > 100_000 {
            total /= 3;
        }
        total
    }

    pub fn reading_${number}(&self, index: usize) -> u32 {
        let first = self.readings.as_ptr();
        unsafe { *first.add(index) }
    }
}

`;
}

/** Writes a checkout of `crates` different crates without dependencies, each one file of `parts` times thirty lines. */
export async function generateCheckout(root: string, crates: number, parts: number): Promise<string> {
  const samples = Array.from({ length: crates }, (_, crate) => {
    const id = `sample-${crate}-file`;
    const folder = join(root, crateFolderOf(id));
    const source = Array.from({ length: parts }, (_, index) => part(crate * parts + index)).join("");
    mkdirSync(join(folder, "src"), { recursive: true });
    writeFileSync(join(folder, "Cargo.toml"), `[package]\nname = "${id}"\nversion = "0.1.0"\nedition = "2021"\n`);
    writeFileSync(join(folder, "src/lib.rs"), source);
    return {
      path_to_crate: id,
      is_vulnerability: true,
      cwe_type: ["CWE-125"],
      vulnerable_functions: { "src/lib.rs": [`pub fn reading_${crate * parts}(&self, index: usize) -> u32`] },
      vulnerable_lines: { "src/lib.rs": [27] },
      deps: [],
    };
  });
  writeFileSync(join(root, "Cargo.toml"), '[workspace]\nresolver = "2"\nmembers = ["samples/*"]\n');
  await writeMizanJson(root, {
    general_information: { benchmark_name: "generated", rust_version: "", dataset_version: "1" },
    vulnerabilities: [{ id: "vuln-0001", code_samples: samples }],
  });
  return root;
}

/** How many samples of the checkout `before` have other Rust sources in `after`. */
export async function changedSamples(before: string, after: string): Promise<number> {
  const folders = codeSamplesOf(await readMizanJson(before)).map(({ path_to_crate }) => crateFolderOf(path_to_crate));
  return folders.filter(
    (folder) => !isDeepStrictEqual(readRustFiles(join(before, folder)), readRustFiles(join(after, folder))),
  ).length;
}

/** Narrows a checkout to the samples that need nothing from a registry. */
export async function dropSamplesWithDownloads(root: string): Promise<string> {
  const [manifest, workspace] = [await readMizanJson(root), await readWorkspace(root)];
  const kept = new Set<CodeSample>();
  for (const sample of codeSamplesOf(manifest)) {
    const { packages } = await findNeeds(workspace, sample);
    const manifests = await Promise.all(packages.map(({ folder }) => manifestIn(join(root, folder))));
    if (manifests.flatMap(dependenciesOf).every(([, { path }]) => path)) kept.add(sample);
  }
  const entries = manifest.vulnerabilities.map((entry) => ({
    ...entry,
    code_samples: entry.code_samples.filter((sample) => kept.has(sample)),
  }));
  const narrowed = { ...manifest, vulnerabilities: entries.filter(({ code_samples }) => code_samples.length > 0) };
  const members = codeSamplesOf(narrowed).map(({ path_to_crate }) => crateFolderOf(path_to_crate));
  writeFileSync(join(root, "Cargo.toml"), `[workspace]\nresolver = "2"\nmembers = ${JSON.stringify(members)}\n`);
  await writeMizanJson(root, narrowed);
  return root;
}
