import semver from "semver";
import { InputError, WorkError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { type Advisory, affects, rangeOf, satisfiesAny } from "./advisory.ts";
import { type Listing, someReleases } from "./registry.ts";

export type Versions = Readonly<{ affected: string; patched: string }>;

/** The first patched release and the last affected one before it. A version that the user gives may be yanked. */
export async function chooseVersions(advisory: Advisory, given: Partial<Versions>, work: WorkOptions) {
  const { affected, patched } = await releasesAround(advisory, given, work);
  refuseYanked(advisory, affected, patched);
  return { affected: affected.version, patched: patched.version };
}

/** The same two releases, yanked or not. */
export async function releasesAround(advisory: Advisory, given: Partial<Versions>, work: WorkOptions) {
  const { id, crate } = advisory;
  if (advisory.patched.length === 0)
    throw new WorkError(`${id} has no patched release of ${crate}, so there is no pair.`);
  checkGiven(advisory, given);
  // A fix may have been ported to several release lines. The newest line has the last affected release.
  const lines = advisory.patched.toSorted((a, b) => semver.rcompare(lowestOf(a), lowestOf(b)));
  const isAfterGiven = (line: string) => semver.gtr(given.affected ?? "", rangeOf(line)) === false;
  const candidates = given.affected === undefined ? lines : lines.filter(isAfterGiven).reverse();

  for (const line of candidates) {
    const patched = named(given.patched) ?? (await firstRelease(crate, line, work));
    if (patched === undefined) continue;
    const affected = named(given.affected) ?? (await lastReleaseBefore(crate, patched.version, work));
    if (affected === undefined || !affects(advisory, affected.version)) continue;
    return { affected, patched };
  }
  throw new WorkError(
    `The registry has no release of ${crate} that ${id} calls patched (${advisory.patched.join("; ")}) and that ` +
      "follows an affected one.",
  );
}

function checkGiven(advisory: Advisory, { affected, patched }: Partial<Versions>): void {
  for (const version of [affected, patched]) {
    if (version !== undefined && !(/^\d/.test(version) && semver.valid(version))) {
      throw new InputError(`"${version}" is not a version such as 1.2.3.`);
    }
  }
  if (affected !== undefined && !affects(advisory, affected)) {
    throw new InputError(`${advisory.id} does not affect ${advisory.crate} ${affected}.`);
  }
  if (patched !== undefined && !satisfiesAny(patched, advisory.patched)) {
    throw new InputError(`${advisory.id} does not call ${advisory.crate} ${patched} patched.`);
  }
}

function refuseYanked({ id, crate }: Advisory, affected: Listing, patched: Listing): void {
  const yanked = Object.entries({ affected, patched }).filter(([, { isYanked }]) => isYanked);
  if (yanked.length === 0) return;
  const releases = yanked.map(([role, { version }]) => `the ${role} release ${version}`).join(" and ");
  const options = yanked.map(([role, { version }]) => `--${role} ${version}`).join(" ");
  throw new WorkError(`${id}: the owners of ${crate} have yanked ${releases}. To use it anyway, add ${options}.`);
}

function named(version: string | undefined): Listing | undefined {
  return version === undefined ? undefined : { version, isYanked: false };
}

function lowestOf(requirement: string): string {
  return semver.minVersion(rangeOf(requirement))?.version ?? "0.0.0";
}

async function firstRelease(crate: string, requirement: string, work: WorkOptions): Promise<Listing | undefined> {
  const [exact] = await someReleases(crate, `=${lowestOf(requirement)}`, work);
  return exact ?? furthest(crate, requirement, "<", work);
}

function lastReleaseBefore(crate: string, version: string, work: WorkOptions): Promise<Listing | undefined> {
  return furthest(crate, `<${withoutBuild(version)}`, ">", work);
}

/** The lowest or highest release that meets the requirement, yanked or not: asks for one beyond until none is left. */
async function furthest(crate: string, requirement: string, beyond: "<" | ">", work: WorkOptions) {
  const order = beyond === "<" ? semver.compare : semver.rcompare;
  let best: Listing | undefined;
  for (;;) {
    const narrowed = best === undefined ? requirement : `${requirement}, ${beyond}${withoutBuild(best.version)}`;
    const [next] = (await someReleases(crate, narrowed, work)).sort((a, b) => order(a.version, b.version));
    if (next === undefined) return best;
    best = next;
  }
}

function withoutBuild(version: string): string {
  return version.replace(/\+.*/, "");
}
