import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists } from "../../src/base/files.ts";
import { runProgram } from "../../src/base/process.ts";
import { readRustFiles } from "../../src/cargo/package-files.ts";
import { mutateCrates } from "../../src/mutate/crates/mutate-crates.ts";
import { installedToolchain } from "../../src/sandbox/toolchain.ts";
import { writeFiles } from "../../src/testing/folders.ts";

export const REAL_CRATES = [
  { name: "byteorder", version: "1.4.0" },
  { name: "num-traits", version: "0.2.19" },
  { name: "num-bigint", version: "0.4.6" },
  { name: "itertools", version: "0.13.0" },
  { name: "thin-vec", version: "0.2.21" },
  { name: "smallvec", version: "1.16.7" },
  { name: "arrayvec", version: "0.7.9" },
];

const TEST_ENVIRONMENT = {
  CARGO_PROFILE_DEV_DEBUG: "0",
  CARGO_PROFILE_TEST_DEBUG: "0",
  CARGO_PROFILE_TEST_OPT_LEVEL: "0",
  CARGO_INCREMENTAL: "1",
  // Cases for each property test. With the default of 100 those of itertools run for half a minute.
  QUICKCHECK_TESTS: "25",
  CARGO_TERM_COLOR: "never",
};

/** One crate from the registry, kept in `folder` with one build folder for all its runs. */
export class RealCrate {
  constructor({ name, version }, folder, results) {
    Object.assign(this, { name, version, results });
    this.folder = join(folder, `${name}-${version}`);
    this.pristine = join(this.folder, "pristine");
    this.copy = join(this.folder, "copy");
  }

  /** The outcome of its tests, doctests and release build as published. */
  async baseline() {
    await this.#restore();
    return this.#test();
  }

  /** The engine's report and the outcome of the tests after these mutations. */
  async mutated(mutations) {
    await this.#restore();
    const { crates } = await mutateCrates({ root: this.copy, mutations });
    return { steps: crates[0].steps, tests: await this.#test() };
  }

  async #restore() {
    if (!(await exists(join(this.pristine, "Cargo.lock")))) await this.#download();
    rmSync(this.copy, { recursive: true, force: true });
    // Every file gets a new timestamp, so cargo cannot take an earlier build for this one.
    cpSync(this.pristine, this.copy, { recursive: true });
  }

  async #download() {
    const user = join(this.folder, "user");
    const manifest = `[package]\nname = "user"\nedition = "2021"\n[dependencies]\n${this.name} = "=${this.version}"\n`;
    writeFiles(user, { "Cargo.toml": manifest, "src/lib.rs": "" });
    const { packages } = JSON.parse(await succeed(cargo(["metadata", "--format-version=1"], user)));
    cpSync(dirname(packages.find(({ name }) => name === this.name).manifest_path), this.pristine, { recursive: true });
    await succeed(cargo(["fetch"], this.pristine));
  }

  #test() {
    const content = [readFileSync(join(this.copy, "Cargo.lock")), ...[...readRustFiles(this.copy)].flat()];
    return this.results(content, async () => {
      const env = { ...TEST_ENVIRONMENT, CARGO_TARGET_DIR: join(this.folder, "target") };
      const tests = await cargo(["test", "--tests", "--no-fail-fast"], this.copy, env);
      const doctests = await cargo(["test", "--doc"], this.copy, { ...env, RUSTDOC: await this.#mergingRustdoc() });
      const release = await cargo(["build", "--release"], this.copy, env);
      return {
        ok: [tests, doctests, release].every(({ exitCode }) => exitCode === 0),
        release: outcomeOf(release),
        tests: outcomeOf(tests),
        doctests: outcomeOf(doctests),
      };
    });
  }

  /** One program for all doctests builds in a second, where one for each takes a minute. The option is not yet stable. */
  async #mergingRustdoc() {
    const { rustdoc } = await installedToolchain();
    const options = "-Zunstable-options --merge-doctests=auto";
    const env = { ...process.env, RUSTC_BOOTSTRAP: "1" };
    if ((await runProgram(rustdoc, [...options.split(" "), "-V"], { env })).exitCode !== 0) return rustdoc;
    const script = join(this.folder, "rustdoc");
    writeFileSync(script, `#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec "${rustdoc}" ${options} "$@"\n`, { mode: 0o755 });
    return script;
  }
}

/** How the tests after a chain differ from those before. Removing comments removes doctests, and only may do that. */
export function differences(before, after, mutations) {
  const faults = [after.tests.errors, after.doctests.errors, after.release.errors].filter(Boolean);
  const lost = before.tests.passed.filter((name) => !after.tests.passed.includes(name));
  if (lost.length > 0 || after.tests.passed.length !== before.tests.passed.length) {
    faults.push(
      `${after.tests.passed.length} tests pass, not ${before.tests.passed.length}; missing: ${lost.slice(0, 5)}`,
    );
  }
  // A doctest is named after its item and its line, so only the number can be compared.
  if (after.doctests.passed.length !== before.doctests.passed.length && !mutations.includes("remove-comments")) {
    faults.push(`${after.doctests.passed.length} doctests pass, not ${before.doctests.passed.length}`);
  }
  return faults;
}

/** Sites applied, sites dropped because they did not compile, and sites dropped for any other reason. */
export function siteCounts(steps) {
  const dropped = steps.flatMap((step) => step.dropped);
  const total = (reasons) => reasons.reduce((sum, { count }) => sum + count, 0);
  const notCompiling = total(dropped.filter(({ reason }) => reason.startsWith("does not compile")));
  const applied = steps.reduce((sum, step) => sum + step.applied, 0);
  return { applied, notCompiling, otherwise: total(dropped) - notCompiling };
}

function outcomeOf({ exitCode, stdout, stderr }) {
  const passed = [...stdout.matchAll(/^test (.+) \.\.\. ok$/gm)].map(([, name]) => name);
  const failed = stdout.match(/^test .+ \.\.\. FAILED$/gm) ?? [];
  return { passed, errors: exitCode === 0 ? "" : [...failed, stderr.slice(-2000)].join("\n") };
}

async function cargo(args, cwd, env = {}) {
  const tools = await installedToolchain();
  return runProgram(tools.cargo, args, {
    cwd,
    env: { ...process.env, RUSTC: tools.rustc, RUSTDOC: tools.rustdoc, ...env },
  });
}

async function succeed(running) {
  const { exitCode, stdout, stderr } = await running;
  if (exitCode !== 0) throw new Error(stderr);
  return stdout;
}
