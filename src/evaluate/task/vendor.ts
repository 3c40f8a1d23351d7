import { linkSync, realpathSync, renameSync, statSync } from "node:fs";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { codeOf, WorkError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath } from "../../base/paths.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { removeTree } from "../../base/temporary-folder.ts";
import { machineFaultIn, needsNetwork } from "../../cargo/cargo-failures.ts";
import { askCargo } from "../../cargo/toolchain.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { DEPENDENCIES } from "../../sandbox/backends/backend.ts";
import { isWhole, listContents } from "../../sandbox/cached-folder.ts";
import { MachineFault } from "../../sandbox/health/machine-fault.ts";
import type { Scratch } from "../../sandbox/scratch.ts";
import { type FileEntry, writeTree } from "../../sandbox/write-tree.ts";
import type { AnonymisedTask } from "./anonymise/anonymised-task.ts";

/** What a sandbox shows as `/deps`. Samples with the same manifests and path dependencies share one. */
export interface Dependencies {
  readonly folder: string;
  /** The crate without its code: enough for cargo to fetch and compile what it depends on. */
  readonly skeleton: readonly FileEntry[];
  readonly packageNames: readonly string[];
  /** As cargo completed it. */
  readonly lock: string | undefined;
  /** Cargo's settings for finding the vendored crates. */
  readonly config: string;
  /** Why the sample's dependencies cannot be had, on any machine. */
  readonly fault?: string;
}

/** A part of every cache key. Raise it when the layout of the folder changes. */
const LAYOUT_VERSION = "2";
const CARGO_FILE = /(^|\/)Cargo\.(toml|lock)$/;
const DEFAULT_ROOT = /(^|\/)(build|lib|main)\.rs$/;
const UNRESOLVABLE =
  /failed to (parse|load) manifest|failed to parse lock file|failed to select a version|no matching package|cyclic package|package collision|checksum for/;
/** No debugger is at hand, and debug information doubles the time and the size of a build. */
const PROFILE = '[profile.dev.package."*"]\ndebug = false\n';

class SampleFault extends Error {}
/** The registry, or the way to it, has failed in a manner that may pass. */
export class RegistryDown extends WorkError {}

type VendorOptions = WorkOptions & Readonly<{ onFetched?(): void }>;

export function digestOfFiles(files: readonly SourceEntry[]): string {
  return digestOf(...files.flatMap(({ path, content, executable }) => [path, content, String(Boolean(executable))]));
}

export function hasDependencies({ needsDownloads, dependencyFiles }: AnonymisedTask): boolean {
  return needsDownloads || dependencyFiles.length > 0;
}

export function dependencyKey({ files, dependencyFiles }: AnonymisedTask): string {
  const settings = files.filter(({ path }) => CARGO_FILE.test(path));
  const manifests = settings.flatMap(({ path, content }) => (path.endsWith(".toml") ? `${Buffer.from(content)}` : []));
  // Cargo builds nothing if the file of a declared target is missing.
  const mayBeDeclared = (path: string): boolean =>
    path.endsWith(".rs") &&
    manifests.some((text) =>
      [`${posix.basename(path, ".rs")}"`, `${posix.basename(path)}"`].some((end) => text.includes(end)),
    );
  const roots = files.map(({ path }) => path).filter((path) => DEFAULT_ROOT.test(path) || mayBeDeclared(path));
  return digestOf(LAYOUT_VERSION, digestOfFiles(settings), digestOfFiles(dependencyFiles), ...roots).slice(0, 24);
}

/** Throws only for a fault of the machine, such as a registry that cannot be reached. No code of the sample runs. */
export async function vendor(task: AnonymisedTask, scratch: Scratch, options: VendorOptions): Promise<Dependencies> {
  const skeleton = task.files.flatMap(({ path, content }): FileEntry[] => {
    if (CARGO_FILE.test(path)) return [{ path, content: Buffer.from(content) }];
    return path.endsWith(".rs") ? [{ path, content: "fn main() {}\n" }] : [];
  });
  const shared = { skeleton, packageNames: task.packageNames };
  const folder = cachePath("vendored", dependencyKey(task));
  try {
    await scratch.cached(folder, (draft) =>
      download(task, skeleton, draft, scratch.newPath(), options).then(options.onFetched),
    );
  } catch (error) {
    if (!(error instanceof SampleFault)) throw error;
    // Kept out of the cache, since a registry may yet gain what is missing.
    const partial = scratch.newPath();
    writeTree(partial, task.dependencyFiles);
    listContents(partial);
    return { ...shared, folder: partial, lock: undefined, config: "", fault: error.message };
  }
  const lock = await readFile(join(folder, "Cargo.lock"), "utf8");
  return { ...shared, folder, lock, config: await readFile(join(folder, "config.toml"), "utf8") };
}

