import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join, posix } from "node:path";
import { WorkError } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { cachePath } from "../../base/paths.ts";
import { type ProgramResult, runProgram } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { type HeldFolder, holdFolder, makeTemporaryFolder } from "../../base/temporary-folder.ts";
import { type BuildLimits, buildLimits, describeLimit } from "../../sandbox/build/build-limits.ts";
import type { BuildCommand } from "../../sandbox/build/confined-build.ts";
import { type LimitedResult, runBuild } from "../../sandbox/build/run-limited.ts";
import { cargoError, machineFaultIn, NoVerdict, needsNetwork, unbuiltPackages } from "../cargo-failures.ts";
import { METADATA_ARGUMENTS, type Package, parseMetadata } from "../metadata.ts";
import { listRustFiles } from "../package-files.ts";
import type { BuildTools } from "../toolchain.ts";
import { type Output, outputsIn, removeOutputs, withoutBuildPaths } from "./build-outputs.ts";
import { setsCompilerFlags, usesOnlyRegistries } from "./cargo-settings.ts";
import { mirror } from "./mirror.ts";
import { parseCall, RECORDER, settingsOf, type Unit } from "./unit.ts";

/** Packages of one cargo workspace. Folders are relative to `top`, with `/` between the parts. */
export interface Layout {
  /** A real path that holds the workspace and its path dependencies. */
  readonly top: string;
  /** What a build may read of `top`, as real paths. */
  readonly readable: readonly string[];
  readonly workspaceFolder: string;
  /** The packages whose sources may change. */
  readonly packageFolders: readonly string[];
  /** Files to put in place of the user's, such as a narrower `Cargo.toml`. */
  readonly replaced: ReadonlyMap<string, string>;
  /** Whether each package that is reached by path is a member, and so is built by our own calls. */
  readonly onlyMembersByPath: boolean;
}

export interface BuildOptions extends WorkOptions {
  readonly tools: BuildTools;
  readonly jobs: number;
}

export interface Plan {
  readonly units: readonly Unit[];
  /** Why cargo left some units out. */
  readonly problem?: string;
  /** The limit that a part of the build passed, in words. */
  readonly overLimit?: string;
  /** The names of the packages that failed. */
  readonly unbuilt?: readonly string[];
  /** The units that an earlier plan gave other settings. They keep those. */
  readonly reconfigured?: readonly Unit[];
}

const CARGO_FAILED = 101;
/** Nothing that we build is kept for debugging, and a project's compiler cache is not in the sandbox. */
const CARGO_SETTINGS = {
  CARGO_INCREMENTAL: "0",
  CARGO_PROFILE_DEV_DEBUG: "0",
  // The default of 256 for build scripts, macros and their dependencies costs a fifth more CPU time.
  CARGO_PROFILE_DEV_BUILD_OVERRIDE_CODEGEN_UNITS: "1",
  RUSTC_WRAPPER: "",
  CARGO_TERM_QUIET: "false",
};

/** A private copy of a workspace, in which cargo builds the dependencies and tells how to check the members. */
export class WorkspaceCopy {
  readonly layout: Layout;
  readonly options: BuildOptions;
  readonly folder: string;
  /** Every unit planned so far, by id. */
  readonly units = new Map<string, Unit>();
  readonly #temporary: HeldFolder;
  readonly #outputs: Output[] = [];
  #members: readonly Package[] = [];
  #mayUseCache = false;
  #buildFolder: string;
  #fetching: Promise<ProgramResult> | undefined;

  private constructor(layout: Layout, options: BuildOptions, temporary: HeldFolder) {
    this.layout = layout;
    this.options = options;
    this.#temporary = temporary;
    this.folder = temporary.path;
    this.#buildFolder = join(this.folder, "target");
  }

  static async open(layout: Layout, options: BuildOptions): Promise<WorkspaceCopy> {
    const temporary = await holdFolder(realpathSync(await makeTemporaryFolder("mutate")));
    const copy = new WorkspaceCopy(layout, options, temporary);
    try {
      await copy.#fill();
      return copy;
    } catch (error) {
      await copy.close();
      throw error;
    }
  }

  get members(): readonly Package[] {
    return this.#members;
  }

  /** Whether what other runs built and checked holds here. */
  get mayUseCache(): boolean {
    return this.#mayUseCache;
  }

