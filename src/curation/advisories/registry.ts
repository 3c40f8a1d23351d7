import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import { WorkError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { parseLockFile } from "../../cargo/lock-file.ts";
import { askCargo } from "../../cargo/toolchain.ts";
import { listTree, readTreeFiles } from "../../dataset/read-tree.ts";
import { installedToolchain } from "../../sandbox/toolchain.ts";
import { cargoFailure, entriesOf, withPackage } from "../pairs/cargo.ts";
import type { Snapshot } from "../pairs/twins.ts";

// Cargo has no command that lists or downloads releases. A package that depends on one does both, through whatever
// mirror, proxy and cache the user has set up.

/** How lock files name the default registry, even when a mirror stands in for it. */
const DEFAULT_REGISTRY = "registry+https://github.com/rust-lang/crates.io-index";
const PROBE = "mizan-probe";

export type Listing = Readonly<{ version: string; isYanked: boolean }>;

export interface Release extends Snapshot {
  readonly version: string;
  /** The SHA-256 of the published archive. */
  readonly checksum: string;
}

const metadataSchema = z.object({
  packages: z.array(z.object({ name: z.string(), version: z.string(), manifest_path: z.string() })),
});

/** Some releases that meet the requirement: the highest available one, or else yanked ones. None if there are none. */
export function someReleases(crate: string, requirement: string, work: WorkOptions): Promise<Listing[]> {
  return withPackage(entriesOf(probeFor(crate, requirement)), async (folder) => {
    const result = await askCargo(["generate-lockfile"], folder, work);
    if (result.exitCode === 0) return [{ version: (await lockedIn(folder, crate)).version, isYanked: false }];
    const isUnmet = result.stderr.includes(`failed to select a version for the requirement \`${crate} = `);
    if (!isUnmet) throw cargoFailure(`Cannot resolve ${crate} ${requirement}`, result);
    return [...result.stderr.matchAll(/version (\S+) is yanked/g)].map(([, version = ""]) => ({
      version,
      isYanked: true,
    }));
  });
}

/** The release as it was published, even if it has been yanked. */
export async function fetchRelease(crate: string, version: string, work: WorkOptions): Promise<Release> {
  // Cargo takes a yanked release only from a lock file.
  const lock = stringify({ version: 3, package: [{ name: crate, version, source: DEFAULT_REGISTRY }] });
  const { host } = await installedToolchain();
  return withPackage(entriesOf({ ...probeFor(crate, `=${version}`), "Cargo.lock": lock }), async (folder) => {
    const result = await askCargo(["metadata", "--format-version=1", "--filter-platform", host], folder, work);
    if (result.exitCode !== 0) throw cargoFailure(`Cannot get ${crate} ${version}`, result);
    const locked = await lockedIn(folder, crate);
    const { packages } = metadataSchema.parse(JSON.parse(result.stdout));
    const found = packages.find((other) => other.name === crate && other.version === locked.version);
    if (found === undefined) throw new WorkError(`Cargo did not download ${crate} ${version}. Is it a library?`);
    const files = await readTreeFiles(await listTree(dirname(found.manifest_path), ""));
    return { name: `${crate} ${version}`, version, checksum: locked.checksum ?? "", files };
  });
}

function probeFor(crate: string, requirement: string): Record<string, string> {
  const manifest = {
    package: { name: PROBE, version: "0.0.0", edition: "2021" },
    workspace: {},
    dependencies: { [crate]: { version: requirement, "default-features": false } },
  };
  return { "Cargo.toml": stringify(manifest), "src/lib.rs": "" };
}

/** A crate may depend on another release of itself; the probe's own dependency tells them apart. */
async function lockedIn(folder: string, crate: string) {
  const { packages, dependenciesOf } = parseLockFile(await readFile(join(folder, "Cargo.lock"), "utf8"), "Cargo.lock");
  const version = dependenciesOf(PROBE)[0]?.split(" ")[1];
  const locked = packages.find((other) => other.name === crate && other.version === (version ?? other.version));
  if (locked === undefined) throw new WorkError(`Cargo did not lock ${crate}.`);
  return locked;
}
