import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import pMap from "p-map";
import { packagePath } from "../../src/base/paths.ts";
import { runProgram } from "../../src/base/process.ts";
import { mutateCrates } from "../../src/mutate/crates/mutate-crates.ts";
import { installedToolchain } from "../../src/sandbox/toolchain.ts";
import { writeFiles } from "../../src/testing/folders.ts";

const PROGRAM_LIMIT_MS = 60_000;

/** Programs that a naive rewrite breaks, each with the mutations that must change it and its right output. */
export const TRAPS = ["traps", "more-traps"].flatMap((folder) =>
  readdirSync(packagePath("testdata", folder))
    .filter((file) => file.endsWith(".rs"))
    .map((file) => readTrap(packagePath("testdata", folder), file.replace(/\.rs$/, ""))),
);

/** Here the named mutations have no safe site. They must say so in the log. */
const WITHOUT_SAFE_SITE = new Set(["const-eval-budget"]);

function readTrap(folder, name) {
  const text = readFileSync(join(folder, `${name}.rs`), "utf8");
  const header = (key) => new RegExp(`// ${key}: (.*)`).exec(text)[1];
  const stdout = readFileSync(join(folder, `${name}.stdout`), "utf8");
  const profiles = text.includes("// profile: release") ? ["debug", "release"] : ["debug"];
  return { name, text, stdout, profiles, edition: header("edition"), mutations: header("mutations").split(/,\s*/) };
}

/** Mutates each trap as a crate of its own, all in one workspace, then builds and runs what came out. */
export async function runTraps(traps, mutations, seed, results) {
  const root = mkdtempSync(join(tmpdir(), "mizan-traps-"));
  try {
    writeWorkspace(root, traps);
    const { crates } = await mutateCrates({ root, mutations, seed });
    const outcomeOf = async (trap) => {
      const text = readFileSync(join(root, trap.name, "src/main.rs"), "utf8");
      const outputs = [];
      for (const profile of trap.profiles) {
        const build = () => buildAndRun(join(root, trap.name), trap.edition, profile);
        outputs.push((await results([trap.edition, profile, text], build)).printed);
      }
      const printed = outputs.find((output) => output !== trap.stdout) ?? trap.stdout;
      return { trap, text, printed, steps: crates.find(({ folder }) => folder === trap.name).steps };
    };
    return await pMap(traps, outcomeOf, { concurrency: availableParallelism() });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** What is wrong with an outcome of the chain of this name. */
export function faultsOf({ trap, text, printed, steps }, chainName) {
  const faults = [];
  if (printed !== trap.stdout) faults.push(`${trap.name} prints something else:\n${printed}`);
  if (!trap.mutations.includes(chainName)) return faults;
  if (WITHOUT_SAFE_SITE.has(trap.name)) {
    if (Object.keys(steps[0].left_alone).length === 0) faults.push(`${trap.name} has no reason in its log`);
  } else if (text === trap.text) faults.push(`${trap.name} was not changed`);
  return faults;
}

/** The mutations of a chain that changed none of the traps. To print the same after those shows nothing. */
export function idleMutations(outcomes) {
  const steps = outcomes.filter(({ trap, text }) => text !== trap.text).flatMap((outcome) => outcome.steps);
  const busy = new Set(steps.filter(({ applied }) => applied > 0).map(({ mutation }) => mutation));
  return [...new Set(outcomes.flatMap((outcome) => outcome.steps.map(({ mutation }) => mutation)))].filter(
    (name) => !busy.has(name),
  );
}

function writeWorkspace(root, traps) {
  const members = JSON.stringify(traps.map(({ name }) => name));
  writeFiles(root, { "Cargo.toml": `[workspace]\nresolver = "2"\nmembers = ${members}\n` });
  for (const { name, edition, text } of traps) {
    const manifest = `[package]\nname = "${name}"\nversion = "0.0.0"\nedition = "${edition}"\n`;
    const program = `[[bin]]\nname = "main"\npath = "src/main.rs"\ntest = false\nbench = false\n`;
    writeFiles(join(root, name), { "Cargo.toml": manifest + program, "src/main.rs": text });
  }
}

async function buildAndRun(folder, edition, profile) {
  const { rustc, sysroot, host } = await installedToolchain();
  // Linking the standard library statically would take longer than compiling the program.
  const flags = [
    `--edition=${edition}`,
    "-Cprefer-dynamic",
    "-Ccodegen-units=1",
    ...(profile === "release" ? ["-O"] : []),
  ];
  const build = await runProgram(rustc, [...flags, "src/main.rs"], { cwd: folder });
  if (build.exitCode !== 0) return { ok: false, printed: build.stderr };
  const env = { LD_LIBRARY_PATH: join(sysroot, "lib/rustlib", host, "lib") };
  const run = await runProgram(join(folder, "main"), [], { env, signal: AbortSignal.timeout(PROGRAM_LIMIT_MS) });
  const ok = run.exitCode === 0;
  return { ok, printed: ok ? run.stdout : `${run.stdout}${run.stderr}exit code ${run.exitCode}` };
}
