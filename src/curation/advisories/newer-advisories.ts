import { WorkError } from "../../base/errors.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { entriesIn } from "../pairs/growing-dataset.ts";
import { draftAdvisory } from "./add-advisory.ts";
import { type AdvisoryInContext, othersAffecting } from "./advisory.ts";
import { releasesAround } from "./choose-versions.ts";
import { type FreshList, releasesSchema } from "./fresh-list.ts";

export type Failure = Readonly<{ advisory: string; reason: string }>;
export type Drafts = Readonly<{ drafted: readonly string[]; notDrafted: readonly Failure[] }>;

/** Drafts a pair from each advisory that allows it. Many do not, which is no fault of ours or the user's. */
export async function draftNewer(
  advisories: readonly AdvisoryInContext[],
  list: FreshList,
  dataset: string,
  work: WorkOptions,
): Promise<Drafts> {
  const { reporter = silentReporter, signal } = work;
  const drafted: string[] = [];
  const notDrafted: Failure[] = [];
  for (const [done, found] of advisories.entries()) {
    signal?.throwIfAborted();
    const { id, crate } = found.advisory;
    reporter.progress("Drafting", done, advisories.length, crate);
    try {
      // Owners often yank an affected release, and here nobody can be asked about each.
      const { affected, patched } = await releasesAround(found.advisory, {}, work);
      const versions = { affected: affected.version, patched: patched.version };
      const [known] = othersAffecting(found, versions.patched);
      if (known !== undefined) throw new WorkError(`${crate} ${versions.patched} is not fixed: ${known} affects it.`);
      await refuseUsed(crate, Object.values(versions), list, dataset);
      await draftAdvisory(found, versions, { dataset, reporter, signal });
      drafted.push(id);
    } catch (error) {
      if (!(error instanceof WorkError)) throw error;
      notDrafted.push({ advisory: id, reason: error.message });
    }
  }
  return { drafted, notDrafted };
}

/** A release in two pairs would count twice, and perhaps once under each label. */
async function refuseUsed(crate: string, versions: readonly string[], list: FreshList, dataset: string) {
  const entries = (await entriesIn(dataset)).flatMap(({ id, crate_name, releases }) => {
    const { data } = releasesSchema.safeParse(releases);
    return data === undefined ? [] : { ...data, crate: crate_name, advisory: id };
  });
  for (const pair of [...entries, ...list.pairs].filter((other) => other.crate === crate)) {
    const used = [pair.affected, pair.patched].find(({ version }) => versions.includes(version));
    if (used !== undefined) throw new WorkError(`${crate} ${used.version} is a sample of ${pair.advisory} already.`);
  }
}