  /** The place of the copy of `path`, which is relative to the layout's top. */
  pathOf(path: string): string {
    return join(this.folder, "tree", path);
  }

  /** `text` with the user's own paths in place of ours. */
  inUserTerms(text: string): string {
    return text.replaceAll(this.pathOf("."), this.layout.top);
  }

  /** `text` without the paths of cargo's outputs, which differ from run to run. */
  withoutBuildPaths(text: string): string {
    return withoutBuildPaths(text, this.#buildFolder);
  }

  /** Builds the dependencies of every target of `packages`. With `features` it gives up at the first failure. */
  async plan(packages: readonly Package[], features?: readonly string[]): Promise<Plan> {
    const [first] = packages;
    const selection =
      features && first
        ? ["--manifest-path", first.manifest_path, `--features=${features.join(",")}`]
        : ["--keep-going", ...packages.map(({ id, name }) => `--package=${id.startsWith("path+") ? id : name}`)];
    const args = ["check", "--all-targets", "--message-format=json-render-diagnostics", ...selection];
    let plan = await this.#record(args);
    if (!plan.started && plan.overLimit === undefined) {
      const fetched = await this.#fetch();
      // Features are planned only once the versions are resolved, so then nothing but a download can fail.
      if (fetched.exitCode !== 0 && (features !== undefined || needsNetwork(fetched.stderr))) {
        throw new NoVerdict(`its dependencies cannot be downloaded: ${this.#explain(fetched)}`);
      }
      plan = fetched.exitCode === 0 ? await this.#record(args) : { ...plan, problem: this.#explain(fetched) };
    }
    const outcome = plan.problem ?? `${plan.units.length} units`;
    this.options.reporter?.debug(`Planned ${packages.map(({ name }) => name)} [${features ?? "default"}]: ${outcome}`);
    return plan;
  }

  /** Runs a tool of the toolchain within limits, in a sandbox if there is one. */
  run(command: Omit<BuildCommand, "readable">, limits?: BuildLimits): Promise<LimitedResult> {
    const { tools } = this.options;
    const readable = [...this.layout.readable, tools.sysroot, this.folder, this.#buildFolder].filter(
      (path) => !command.writable.includes(path),
    );
    return runBuild({ ...command, env: { RUSTC: tools.rustc, ...command.env }, readable }, this.options, limits);
  }

  /** Makes cargo run the build script of `member` again, in an empty output folder. */
  removeScriptOutputs({ id }: Package): Promise<void> {
    const outDirs = this.#outputs.flatMap(({ packageId, path, isOutDir }) =>
      isOutDir && packageId === id ? path : [],
    );
    return removeOutputs(this.#buildFolder, outDirs);
  }

  async close(): Promise<void> {
    // Nobody can use again what cargo left for a member in the shared build folder.
    if (!isInside(this.folder, this.#buildFolder)) {
      await removeOutputs(
        this.#buildFolder,
        this.#outputs.map(({ path }) => path),
        [...this.units.keys()],
      );
    }
    await this.#temporary.remove();
  }

  async #fill(): Promise<void> {
    const { top, workspaceFolder, packageFolders, replaced, onlyMembersByPath } = this.layout;
    const sources = packageFolders.flatMap((folder) =>
      ["Cargo.toml", ...listRustFiles(join(top, folder))].map((path) => posix.join(folder, path)),
    );
    const copies = [posix.join(workspaceFolder, "Cargo.lock"), ...sources].map((path) => [path, undefined] as const);
    mirror(top, this.pathOf("."), new Map([...copies, ...replaced]));
    // Cargo hashes the wrapper's path into each member's outputs, so two copies never share one.
    writeFileSync(join(this.folder, "rustc-recorder"), RECORDER, { mode: 0o755 });
    mkdirSync(this.#buildFolder);

    const described = await this.#cargo(METADATA_ARGUMENTS);
    if (described.exitCode !== 0) throw new WorkError(this.#explain(described));
    this.#members = parseMetadata(described.stdout).packages;
    // Cargo trusts the timestamps of any other package that it finds by path, and those say nothing here.
    this.#mayUseCache =
      onlyMembersByPath && usesOnlyRegistries(this.pathOf("."), this.pathOf(workspaceFolder), this.#members);
    if (this.#mayUseCache && this.#members.some(({ dependencies }) => dependencies.some(({ path }) => !path))) {
      mkdirSync(cachePath("dependencies"), { recursive: true });
      this.#buildFolder = realpathSync(cachePath("dependencies"));
    }
  }

  async #record(args: readonly string[]): Promise<Plan & { started: boolean }> {
    const calls = mkdtempSync(join(this.folder, "calls-"));
    const result = await this.#cargo([...args, `--jobs=${this.options.jobs}`], {
      RUSTC_WORKSPACE_WRAPPER: join(this.folder, "rustc-recorder"),
      MIZAN_CALLS: calls,
    });
    const memberIds = new Set(this.#members.map(({ id }) => id));
    this.#outputs.push(...outputsIn(result.stdout).filter(({ packageId }) => memberIds.has(packageId)));
    // Being killed must not pass for a dependency that does not build.
    const hasEnded = result.exitCode === CARGO_FAILED || result.exceeded !== undefined;
    const fault = hasEnded ? machineFaultIn(result.stderr) : `exit code ${result.exitCode}`;
    if (result.exitCode !== 0 && fault !== undefined) {
      throw new NoVerdict(`cargo ended without a verdict (${fault}). ${this.#explain(result)}`);
    }
    const recorded = readdirSync(calls).flatMap((name) => parseCall(readFileSync(join(calls, name), "utf8")) ?? []);
    rmSync(calls, { recursive: true });
    for (const unit of recorded) if (!this.units.has(unit.id)) this.units.set(unit.id, unit);
    const units = recorded.flatMap(({ id }) => this.units.get(id) ?? []);
    const overLimit = result.exceeded && describeLimit("the build", result.exceeded);
    const problem = result.exitCode === 0 ? undefined : (overLimit ?? this.#explain(result));
    const started = result.stdout.includes('"build-finished"');
    const reconfigured = units.filter((unit, index) => settingsOf(unit) !== settingsOf(recorded[index] ?? unit));
    return { units, problem, overLimit, unbuilt: unbuiltPackages(result.stderr), reconfigured, started };
  }

  #cargo(args: readonly string[], env = {}): Promise<LimitedResult> {
    const { top, workspaceFolder, readable } = this.layout;
    const folders = { CARGO_TARGET_DIR: this.#buildFolder, CARGO_BUILD_BUILD_DIR: this.#buildFolder };
    // Without a sandbox, cargo also reads the settings in each folder above the copy.
    const flags = setsCompilerFlags(join(top, workspaceFolder), readable) ? undefined : { CARGO_ENCODED_RUSTFLAGS: "" };
    const command = {
      program: this.options.tools.cargo,
      args: [...args, "--color=never"],
      cwd: this.pathOf(workspaceFolder),
      env: { ...CARGO_SETTINGS, ...folders, ...flags, ...env },
      writable: [this.folder, this.#buildFolder],
    };
    return this.run(command, buildLimits(this.options.jobs));
  }

  /** Needs the network, so it runs outside the sandbox: from `/`, where the project's cargo settings do not apply. */
  #fetch(): Promise<ProgramResult> {
    const { tools, signal } = this.options;
    const manifest = this.pathOf(`${this.layout.workspaceFolder}/Cargo.toml`);
    const args = ["fetch", "--color=never", "--manifest-path", manifest];
    this.#fetching ??= runProgram(tools.cargo, args, { cwd: "/", env: { ...process.env, RUSTC: tools.rustc }, signal });
    return this.#fetching;
  }

  /** Cargo's complaint without hashes and temporary paths, so that the mutation log is the same on each run. */
  #explain({ stderr }: ProgramResult): string {
    const steady = this.inUserTerms(this.withoutBuildPaths(stderr));
    return cargoError(steady.replace(/(?<=\w)-[0-9a-f]{16}\b|(?<=thread '[^']*') \(\d+\)/g, ""));
  }
}

/** Whether `folder` is surely a `WorkspaceCopy` of this account, and not a folder of the user's with a like name. */
export function isWorkspaceCopy(folder: string): boolean {
  if (!basename(folder).startsWith("mizan-mutate-")) return false;
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  const hasOurParts = ["lock", "rustc-recorder"].every((name) => existsSync(join(folder, name)));
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && hasOurParts;
}
