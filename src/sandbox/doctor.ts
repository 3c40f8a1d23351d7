import { messageOf, WorkError } from "../base/errors.ts";
import { findProgram, runProgram } from "../base/process.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { firstWorkingBackend, SANDBOX_KINDS } from "./backends/choose-backend.ts";
import { INSTALL_RUST, installCommand, linkerCommand, sandboxCommand } from "./backends/install-commands.ts";
import { openScratch, type Scratch } from "./scratch.ts";
import { installedToolchain, isSupported, OLDEST_RUST_MINOR } from "./toolchain.ts";

export interface Diagnosis {
  readonly need: string;
  readonly ok: boolean;
  /** The version that was found, or what went wrong. */
  readonly detail: string;
  /** What cannot be done without it. */
  readonly purpose: string;
  /** The command that installs it. Only where it is missing. */
  readonly fix?: string;
}

export interface Need {
  readonly need: string;
  readonly purpose: string;
  /** Really runs it. Gives its version, or throws. */
  check(scratch: Scratch, options: WorkOptions): Promise<string>;
  fix(): string;
}

const OLDEST_NODE = 20;
const RUST_RELEASES = `Supported: Rust 1.${OLDEST_RUST_MINOR} and later. Tried: 1.95 and a nightly 1.97, each with both of Cargo's build layouts.`;

const NEEDS: readonly Need[] = [
  {
    need: "Node.js",
    purpose: "every command",
    async check() {
      if (Number.parseInt(process.versions.node, 10) >= OLDEST_NODE) return process.version;
      throw new WorkError(`${process.version} is older than ${OLDEST_NODE}`);
    },
    fix: () => `nvm install ${OLDEST_NODE}`,
  },
  {
    need: "cargo",
    purpose: "mutating and evaluating",
    async check() {
      const toolchain = await installedToolchain();
      if (isSupported(toolchain)) return `${await firstLine(toolchain.cargo, ["-V"])}\n${RUST_RELEASES}`;
      throw new WorkError(`Rust ${toolchain.version} is older than 1.${OLDEST_RUST_MINOR}\n${RUST_RELEASES}`);
    },
    fix: () => (findProgram("rustup") ? "rustup update stable && rustup default stable" : INSTALL_RUST),
  },
  {
    need: "rustfmt",
    purpose: "the two format mutations, and every variant that has one",
    check: async () => firstLine((await installedToolchain().catch(() => undefined))?.rustfmt ?? "rustfmt", ["-V"]),
    // Where Rust is still to come, rustup will bring it.
    fix: () =>
      findProgram("rustc") && !findProgram("rustup") ? installCommand("rustfmt") : "rustup component add rustfmt",
  },
  {
    need: "C linker",
    purpose: "build scripts, procedural macros and tests",
    async check(scratch) {
      await firstLine("cc", ["-x", "c", "-", "-o", scratch.newPath()], "int main(void) { return 0; }\n");
      return firstLine("cc", ["--version"]);
    },
    fix: linkerCommand,
  },
  {
    need: "git",
    purpose: "datasets that are given by URL",
    check: () => firstLine("git", ["--version"]),
    fix: () => installCommand("git"),
  },
  {
    need: "sandbox",
    purpose: "running an agent",
    check: async (scratch, options) => (await firstWorkingBackend(SANDBOX_KINDS, scratch, options)).backend.version,
    // Bubblewrap shows the host's toolchain, so it cannot pass without one.
    fix: () => (findProgram("bwrap") && !findProgram("rustc") ? INSTALL_RUST : sandboxCommand()),
  },
];

/** Tries each thing that this machine must have. `more` are the needs of later stages. */
export async function diagnose(options: WorkOptions = {}, more: readonly Need[] = []): Promise<Diagnosis[]> {
  const scratch = await openScratch();
  const examine = async ({ need, purpose, check, fix }: Need): Promise<Diagnosis> => {
    try {
      return { need, ok: true, detail: await check(scratch, options), purpose };
    } catch (error) {
      options.signal?.throwIfAborted();
      return {
        need,
        ok: false,
        detail: messageOf(error).replace(/ Run "mizan doctor"[^\n]*/g, ""),
        purpose,
        fix: fix(),
      };
    }
  };
  return Promise.all([...NEEDS, ...more].map(examine)).finally(scratch.close);
}

async function firstLine(program: string, args: readonly string[], input?: string): Promise<string> {
  if (!program.includes("/") && findProgram(program) === undefined)
    throw new WorkError(`${program} is not on the PATH`);
  const { exitCode, stdout, stderr } = await runProgram(program, args, { input, cwd: "/" });
  const [line = ""] = (exitCode === 0 ? stdout : stderr).trim().split("\n");
  if (exitCode !== 0) throw new WorkError(`${program} fails: ${line}`);
  return line;
}
