import { InputError, WorkError } from "../../base/errors.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { cweFilter } from "../../dataset/filters.ts";
import type { Vulnerability } from "../../dataset/mizan-json.ts";
import { type Advisory, affects, findAdvisory, RUSTSEC_DATABASE, satisfiesAny } from "./advisory.ts";
import { withLockFile } from "./cargo.ts";
import { chooseVersions, type Versions } from "./choose-versions.ts";
import { draftLabels, namesAnything } from "./draft-labels.ts";
import { addPair, refuseRepeat } from "./growing-dataset.ts";
import { fetchRelease } from "./registry.ts";
import { filesOf, makeTwins, type Twins } from "./twins.ts";

interface AddOptions extends Partial<Versions>, WorkOptions {
  /** Such as "RUSTSEC-2025-0042". */
  readonly advisory: string;
  /** The dataset's folder. It is made if it is not there. */
  readonly dataset: string;
  /** A copy of rustsec/advisory-db: a folder, or a git URL with an optional `#ref`. */
  readonly advisoryDb?: string;
  readonly cweTypes?: readonly string[];
  /** Paths such as `Type::method`, in place of those that the advisory names. */
  readonly functions?: readonly string[];
  /** Features that the vulnerable code needs. */
  readonly features?: readonly string[];
}

/** Drafts a crate-level pair from an advisory, and gives its new entry in `mizan.json`. */
export async function addAdvisory(options: AddOptions): Promise<Vulnerability> {
  const { dataset, advisoryDb = RUSTSEC_DATABASE, features = [], reporter = silentReporter } = options;
  const cweTypes = [...new Set((options.cweTypes ?? []).map(cweFilter))];
  const { advisory, others } = await findAdvisory(options.advisory, advisoryDb, options);
  const { id, crate } = advisory;
  if (advisory.isWithdrawn) throw new WorkError(`${id} has been withdrawn.`);
  await refuseRepeat(dataset, id);

  const versions = await chooseVersions(advisory, options, options);
  reporter.info(`${id}: ${crate} ${versions.affected} is affected, and ${versions.patched} is patched`);
  warnOfDoubts(advisory, others, versions, reporter);
  const affected = await fetchRelease(crate, versions.affected, options);
  const patched = await fetchRelease(crate, versions.patched, options);
  const twins = makeTwins(affected, patched, features);
  const paths = pathsToLabel(advisory, versions.affected, twins, options);
  const places = draftLabels(twins, paths, `${crate} ${versions.affected} and ${versions.patched}`);

  reporter.info("Checking that both build");
  const building = { ...options, mustBuild: true };
  return addPair(dataset, {
    advisory: id,
    aliases: advisory.aliases,
    crate,
    year: advisory.year,
    cweTypes,
    places,
    labelOrigin: "draft",
    releases: {
      affected: { version: affected.version, sha256: affected.checksum },
      patched: { version: patched.version, sha256: patched.checksum },
    },
    vulnerable: await withLockFile(filesOf(twins.vulnerable), `${crate} ${affected.version}`, building),
    fixed: await withLockFile(filesOf(twins.fixed), `${crate} ${patched.version}`, building),
  });
}

function pathsToLabel(advisory: Advisory, version: string, twins: Twins, { functions, reporter }: AddOptions) {
  const listed = Object.entries(advisory.functions).filter(([, ranges]) => satisfiesAny(version, ranges));
  const paths = functions ?? listed.map(([path]) => path);
  for (const path of paths.filter((path) => !namesAnything(path, twins))) {
    const message = `${advisory.crate} ${version} has no function "${path}".`;
    if (functions !== undefined) throw new InputError(message);
    reporter?.warn(`${message} A macro may make it.`);
  }
  return paths;
}

function warnOfDoubts(advisory: Advisory, others: readonly Advisory[], versions: Versions, reporter: Reporter): void {
  if (!advisory.isAboutMemorySafety) reporter.warn(`${advisory.id} is not filed under memory safety or soundness.`);
  for (const other of others.filter(({ isAboutMemorySafety, isWithdrawn }) => isAboutMemorySafety && !isWithdrawn)) {
    if (affects(other, versions.patched)) {
      reporter.warn(`${other.id} affects ${versions.patched}, so the sample labelled as fixed has a known bug.`);
    } else if (affects(other, versions.affected)) {
      reporter.warn(`${other.id} affects ${versions.affected} too, so the labels may miss a known bug.`);
    }
  }
}
