import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { exists, isInside } from "../base/files.ts";
import { findProgram, type ProgramResult, runProgram } from "../base/process.ts";
import type { Reporter, WorkOptions } from "../base/reporter.ts";
import { readUserText } from "../base/user-files.ts";
import { installedToolchain, isSupported, type Toolchain, toolchainOf } from "../sandbox/toolchain.ts";
import { parseCargoManifest } from "./manifest.ts";

/** The toolchain that compiles a project. `unmetPin` is the project's pin, if it could not be honoured. */
export type BuildTools = Toolchain & Readonly<{ unmetPin?: string }>;

const pinSchema = z.object({ toolchain: z.object({ channel: z.string() }) });

/** The toolchain that `folder` pins if it is installed; else the default one, with a warning. */
export async function buildToolsFor(folder: string, reporter?: Reporter): Promise<BuildTools> {
  const [installed, pin] = await Promise.all([installedToolchain(), pinOf(resolve(folder))]);
  // As in rustup, the variable outranks the file.
  if (pin === undefined || pin === installed.version || process.env.RUSTUP_TOOLCHAIN) return installed;
  const pinned = await toolsOfChannel(pin);
  if (pinned !== undefined) return pinned;
  reporter?.warn(`Rust ${pin} is pinned, but is not installed or is too old. Using ${installed.description}.`);
  return { ...installed, unmetPin: pin };
}

/** Always that of the default toolchain, so that layout does not depend on a project's pin. */
export async function findRustfmt(): Promise<string> {
  const { rustfmt } = await installedToolchain();
  if (rustfmt === undefined) throw new InputError('rustfmt is not installed. Run "rustup component add rustfmt".');
  return rustfmt;
}

/** Runs a cargo command that reaches the registry and runs none of a crate's code. */
export async function askCargo(args: readonly string[], cwd: string, { signal }: WorkOptions): Promise<ProgramResult> {
  const { cargo, rustc } = await installedToolchain();
  // Where no lock file decides, take releases that this compiler can build. A quiet `cargo vendor` prints no settings.
  const settings = { RUSTC: rustc, CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS: "fallback", CARGO_TERM_QUIET: "false" };
  return runProgram(cargo, [...args, "--color=never"], { cwd, signal, env: { ...process.env, ...settings } });
}

async function pinOf(folder: string): Promise<string | undefined> {
  for (const name of ["rust-toolchain", "rust-toolchain.toml"]) {
    const file = join(folder, name);
    if (await exists(file)) return channelIn((await readUserText(file)).trim(), file);
  }
  return dirname(folder) === folder ? undefined : pinOf(dirname(folder));
}

function channelIn(text: string, file: string): string | undefined {
  return /^[\w.-]+$/.test(text) ? text : pinSchema.safeParse(parseCargoManifest(text, file)).data?.toolchain.channel;
}

async function toolsOfChannel(channel: string): Promise<BuildTools | undefined> {
  const rustup = findProgram("rustup");
  // A channel may be a path, and would then run a program that came with the project.
  if (rustup === undefined || !/^\w[\w.-]*$/.test(channel)) return undefined;
  const env = { ...process.env, RUSTUP_AUTO_INSTALL: "0" };
  const found = await runProgram(rustup, ["which", "--toolchain", channel, "rustc"], { cwd: "/", env });
  if (found.exitCode !== 0) return undefined;
  const toolchain = await toolchainOf(found.stdout.trim()).catch(() => undefined);
  // Another toolchain's cargo, found on the PATH, may not fit this compiler.
  return toolchain && isSupported(toolchain) && isInside(toolchain.sysroot, toolchain.cargo) ? toolchain : undefined;
}
