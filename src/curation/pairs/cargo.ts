import { mkdir, readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { WorkError } from "../../base/errors.ts";
import type { ProgramResult } from "../../base/process.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { withTemporaryFolder } from "../../base/temporary-folder.ts";
import { cargoError } from "../../cargo/cargo-failures.ts";
import { askCargo } from "../../cargo/toolchain.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { buildLimits, describeLimit } from "../../sandbox/build/build-limits.ts";
import { runBuild } from "../../sandbox/build/run-limited.ts";
import { installedToolchain } from "../../sandbox/toolchain.ts";

export function entriesOf(files: Readonly<Record<string, string>>): SourceEntry[] {
  return Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) }));
}

export async function writeEntries(folder: string, files: readonly SourceEntry[]): Promise<void> {
  for (const { path, content, executable } of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { mode: executable ? 0o755 : 0o644 });
  }
}

/** Runs `use` on a temporary package made of `files`. */
export async function withPackage<T>(files: readonly SourceEntry[], use: (folder: string) => Promise<T>): Promise<T> {
  return withTemporaryFolder("release", async (folder) => {
    await writeEntries(folder, files);
    return use(folder);
  });
}

/** The files of a package with a lock file, and with `mustBuild` only if its library compiles. `what` names it. */
export function withLockFile(files: readonly SourceEntry[], what: string, work: WorkOptions & { mustBuild: boolean }) {
  return withPackage(files, async (folder): Promise<SourceEntry[]> => {
    const locked = await askCargo(["generate-lockfile"], folder, work);
    if (locked.exitCode !== 0) throw cargoFailure(`Cannot resolve the dependencies of ${what}`, locked);
    const lockFile = { path: "Cargo.lock", content: await readFile(join(folder, "Cargo.lock")) };
    if (work.mustBuild) await requireBuild(folder, what, work);
    return [...files, lockFile];
  });
}

async function requireBuild(folder: string, what: string, work: WorkOptions): Promise<void> {
  const { cargo, host } = await installedToolchain();
  const fetched = await askCargo(["fetch", "--target", host], folder, work);
  if (fetched.exitCode !== 0) throw cargoFailure(`Cannot fetch the dependencies of ${what}`, fetched);
  // Twins share a name and a version, so in a shared target folder one would get the other's verdict.
  const ownTarget = { CARGO_TARGET_DIR: join(folder, "target") };
  const checked = await runBuild(
    { program: cargo, args: ["check", "--lib", "--color=never"], cwd: folder, env: ownTarget, writable: [folder] },
    work,
    buildLimits(availableParallelism()),
  );
  if (checked.exceeded) throw new WorkError(`${what} does not build: ${describeLimit("the build", checked.exceeded)}`);
  if (checked.exitCode !== 0) throw cargoFailure(`${what} does not build`, checked);
}

export function cargoFailure(summary: string, { stderr }: ProgramResult): WorkError {
  return new WorkError(`${summary}: ${cargoError(stderr)}`);
}
