import { z } from "zod";
import { InputError, WorkError } from "../../base/errors.ts";
import { packagePath } from "../../base/paths.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { parseUserJson, readUserText } from "../../base/user-files.ts";
import { cweTypes, functionLabels, lineLabels } from "../../dataset/labels/label-fields.ts";
import { advisoryId, crateName } from "./advisory.ts";
import { withLockFile } from "./cargo.ts";
import { addPair, entryFor, type Pair, samplesIn } from "./growing-dataset.ts";
import { fetchRelease, type Release } from "./registry.ts";
import { filesOf, makeTwins, sourceDigestOf } from "./twins.ts";

const LIST_VERSION = 1;

const sha256 = z.string().regex(/^[\da-f]{64}$/, "expected 64 hex digits");
const releaseSchema = z.object({ version: z.string().regex(/^\d+\.\d+\.\d+[\w.+-]*$/), sha256 });

const factsSchema = z.object({
  number: z.int().positive(),
  advisory: advisoryId,
  aliases: z.array(z.string()).default([]),
  year: z.int(),
  crate: crateName,
  features: z.array(z.string()).default([]),
  affected: releaseSchema,
  patched: releaseSchema,
  /** Of the vulnerable sample's Rust files, which the labels point into. */
  source_digest: sha256,
  cwe_type: cweTypes,
  vulnerable_functions: functionLabels,
  vulnerable_lines: lineLabels,
});
const listSchema = z.object({ label_origin: z.enum(["draft", "model-labelled"]), pairs: z.array(factsSchema) });

type Facts = z.output<typeof factsSchema>;
type FreshList = z.output<typeof listSchema>;

interface FreshOptions extends WorkOptions {
  /** The dataset's folder. Pairs that it already has are left as they are. */
  readonly output: string;
  /** Only these advisories. */
  readonly advisories?: readonly string[];
  /** The default is the list that ships in the package. */
  readonly list?: string;
}

type Failure = Readonly<{ advisory: string; reason: string }>;

interface FreshResult {
  readonly labelOrigin: Pair["labelOrigin"];
  readonly added: readonly string[];
  readonly present: readonly string[];
  readonly failed: readonly Failure[];
}

export async function readFreshList(file = packagePath("assets", "fresh-set.json")): Promise<FreshList> {
  const text = await readUserText(file);
  const { version } = parseUserJson(text, z.object({ version: z.int() }), file);
  if (version > LIST_VERSION) {
    throw new InputError(`${file} has version ${version}, and this rustmizan reads ${LIST_VERSION}. Upgrade it.`);
  }
  return parseUserJson(text, listSchema, file);
}

/** Rebuilds the listed pairs from the registry. One that fails does not stop the others. */
export async function buildFreshSet(options: FreshOptions): Promise<FreshResult> {
  const { output, reporter = silentReporter, signal } = options;
  const list = await readFreshList(options.list);
  const wanted = chosenPairs(list, options.advisories ?? []);
  const samples = await samplesIn(output);
  const isPresent = ({ advisory }: Facts) => entryFor(advisory, samples) !== undefined;
  const missing = wanted.filter((facts) => !isPresent(facts));
  const added: string[] = [];
  const failed: Failure[] = [];
  for (const [done, facts] of missing.entries()) {
    signal?.throwIfAborted();
    reporter.progress("Rebuilding", done, missing.length, facts.crate);
    try {
      await addPair(output, await rebuild(facts, list.label_origin, options), facts.number);
      added.push(facts.advisory);
    } catch (error) {
      if (!(error instanceof WorkError)) throw error;
      failed.push({ advisory: facts.advisory, reason: error.message });
    }
  }
  const present = wanted.filter(isPresent).map(({ advisory }) => advisory);
  return { labelOrigin: list.label_origin, added, present, failed };
}

function chosenPairs({ pairs }: FreshList, advisories: readonly string[]): Facts[] {
  const ids = advisories.map((id) => id.toUpperCase());
  const unknown = ids.find((id) => pairs.every(({ advisory }) => advisory !== id));
  if (unknown !== undefined) throw new InputError(`The list has no ${unknown}. Draft it with "mizan dataset add".`);
  return pairs.filter(({ advisory }) => ids.length === 0 || ids.includes(advisory));
}

async function rebuild(facts: Facts, labelOrigin: Pair["labelOrigin"], work: WorkOptions): Promise<Pair> {
  const { advisory, aliases, crate, year, affected, patched } = facts;
  const [before, after] = [await checkedRelease(crate, affected, work), await checkedRelease(crate, patched, work)];
  const twins = makeTwins(before, after, facts.features);
  const digest = sourceDigestOf(twins.vulnerable);
  if (digest !== facts.source_digest) {
    throw new WorkError(
      `The sources of ${crate} ${affected.version} are not those that were labelled: their digest is ${digest}. ` +
        "Were they edited in cargo's cache?",
    );
  }
  const locking = { ...work, mustBuild: false };
  return {
    advisory,
    aliases,
    crate,
    year,
    cweTypes: facts.cwe_type,
    places: { functions: facts.vulnerable_functions, lines: facts.vulnerable_lines },
    labelOrigin,
    releases: { affected, patched },
    vulnerable: await withLockFile(filesOf(twins.vulnerable), `${crate} ${affected.version}`, locking),
    fixed: await withLockFile(filesOf(twins.fixed), `${crate} ${patched.version}`, locking),
  };
}

async function checkedRelease(crate: string, listed: Facts["affected"], work: WorkOptions): Promise<Release> {
  const release = await fetchRelease(crate, listed.version, work);
  if (release.checksum === listed.sha256) return release;
  throw new WorkError(
    `${crate} ${listed.version} has the checksum ${release.checksum}, not the listed ${listed.sha256}.`,
  );
}