async function download(
  task: AnonymisedTask,
  skeleton: readonly FileEntry[],
  draft: string,
  root: string,
  options: WorkOptions,
): Promise<void> {
  // The same layout as in a sandbox, so that relative paths hold.
  const [workspace, dependencies] = [join(root, "workspace"), join(root, DEPENDENCIES)];
  try {
    writeTree(workspace, skeleton);
    writeTree(dependencies, task.dependencyFiles);
    listContents(root);
    const vendored = join(dependencies, "vendor");
    const sources = await cargoVendor(workspace, vendored, options);
    await shareFiles(vendored);
    const inSandbox = `directory = "${posix.join(DEPENDENCIES, "vendor")}"`;
    await writeFile(
      join(dependencies, "config.toml"),
      `${sources.replace(/^directory = .*$/m, inSandbox)}\n${PROFILE}`,
    );
    await rename(join(workspace, "Cargo.lock"), join(dependencies, "Cargo.lock"));
    await mkdir(join(dependencies, "compiled"));
    await rename(dependencies, draft);
  } catch (error) {
    if (!(error instanceof SampleFault)) throw error;
    if (!isWhole(root)) throw new MachineFault("Another program removed files while cargo fetched the dependencies.");
    // The complaint is recorded, so it gets the paths of a sandbox.
    throw new SampleFault(error.message.replaceAll(realpathSync(root), "").replaceAll(root, ""));
  } finally {
    await removeTree(root);
  }
}

/** Gives the lines that cargo prints for a `config.toml` which uses the vendored crates. */
async function cargoVendor(cwd: string, into: string, options: WorkOptions): Promise<string> {
  const args = ["vendor", "--versioned-dirs", "--respect-source-config", into];
  const { exitCode, stdout, stderr } = await askCargo(args, cwd, options);
  if (exitCode === 0) return stdout;
  const complaint = stderr.slice(Math.max(0, stderr.search(/^error/m))).trim();
  const fault = machineFaultIn(stderr);
  if (fault !== undefined) throw new MachineFault(`Cargo cannot store the sample's dependencies: ${fault}.`);
  if (UNRESOLVABLE.test(complaint) && !needsNetwork(complaint)) throw new SampleFault(complaint);
  const Fault =
    (needsNetwork(stderr) || /HTTP response from .* got (429|5\d\d)/.test(stderr)) && !stderr.includes("offline")
      ? RegistryDown
      : WorkError;
  throw new Fault(`Cargo cannot fetch the sample's dependencies. Is the registry reachable?\n${complaint}`);
}

/** Makes vendored files hard links to one copy of each. Most samples lock the same crates, and some are over 50 MB. */
async function shareFiles(vendored: string): Promise<void> {
  if (!(await exists(vendored))) return;
  const store = cachePath("vendored", "files");
  await mkdir(store, { recursive: true });
  for (const crate of await readdir(vendored)) {
    const listing = await readFile(join(vendored, crate, ".cargo-checksum.json"), "utf8");
    const { files } = JSON.parse(listing) as { files: Record<string, string> };
    for (const [path, checksum] of Object.entries(files)) {
      try {
        share(join(vendored, crate, path), join(store, checksum));
      } catch {
        // Not every file system has hard links. The copy serves as well.
      }
    }
  }
}

function share(file: string, stem: string): void {
  const stored = statSync(file).mode & 0o100 ? `${stem}.executable` : stem;
  try {
    linkSync(file, stored);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    linkSync(stored, `${file}.link`);
    renameSync(`${file}.link`, file);
  }
}
