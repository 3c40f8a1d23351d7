import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { silentReporter } from "../base/reporter.ts";
import { temporaryFolder } from "./folders.ts";

export const FIRST_BYTE = "pub fn first(bytes: &[u8]) -> u8 {\n    unsafe { *bytes.get_unchecked(0) }\n}\n";

export function cargoToml(name, rest = "", version = "0.1.0") {
  return `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n${rest}`;
}

/**
 * The files of a dataset. A sample is `{ id, fixed?, files?, labels?, entry? }`: `id` is `vulnerability/name-level`, and
 * `labels` and `entry` override fields of `mizan.json`. By default it is `FIRST_BYTE`, rightly labelled.
 */
export function datasetFiles(samples) {
  const entries = new Map();
  const files = {};
  for (const { id, fixed = false, files: own, labels, entry } of samples) {
    const [vulnId, name] = id.split("/");
    if (!entries.has(vulnId))
      entries.set(vulnId, { id: vulnId, crate_name: vulnId, year: 2020, ...entry, code_samples: [] });
    entries.get(vulnId).code_samples.push({
      path_to_crate: id,
      is_vulnerability: !fixed,
      cwe_type: fixed ? [] : ["CWE-125"],
      vulnerable_functions: fixed ? {} : { "src/lib.rs": ["pub fn first(bytes: &[u8]) -> u8"] },
      vulnerable_lines: fixed ? {} : { "src/lib.rs": [2] },
      deps: [],
      ...labels,
    });
    for (const [path, content] of Object.entries({ "Cargo.toml": cargoToml(name), "src/lib.rs": FIRST_BYTE, ...own })) {
      files[`samples/${id}/${path}`] = content;
    }
  }
  const general_information = { benchmark_name: "test", rust_version: "rustc 1.80.0", dataset_version: "1.0.0" };
  return {
    "mizan.json": JSON.stringify({ general_information, vulnerabilities: [...entries.values()] }, null, 2),
    ...files,
  };
}

export function datasetFolder(samples, otherFiles = {}) {
  return temporaryFolder({ ...datasetFiles(samples), ...otherFiles });
}

/** The text of every file below `folder`, by path. */
export function snapshotOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "latin1")]));
}

export function warningCollector() {
  const warnings = [];
  return { warnings, reporter: { ...silentReporter, warn: (message) => warnings.push(message) } };
}
