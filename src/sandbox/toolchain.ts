import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { findProgram, runProgram } from "../base/process.ts";

/** The paths lead to the programs themselves, not to rustup's proxies, so no `rust-toolchain.toml` redirects them. */
export interface Toolchain {
  readonly sysroot: string;
  /** As in "1.95.0". */
  readonly version: string;
  /** All that `rustc -V` prints. */
  readonly description: string;
  /** The target triple of this machine. */
  readonly host: string;
  readonly cargo: string;
  readonly rustc: string;
  readonly rustdoc: string | undefined;
  readonly rustfmt: string | undefined;
}

/** The first release with `cargo --keep-going`. */
export const OLDEST_RUST_MINOR = 74;

let toolchain: Promise<Toolchain> | undefined;

/** The user's default toolchain, or the one that `RUSTUP_TOOLCHAIN` names. */
export function installedToolchain(): Promise<Toolchain> {
  toolchain ??= toolchainOf(findProgram("rustc"));
  return toolchain;
}

/** The toolchain that `compiler` belongs to. It may be a proxy of rustup. */
export async function toolchainOf(compiler: string | undefined): Promise<Toolchain> {
  if (compiler === undefined) throw missingRust("rustc is not on the PATH");
  const [printedSysroot, details] = await Promise.all([ask(compiler, "--print=sysroot"), ask(compiler, "-vV")]);
  const sysroot = printedSysroot.trim();
  const field = (name: string): string => new RegExp(`^${name}: (.*)$`, "m").exec(details)?.[1] ?? "unknown";
  const [cargo, rustc, rustdoc, rustfmt] = ["cargo", "rustc", "rustdoc", "rustfmt"].map((name) =>
    locate(name, sysroot),
  );
  if (cargo === undefined || rustc === undefined) throw missingRust("cargo is not installed");
  const description = details.split("\n", 1).join("");
  return { sysroot, version: field("release"), description, host: field("host"), cargo, rustc, rustdoc, rustfmt };
}

export function isSupported({ version }: Toolchain): boolean {
  return Number(version.split(".")[1]) >= OLDEST_RUST_MINOR;
}

async function ask(rustc: string, question: string): Promise<string> {
  // Asked from the root folder, where no project's pin applies.
  const env = { ...process.env, RUSTUP_AUTO_INSTALL: "0" };
  const { exitCode, stdout, stderr } = await runProgram(rustc, [question], { cwd: "/", env });
  if (exitCode !== 0) throw missingRust(`rustc does not start (${stderr.trim().split("\n", 1).join("")})`);
  return stdout;
}

function locate(name: string, sysroot: string): string | undefined {
  const inSysroot = join(sysroot, "bin", name);
  if (existsSync(inSysroot)) return inSysroot;
  // Some distributions keep each tool apart. A proxy of rustup exists even where its tool does not.
  const onPath = findProgram(name);
  return onPath === undefined || existsSync(join(onPath, "..", "rustup")) ? undefined : onPath;
}

function missingRust(cause: string): InputError {
  return new InputError(`No usable Rust toolchain: ${cause}. Run "mizan doctor" to see how to install one.`);
}
