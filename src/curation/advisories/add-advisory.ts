import { WorkError } from "../../base/errors.ts";
import { type Reporter, silentReporter } from "../../base/reporter.ts";
import type { Vulnerability } from "../../dataset/mizan-json.ts";
import { namesAnything } from "../pairs/draft-labels.ts";
import { addDraft, type DraftOptions, readDraftInput } from "../pairs/draft-pair.ts";
import { refuseRepeat } from "../pairs/growing-dataset.ts";
import { makeTwins, type Twins } from "../pairs/twins.ts";
import {
  type Advisory,
  type AdvisoryInContext,
  findAdvisory,
  linkTo,
  othersAffecting,
  RUSTSEC_DATABASE,
  satisfiesAny,
} from "./advisory.ts";
import { chooseVersions, type Versions } from "./choose-versions.ts";
import { fetchRelease } from "./registry.ts";
import { publishedOf } from "./release-date.ts";

export interface AddAdvisoryOptions extends Partial<Versions>, DraftOptions {
  /** Such as "RUSTSEC-2025-0042". */
  readonly advisory: string;
  /** A copy of rustsec/advisory-db: a folder, or a git URL with an optional `#ref`. */
  readonly advisoryDb?: string;
}

/** Drafts a crate-level pair from an advisory, and gives its new entry in `mizan.json`. */
export async function addAdvisory(options: AddAdvisoryOptions): Promise<Vulnerability> {
  const { dataset, advisoryDb = RUSTSEC_DATABASE, reporter = silentReporter } = options;
  const found = await findAdvisory(options.advisory, advisoryDb, options);
  const { advisory } = found;
  if (advisory.isWithdrawn) throw new WorkError(`${advisory.id} has been withdrawn.`);
  await refuseRepeat(dataset, { advisory_ids: [advisory.id] });
  const versions = await chooseVersions(advisory, options, options);
  warnOfDoubts(found, versions, reporter);
  return draftAdvisory(found, versions, options);
}

export async function draftAdvisory(found: AdvisoryInContext, versions: Versions, options: DraftOptions) {
  const { advisory } = found;
  const { id, crate } = advisory;
  const input = await readDraftInput(options);
  options.reporter?.info(`${id}: ${crate} ${versions.affected} is affected, and ${versions.patched} is patched`);
  const affected = await fetchRelease(crate, versions.affected, options);
  const patched = await fetchRelease(crate, versions.patched, options);
  const twins = makeTwins(affected, patched, options.features ?? []);
  const unlabelled = othersAffecting(found, versions.affected);
  const facts = {
    source_link: linkTo(id),
    crate_name: crate,
    year: Number(advisory.date.slice(0, 4)),
    published: await publishedOf(advisory),
    advisory_ids: [id, ...advisory.aliases],
    ...(unlabelled.length > 0 && { also_affected_by: unlabelled }),
    releases: {
      affected: { version: affected.version, sha256: affected.checksum },
      patched: { version: patched.version, sha256: patched.checksum },
    },
  };
  const names = { vulnerable: `${crate} ${affected.version}`, fixed: `${crate} ${patched.version}` };
  const paths = pathsToLabel(advisory, versions.affected, twins, options);
  return addDraft(
    { facts, twins, paths, names: { ...names, pair: `${names.vulnerable} and ${patched.version}` } },
    input,
  );
}

function pathsToLabel(advisory: Advisory, version: string, twins: Twins, { functions, reporter }: DraftOptions) {
  if (functions !== undefined) return functions;
  const listed = Object.entries(advisory.functions).filter(([, ranges]) => satisfiesAny(version, ranges));
  const paths = listed.map(([path]) => path);
  for (const path of paths.filter((path) => !namesAnything(path, twins))) {
    reporter?.warn(`${advisory.crate} ${version} has no function "${path}". A macro may make it.`);
  }
  return paths;
}

function warnOfDoubts(found: AdvisoryInContext, { affected, patched }: Versions, reporter: Reporter): void {
  const { advisory } = found;
  if (!advisory.isAboutMemorySafety) reporter.warn(`${advisory.id} is not filed under memory safety or soundness.`);
  const inFixed = othersAffecting(found, patched);
  for (const id of inFixed) reporter.warn(`${id} affects ${patched}, so the sample labelled as fixed has a known bug.`);
  for (const id of othersAffecting(found, affected).filter((other) => !inFixed.includes(other))) {
    reporter.warn(`${id} affects ${affected} too, so the labels may miss a known bug.`);
  }
}
