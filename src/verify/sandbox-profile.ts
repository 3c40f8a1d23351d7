import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { lstat, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { WorkError } from "../base/errors.ts";
import { digestOf } from "../base/hash.ts";
import { cachePath, packagePath } from "../base/paths.ts";
import { findProgram } from "../base/process.ts";
import type { WorkOptions } from "../base/reporter.ts";
import type { Backend, Mount } from "../sandbox/backends/backend.ts";
import { chooseBackend } from "../sandbox/backends/choose-backend.ts";
import { MIB } from "../sandbox/limits.ts";
import { type SandboxPlan, withSandbox, workspaceOf } from "../sandbox/open-sandbox.ts";
import type { CommandResult, Sandbox, SandboxChoice } from "../sandbox/sandbox.ts";
import type { Scratch } from "../sandbox/scratch.ts";
import { lastLines } from "./reports.ts";

/** Sandboxes that have the checkers, which an agent's never has. */
export interface CheckerProfile {
  /** Changes with the compiler, the system and our part of the checkers. */
  readonly key: string;
  /** Changes with the compiler and the system only. */
  readonly system: string;
  /** What `rustc -V` prints in the sandbox. */
  readonly rustc: string;
  readonly scratch: Scratch;
  readonly signal: AbortSignal | undefined;
  inSandbox<T>(plan: Omit<SandboxPlan, "folder">, use: (box: CheckerSandbox) => Promise<T>): Promise<T>;
  /** Throws if valgrind is missing or does not start. */
  valgrindVersion(): Promise<string>;
}

export interface CheckerSandbox extends Pick<Sandbox, "readFile"> {
  /** Where `/workspace` is on the host. */
  readonly workspace: string;
  run(command: string, timeoutMs?: number): Promise<CommandResult>;
  /** Moves a folder out of the workspace, to a path on the host. */
  take(name: string, destination: string): Promise<void>;
}

/** Holds what assets/checkers is compiled to. */
export const TOOLS = "/opt/checkers";
const VALGRIND_FOLDER = "/opt/valgrind";
/** Starts a command that calls `valgrind`. An image may bring its own. */
export const FIND_VALGRIND = `[ ! -d ${VALGRIND_FOLDER} ] || export PATH=${VALGRIND_FOLDER}:$PATH VALGRIND_LIB=${VALGRIND_FOLDER}/lib;`;

const BUILD_TIMEOUT_MS = 30 * 60_000;
const TOOL_SOURCES = ["supervise.rs", "guard.rs"];
const RUSTC = "rustc --edition=2021 --cap-lints=allow -Cstrip=debuginfo";
const GUARD = `${RUSTC} guard.rs --crate-type=rlib --crate-name=mizan_guard`;
const BUILD_TOOLS = [
  `${RUSTC} supervise.rs --out-dir tools`,
  `${GUARD} --out-dir tools/plain`,
  `${GUARD} --out-dir tools/asan --cfg asan`,
  `${GUARD} --out-dir tools/sizes --cfg asan --cfg sizes`,
].join(" && ");

export async function openProfile(choice: SandboxChoice, scratch: Scratch, work: WorkOptions): Promise<CheckerProfile> {
  const { signal } = work;
  const { backend, rustc } = await chooseBackend(choice, scratch, { ...work, withCheckers: true });
  const sources = TOOL_SOURCES.map((path) => ({ path, content: readFileSync(packagePath("assets/checkers", path)) }));
  const system = `${rustc} ${backend.kind} ${backend.system ?? backend.version}`;
  const key = digestOf(system, BUILD_TOOLS, ...sources.map(({ content }) => content)).slice(0, 16);

  const sandboxesOf =
    (from: Backend): CheckerProfile["inSandbox"] =>
    async (plan, use) => {
      const folder = scratch.newPath();
      const whole = { ...plan, folder, limits: { shownBytes: 8 * MIB, ...plan.limits } };
      return withSandbox(from, whole, (sandbox) => use(checkerSandbox(sandbox, workspaceOf(folder), signal)));
    };

  const tools = cachePath("verify", "tools", key);
  await scratch.cached(tools, (draft) =>
    sandboxesOf(backend)({ workspace: sources }, async (box) => {
      const { exitCode, output } = await box.run(BUILD_TOOLS);
      if (exitCode !== 0) throw new WorkError(`the checkers do not build: ${lastLines(output)}`);
      await box.take("tools", draft);
    }),
  );

  const valgrind = backend.kind === "bubblewrap" ? valgrindMounts() : [];
  const mounts = [{ source: tools, target: TOOLS, writable: false }, ...valgrind];
  const inSandbox = sandboxesOf({
    ...backend,
    launch: (command, own, limits) => backend.launch(command, [...own, ...mounts], limits),
  });
  let version: Promise<string> | undefined;
  const valgrindVersion = (): Promise<string> => {
    version ??= inSandbox({ workspace: [] }, async (box) => {
      const { exitCode, output } = await box.run(`${FIND_VALGRIND} valgrind --version`);
      if (exitCode === 0) return output.trim();
      const problem = output.includes("command not found")
        ? "is not installed"
        : `does not start: ${lastLines(output)}`;
      throw new WorkError(`valgrind ${problem}`);
    });
    return version;
  };
  return { key, system, rustc, scratch, signal, inSandbox, valgrindVersion };
}

function checkerSandbox(sandbox: Sandbox, workspace: string, signal: AbortSignal | undefined): CheckerSandbox {
  return {
    workspace,
    run: (command, timeoutMs = BUILD_TIMEOUT_MS) => sandbox.run(command, { timeoutMs, signal }),
    readFile: (name) => sandbox.readFile(name),
    async take(name, destination) {
      // A build script could have left a link to a folder of the host.
      if (!(await lstat(join(workspace, name))).isDirectory()) throw new WorkError(`the build left no folder ${name}`);
      await rename(join(workspace, name), destination);
    },
  };
}

/** The host's valgrind, in a place of its own: bubblewrap's sandbox hides the usual one. */
function valgrindMounts(): Mount[] {
  const found = findProgram("valgrind");
  if (found === undefined) return [];
  const program = realpathSync(found);
  const prefixes = [dirname(dirname(program)), "/usr/local", "/usr"];
  const parents = ["libexec", "lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"];
  const library = prefixes
    .flatMap((prefix) => parents.map((parent) => join(prefix, parent, "valgrind")))
    .find((folder) => existsSync(folder) && readdirSync(folder).some((name) => name.startsWith("memcheck-")));
  // On Debian the program is a script, which starts the one beside it.
  const launcher = [`${program}.bin`].find(existsSync) ?? program;
  return [
    { source: launcher, target: `${VALGRIND_FOLDER}/valgrind`, writable: false },
    ...(library === undefined ? [] : [{ source: library, target: `${VALGRIND_FOLDER}/lib`, writable: false }]),
  ];
}

/** Words as one line of bash. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}
