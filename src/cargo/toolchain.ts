import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { InputError, messageOf } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { findProgram, runProgram } from "../base/process.ts";
import type { Reporter } from "../base/reporter.ts";
import { readUserText } from "../base/user-files.ts";
import { installedToolchain } from "../sandbox/toolchain.ts";

/** The programs that compile a project: themselves, not rustup's proxies. */
export interface BuildTools {
  readonly cargo: string;
  readonly rustc: string;
  readonly sysroot: string;
  /** All that `rustc -V` prints. */
  readonly description: string;
  /** The project's pin, if it could not be honoured. */
  readonly unmetPin?: string;
}

/** The first cargo with `--keep-going` is 1.74. */
const OLDEST_MINOR_VERSION = 74;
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

async function pinOf(folder: string): Promise<string | undefined> {
  for (const name of ["rust-toolchain", "rust-toolchain.toml"]) {
    const file = join(folder, name);
    if (await exists(file)) return channelIn((await readUserText(file)).trim(), file);
  }
  return dirname(folder) === folder ? undefined : pinOf(dirname(folder));
}

function channelIn(text: string, file: string): string | undefined {
  if (/^[\w.-]+$/.test(text)) return text;
  try {
    return pinSchema.safeParse(parse(text)).data?.toolchain.channel;
  } catch (cause) {
    throw new InputError(`${file} is not valid TOML: ${messageOf(cause)}`, { cause });
  }
}

async function toolsOfChannel(channel: string): Promise<BuildTools | undefined> {
  const rustup = findProgram("rustup");
  // A channel may be a path, and would then run a program that came with the project.
  if (rustup === undefined || !/^\w[\w.-]*$/.test(channel)) return undefined;
  const env = { ...process.env, RUSTUP_AUTO_INSTALL: "0" };
  const found = await runProgram(rustup, ["which", "--toolchain", channel, "rustc"], { cwd: "/", env });
  if (found.exitCode !== 0) return undefined;
  const rustc = found.stdout.trim();
  const cargo = join(dirname(rustc), "cargo");
  const description = (await runProgram(rustc, ["-V"])).stdout.trim();
  const isUsable = Number(/ 1\.(\d+)/.exec(description)?.[1]) >= OLDEST_MINOR_VERSION && (await exists(cargo));
  return isUsable ? { cargo, rustc, sysroot: dirname(dirname(rustc)), description } : undefined;
}
