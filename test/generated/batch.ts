import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../src/base/paths.ts";
import { runProgram } from "../../src/base/process.ts";
import { mutateCrates } from "../../src/mutate/crates/mutate-crates.ts";
import { installedToolchain } from "../../src/sandbox/toolchain.ts";
import { writeFiles } from "../../src/testing/folders.ts";
import { EDITIONS, editionOf, programOf } from "./program.ts";

/** Seconds of CPU and blocks of output, which end a program that a rewrite has made endless. */
const LIMITS = "ulimit -t 20; ulimit -f 100000";
const MANIFEST = `[workspace]\n[[bin]]\nname = "main"\npath = "src/main.rs"\ntest = false\nbench = false\n`;

/** The programs with these seeds, as crates of one edition and at most `size` modules. */
export function batchesOf(seeds, size) {
  return EDITIONS.flatMap((edition) => {
    const own = seeds.filter((seed) => editionOf(seed) === edition);
    return Array.from(
      { length: Math.ceil(own.length / size) },
      (_, at) => new Batch(own.slice(at * size, (at + 1) * size)),
    );
  });
}

class Batch {
  #baseline;

  constructor(seeds) {
    this.seeds = seeds;
    this.edition = editionOf(seeds[0]);
  }

  /**
   * Mutates the programs and runs them. Gives the engine's steps, how many programs changed, and one entry of
   * `differences` for each program that logs something else, with its mutated text.
   */
  async compare(mutations, mutate = (root) => mutateCrates({ root, mutations, ignore: ["support.rs", "main.rs"] })) {
    const root = mkdtempSync(join(tmpdir(), "mizan-generated-"));
    try {
      writeFiles(root, this.#files());
      this.#baseline ??= await this.#run(root);
      const unfinished = this.seeds.find((seed) => !this.#baseline.has(seed));
      if (unfinished !== undefined)
        throw new Error(`The program of seed ${unfinished} does not finish even unmutated.`);
      const { crates } = await mutate(root);
      const [logs, texts] = [await this.#run(root), modulesIn(root)];
      // After a crash or a hang, the later programs have not run.
      const stop = this.seeds.findIndex((seed) => !logs.has(seed));
      const differences = this.seeds
        .slice(0, stop < 0 ? undefined : stop + 1)
        .filter((seed) => logs.get(seed) !== this.#baseline.get(seed))
        .map((seed) => ({
          seed,
          detail: firstDifference(this.#baseline.get(seed), logs.get(seed)),
          mutated: texts.get(seed),
        }));
      const changed = this.seeds.filter((seed) => texts.get(seed).trim() !== programOf(seed).trim()).length;
      return { steps: crates[0].steps, changed, differences };
    } finally {
      rmSync(root, { recursive: true, force: true });
    }
  }

  #files() {
    // `main.rs` is not mutated, so it finds the functions through a table, which follows their renames.
    const entries = this.seeds.map((seed) => `(${seed}, p${seed}::run${seed})`);
    const table = `pub const ALL: &[(u64, fn() -> Option<i32>)] = &[${entries.join(", ")}];\n`;
    const main = "fn main() { for &(seed, program) in programs::ALL { support::drive(seed, program) } }";
    return {
      "Cargo.toml": `[package]\nname = "generated"\nversion = "0.0.0"\nedition = "${this.edition}"\n${MANIFEST}`,
      "src/main.rs": `#![allow(warnings)]\nmod programs;\nmod support;\n${main}\n`,
      "src/programs.rs": table + this.seeds.map(programOf).join(""),
      "src/support.rs": readFileSync(packagePath("testdata/generated/support.rs"), "utf8"),
    };
  }

  /** The log of each program that finished. */
  async #run(root) {
    const { rustc, sysroot, host } = await installedToolchain();
    const flags = [`--edition=${this.edition}`, "-Cprefer-dynamic", "-Ccodegen-units=1", "--error-format=short"];
    const build = await runProgram(rustc, [...flags, "src/main.rs"], { cwd: root });
    if (build.exitCode !== 0) {
      const line = Number(/programs\.rs:(\d+)/.exec(build.stderr)?.[1]);
      const before = readFileSync(join(root, "src/programs.rs"), "utf8").split("\n", line).join("\n");
      const seed = [...before.matchAll(/\bmod p(\d+)/g)].at(-1)?.[1];
      throw new Error(`The program of seed ${seed} does not build:\n${build.stderr.slice(0, 3000)}`);
    }
    const env = { LD_LIBRARY_PATH: join(sysroot, "lib/rustlib", host, "lib") };
    await runProgram("/bin/sh", ["-c", `${LIMITS}; exec ./main > log`], { cwd: root, env });
    const lines = readFileSync(join(root, "log"), "utf8").split("\n").slice(0, -1);
    return new Map(lines.map((line) => [Number.parseInt(line, 10), line]));
  }
}

function modulesIn(root) {
  const [, ...modules] = readFileSync(join(root, "src/programs.rs"), "utf8").split(/(?=pub mod p\d)/);
  return new Map(modules.map((text) => [Number(/\d+/.exec(text)[0]), text]));
}

function firstDifference(before, after) {
  if (after === undefined) return "it crashes or does not finish";
  const [old, now] = [before.split(" "), after.split(" ")];
  const at = old.findIndex((event, index) => event !== now[index]);
  const around = (events) => events.slice(Math.max(0, at - 3), at + 5).join(" ");
  return `"${around(old)}" became "${around(now)}"`;
}
