import { join } from "node:path";
import { InputError, WorkError } from "../../base/errors.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { checkShape, readUserText } from "../../base/user-files.ts";
import { isoDate } from "../../dataset/labels/label-fields.ts";
import { withLockFile } from "../pairs/cargo.ts";
import { addPair, entriesIn, entryFor, type Pair } from "../pairs/growing-dataset.ts";
import { filesOf, makeTwins, sourceDigestOf } from "../pairs/twins.ts";
import { advisoriesAfter, linkTo, RUSTSEC_DATABASE } from "./advisory.ts";
import { type FreshList, type ListedPair, readFreshList } from "./fresh-list.ts";
import { type Drafts, draftNewer, type Failure } from "./newer-advisories.ts";
import { fetchRelease, type Release } from "./registry.ts";

export interface FreshOptions extends WorkOptions {
  /** The dataset's folder. Pairs that it already has are left as they are. */
  readonly output: string;
  /** Only these advisories. */
  readonly advisories?: readonly string[];
  /** The default is the list that ships in the package. */
  readonly list?: string;
  /** Only advisories dated after this day, such as "2026-08-11". Those that the list lacks are drafted. */
  readonly newerThan?: string;
  /** For `newerThan`, a copy of rustsec/advisory-db: a folder, or a git URL with an optional `#ref`. */
  readonly advisoryDb?: string;
}

/** The drafts are there only with `newerThan`. */
export interface FreshResult extends Partial<Drafts> {
  /** Of the listed pairs. */
  readonly labelOrigin: Pair["labelOrigin"];
  readonly added: readonly string[];
  readonly present: readonly string[];
  readonly failed: readonly Failure[];
}

/** Rebuilds the listed pairs from the registry, and drafts newer ones. One that fails does not stop the others. */
export async function buildFreshSet(options: FreshOptions): Promise<FreshResult> {
  const { output, reporter = silentReporter, signal } = options;
  const list = await readFreshList(options.list);
  const entries = await entriesIn(output);
  const { listed, unlisted } = await chooseAdvisories(list, options);
  const isMissing = (advisory: string) => entryFor(advisory, entries) === undefined;
  const missing = listed.filter(({ advisory }) => isMissing(advisory));
  const added: string[] = [];
  const failed: Failure[] = [];
  for (const [done, pair] of missing.entries()) {
    signal?.throwIfAborted();
    reporter.progress("Rebuilding", done, missing.length, pair.crate);
    try {
      await addPair(output, await rebuild(pair, list, options), pair.number);
      added.push(pair.advisory);
    } catch (error) {
      if (!(error instanceof WorkError)) throw error;
      failed.push({ advisory: pair.advisory, reason: error.message });
    }
  }
  const toDraft = unlisted?.filter(({ advisory }) => isMissing(advisory.id));
  const wanted = [...listed.map(({ advisory }) => advisory), ...(unlisted ?? []).map(({ advisory }) => advisory.id)];
  const present = wanted.filter((advisory) => !isMissing(advisory));
  const drafts = toDraft && (await draftNewer(toDraft, list, output, options));
  return { labelOrigin: list.label_origin, added, present, failed, ...drafts };
}

async function chooseAdvisories({ pairs }: FreshList, options: FreshOptions) {
  const day = checkShape(options.newerThan, isoDate.optional(), "--newer-than");
  if (day === undefined && options.advisoryDb !== undefined) {
    throw new InputError("--advisory-db is read only with --newer-than.");
  }
  const known = new Set(pairs.flatMap(({ advisory, aliases }) => [advisory, ...aliases]));
  const newer = day === undefined ? [] : await advisoriesAfter(day, options.advisoryDb ?? RUSTSEC_DATABASE, options);
  const unlisted = newer.filter(({ advisory }) => !known.has(advisory.id));
  const ids = (options.advisories ?? []).map((id) => id.toUpperCase());
  const unknown = ids.find((id) => !known.has(id) && unlisted.every(({ advisory }) => advisory.id !== id));
  if (unknown !== undefined) throw new InputError(`The list has no ${unknown}. Draft it with "mizan dataset add".`);
  const isChosen = (...names: string[]) => ids.length === 0 || names.some((name) => ids.includes(name));
  // A list of version 1 has no dates.
  const isNewer = ({ advisory, date }: ListedPair) =>
    day === undefined || (date === undefined ? newer.some((other) => other.advisory.id === advisory) : date > day);
  return {
    listed: pairs.filter((pair) => isNewer(pair) && isChosen(pair.advisory, ...pair.aliases)),
    unlisted: day === undefined ? undefined : unlisted.filter(({ advisory }) => isChosen(advisory.id)),
  };
}

async function rebuild(listed: ListedPair, list: FreshList, work: WorkOptions): Promise<Pair> {
  const { advisory, crate, year, published, also_public_as, also_affected_by, affected, patched } = listed;
  const [before, after] = [await checkedRelease(crate, affected, work), await checkedRelease(crate, patched, work)];
  // The lines in a list of version 1 were counted with all of the vulnerable twin's comments in place.
  const twins = makeTwins(before, after, listed.features, { keepOldComments: list.version === 1 });
  const digest = sourceDigestOf(twins.vulnerable);
  if (digest !== listed.source_digest) {
    throw new WorkError(
      `The sources of ${crate} ${affected.version} are not those that were labelled: their digest is ${digest}. ` +
        "Were they edited in cargo's cache?",
    );
  }
  const locking = { ...work, mustBuild: false };
  return {
    facts: {
      source_link: linkTo(advisory),
      crate_name: crate,
      year,
      published,
      advisory_ids: [advisory, ...listed.aliases],
      also_public_as,
      also_affected_by,
      releases: { affected, patched },
    },
    cweTypes: listed.cwe_type,
    places: { functions: listed.vulnerable_functions, lines: listed.vulnerable_lines },
    labelOrigin: list.label_origin,
    vulnerable: await withLockFile(filesOf(twins.vulnerable), `${crate} ${affected.version}`, locking),
    fixed: await withLockFile(filesOf(twins.fixed), `${crate} ${patched.version}`, locking),
    trigger: await triggerOf(listed, list),
  };
}

async function triggerOf({ trigger }: ListedPair, { folder, label_origin }: FreshList): Promise<Pair["trigger"]> {
  if (trigger === undefined) return undefined;
  const { file, ...facts } = trigger;
  const origin = label_origin === "model-labelled" ? "model-written" : undefined;
  return { text: await readUserText(join(folder, file)), facts: { ...facts, origin } };
}

async function checkedRelease(crate: string, listed: ListedPair["affected"], work: WorkOptions): Promise<Release> {
  const release = await fetchRelease(crate, listed.version, work);
  if (release.checksum === listed.sha256) return release;
  throw new WorkError(
    `${crate} ${listed.version} has the checksum ${release.checksum}, not the listed ${listed.sha256}.`,
  );
}
