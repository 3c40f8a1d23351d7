import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { codeOf, InputError, messageOf } from "../../base/errors.ts";
import { exists, isInside, writeAtomic } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import { findProgram, runProgram } from "../../base/process.ts";
import { type Reporter, silentReporter, warnOnce } from "../../base/reporter.ts";
import { readUserText } from "../../base/user-files.ts";
import { CLOSE_INHERITED, ISOLATION, mirrored } from "../backends/backend.ts";
import { installedToolchain, type Toolchain } from "../toolchain.ts";

export interface BuildCommand {
  /** A direct path from `installedToolchain()`. */
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** Only what the build needs beyond the toolchain, such as `CARGO_TARGET_DIR`. */
  readonly env?: Readonly<Record<string, string>>;
  /** Absolute paths, which are the same inside. The system, the toolchain and cargo's downloads need not be named. */
  readonly readable?: readonly string[];
  /** Absolute paths that exist. */
  readonly writable: readonly string[];
}

/** What to start instead: `runProgram(program, args, { cwd, env })`. Killing it ends the whole build. */
interface ConfinedCommand {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly confined: boolean;
}

type Confinement = Readonly<{ bwrap: string; args: readonly string[] }> | Readonly<{ problem: string }>;

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store", "/etc/alternatives", "/etc/ld.so.cache"];

const DOWNLOADS = ["registry", "git"];
const UNCONFINED = "Build scripts and procedural macros run without a sandbox";

const LAUNCHER = ["bash", "--norc", "-c", `${CLOSE_INHERITED}; exec "$@"`, "build"];

/** Variables that change what compiles. A sandbox hides them, and a result must not depend on having one. */
const BUILD_SETTINGS =
  /^(RUST(DOC)?FLAGS|RUSTC_\w+|CARGO_(ENCODED|BUILD|PROFILE|TERM)_\w+|CARGO_TARGET_\w+_RUSTFLAGS)$/;

let confinement: Promise<Confinement> | undefined;

/**
 * Wraps a cargo or rustc command so that build scripts and procedural macros get no network, host file or host variable.
 * Cargo is offline there: run `cargo fetch` first. Without bubblewrap the command stays as it is, with one warning.
 */
export async function confineBuild(
  command: BuildCommand,
  reporter: Reporter = silentReporter,
): Promise<ConfinedCommand> {
  const { program, args, cwd, readable = [], writable } = command;
  const toolchain = await installedToolchain();
  confinement ??= prepareConfinement(toolchain);
  const prepared = await confinement;
  const tools = { RUSTC: toolchain.rustc, RUSTDOC: toolchain.rustdoc, CARGO_NET_OFFLINE: "true", ...command.env };
  if ("problem" in prepared) {
    warnOnce(reporter, `${UNCONFINED}: ${prepared.problem}. See "mizan doctor".`);
    return { program, args, cwd, env: { ...(await hostEnvironment()), ...tools }, confined: false };
  }
  const downloads = DOWNLOADS.map((name) => join(cargoHome(), name));
  const mounts = [
    ...[...downloads, ...readable].map((path) => ({ path, option: "--ro-bind-try" })),
    ...writable.map((path) => ({ path, option: "--bind" })),
  ]
    // An inner folder is mounted after the one around it, and so keeps its own access.
    .sort((a, b) => a.path.length - b.path.length)
    .flatMap(({ path, option }) => [option, path, path]);
  return {
    program: prepared.bwrap,
    args: [...prepared.args, ...mounts, "--chdir", cwd, "--", ...LAUNCHER, program, ...args],
    cwd,
    env: { ...confinedEnvironment(toolchain), ...tools },
    confined: true,
  };
}

export function cargoHome(): string {
  return resolve(process.env.CARGO_HOME || join(homedir(), ".cargo"));
}

/** Ours, less the user's build settings: those in variables, and those in the configuration in cargo's home. */
async function hostEnvironment(): Promise<NodeJS.ProcessEnv> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !BUILD_SETTINGS.test(name)));
  const sources = await sourceSettings();
  if (sources === undefined) return env;
  const home = dirname(sources.file);
  for (const name of DOWNLOADS) {
    await symlink(join(cargoHome(), name), join(home, name)).catch((error) => {
      if (codeOf(error) !== "EEXIST") throw error;
    });
  }
  return { ...env, CARGO_HOME: home };
}

function confinedEnvironment({ cargo }: Toolchain): NodeJS.ProcessEnv {
  const indexes = Object.entries(process.env).filter(([name]) => /^CARGO_REGISTRIES_\w+_(INDEX|PROTOCOL)$/.test(name));
  const path = [dirname(cargo), "/usr/local/bin", "/usr/bin", "/bin"].join(delimiter);
  return { ...Object.fromEntries(indexes), PATH: path, HOME: "/tmp", LANG: "C.UTF-8", CARGO_HOME: cargoHome() };
}

async function prepareConfinement(toolchain: Toolchain): Promise<Confinement> {
  const bwrap = findProgram("bwrap");
  if (bwrap === undefined) return { problem: "bubblewrap is not installed" };
  const { sysroot, cargo } = toolchain;
  const tools = [sysroot, cargo].filter(
    (path) => ![...SYSTEM, sysroot].some((to) => to !== path && isInside(to, path)),
  );
  const args = [
    ...ISOLATION,
    // Bubblewrap does not wait for an init of its own, and the build's CPU time would go uncounted.
    "--as-pid-1",
    ...mirrored(SYSTEM),
    ...["--tmpfs", "/tmp"],
    ...tools.flatMap((path) => ["--ro-bind", path, path]),
    ...(await sourceMounts()),
  ];
  const { exitCode, stderr } = await runProgram(bwrap, [...args, "--", ...LAUNCHER, cargo, "-V"], {
    env: confinedEnvironment(toolchain),
  });
  return exitCode === 0 ? { bwrap, args } : { problem: `bubblewrap does not start (${stderr.trim()})` };
}

async function sourceMounts(): Promise<string[]> {
  const sources = await sourceSettings();
  if (sources === undefined) return [];
  const { file, folders } = sources;
  return ["--ro-bind", file, join(cargoHome(), "config.toml"), ...folders.flatMap((at) => ["--ro-bind-try", at, at])];
}

/** A copy of the part of the user's cargo configuration that says where crates come from. The rest may hold tokens. */
async function sourceSettings(): Promise<Readonly<{ file: string; folders: string[] }> | undefined> {
  const path = ["config", "config.toml"].map((name) => join(cargoHome(), name)).find(existsSync);
  if (path === undefined) return undefined;
  const { parse, stringify } = await import("smol-toml");
  const { source = {}, registries = {} } = await readUserText(path)
    .then((text) => parse(text) as Record<string, Record<string, Record<string, string>>>)
    .catch((cause) => {
      // The parser's further lines quote the file.
      throw new InputError(`Cannot use ${path}: ${messageOf(cause).split("\n", 1).join("")}`);
    });
  const indexes = Object.entries(registries).map(([name, { index, protocol }]) => [name, { index, protocol }]);
  const folders: string[] = [];
  for (const place of Object.values(source)) {
    for (const key of ["directory", "local-registry"].filter((name) => typeof place[name] === "string")) {
      place[key] = resolve(cargoHome(), "..", `${place[key]}`);
      folders.push(place[key]);
    }
  }
  const settings = stringify({ source, registries: Object.fromEntries(indexes) });
  const file = cachePath("cargo-sources", digestOf(cargoHome(), settings).slice(0, 16), "config.toml");
  if (!(await exists(file))) await writeAtomic(file, settings);
  return { file, folders };
}
