import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { tokenize } from "../rust/syntax/tokens.ts";
import { temporaryFolder } from "./folders.ts";

export function cargoManifest(name, more = "") {
  return `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
}

/** A checkout of samples by name. Each has `files` (a string is `src/lib.rs`), and may have `lines` and `functions` of it. */
export function checkoutOf(samples) {
  const files = { "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["samples/*"]\n' };
  const codeSamples = Object.entries(samples).map(([name, { files: own, lines, functions }]) => {
    const all = { "Cargo.toml": cargoManifest(name), ...(typeof own === "string" ? { "src/lib.rs": own } : own) };
    for (const [path, text] of Object.entries(all)) files[`samples/${name}/${path}`] = text;
    return {
      path_to_crate: name,
      is_vulnerability: lines !== undefined,
      cwe_type: [],
      vulnerable_functions: functions ? { "src/lib.rs": functions } : {},
      vulnerable_lines: lines ? { "src/lib.rs": lines } : {},
      deps: [],
    };
  });
  const general = { benchmark_name: "test", rust_version: "1", dataset_version: "1" };
  const manifest = { general_information: general, vulnerabilities: [{ id: "vuln-1", code_samples: codeSamples }] };
  return temporaryFolder({ ...files, "mizan.json": JSON.stringify(manifest) });
}

/** The text of every file below `folder`, by path. */
export function treeOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).sort();
  const files = paths.filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

export function libIn(checkout, name) {
  return readFileSync(join(checkout, "samples", name, "src/lib.rs"), "utf8");
}

export function jsonIn(folder, name) {
  return JSON.parse(readFileSync(join(folder, name), "utf8"));
}

/** The entries of a checkout's `mizan.json`, by sample. */
export function labelsIn(folder) {
  const samples = jsonIn(folder, "mizan.json").vulnerabilities.flatMap(({ code_samples }) => code_samples);
  return Object.fromEntries(samples.map((sample) => [sample.path_to_crate, sample]));
}

/** A user's mutation with one site for each token for which `rewrite` gives a new spelling. */
export function respelling(name, rewrite, traits = {}) {
  return {
    name,
    ...traits,
    *sites({ crate }) {
      for (const { path, text } of crate.files) {
        for (const { text: word, start, end } of tokenize(text)) {
          const [span, spelling] = [{ start, end }, rewrite(word)];
          if (spelling) yield { edits: [{ file: path, span, parts: [{ text: spelling, replaces: span }] }] };
        }
      }
    },
  };
}

/** What a plain `cargo check` of every target says against the workspace in `folder`. Empty if it passes. */
export function cargoErrors(folder) {
  const args = ["check", "--quiet", "--workspace", "--all-targets", "--message-format=short"];
  const env = { ...process.env, CARGO_TARGET_DIR: temporaryFolder() };
  const { status, stderr } = spawnSync("cargo", args, { cwd: folder, env, encoding: "utf8" });
  return status === 0 ? "" : stderr;
}
