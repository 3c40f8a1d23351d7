import { join, posix } from "node:path";
import { z } from "zod";
import { compareText } from "../../base/collections.ts";
import { writeAtomic } from "../../base/files.ts";
import { digestOf } from "../../base/hash.ts";
import { checkFormatVersion, parseUserJson, readUserText } from "../../base/user-files.ts";
import { STATE_FOLDER } from "../checkout/checkout-state.ts";
import { realPathInside } from "../read-tree.ts";
import type { Evidence, Sample, SampleSource, SourceEntry } from "../sample.ts";
import { isShipped, openTriggers } from "./read-triggers.ts";
import { shippedEvidence, sourceDigest } from "./shipped-evidence.ts";
import { CHECKERS, LABEL_STATUSES, type Trigger } from "./triggers.ts";

const FORMAT_VERSION = 1;

export const evidenceSchema = z.object({
  label: z.enum(LABEL_STATUSES),
  checker: z.enum(CHECKERS).nullable(),
  detail: z.string(),
});

/** Evidence as it is stored: with the digest of what it was shown on, and in a checkout that of the programs too. */
export type StoredEvidence = Readonly<{ digest: string; programs?: string; evidence: Evidence }>;

/** What is known of exactly this text under this label. Stored evidence for any other is ignored. */
export async function evidenceOf(
  sample: Sample,
  source: SampleSource,
  stored: StoredEvidence | undefined,
): Promise<Evidence | undefined> {
  const own = stored && stored.digest === subjectDigest(sample, source) ? stored.evidence : undefined;
  if (own !== undefined && own.label !== "unchecked") return own;
  // A checker that this machine lacks takes nothing from what was shown on ours.
  const shipped = await shippedEvidence(sourceDigest(source.files), sample.labels.isVulnerable);
  return shipped ? { label: shipped.label, checker: shipped.checker, detail: shipped.detail } : own;
}

/** What the last verification in the checkout found, if the sample and its programs are still the same; else ours. */
export async function readEvidence(root: string, sample: Sample, source: SampleSource): Promise<Evidence | undefined> {
  const path = evidenceFile(sample.id);
  const location = await realPathInside(root, path);
  const stored = location === undefined ? undefined : parseEvidence(await readUserText(location), join(root, path));
  const known = await evidenceOf(sample, source, stored);
  if (known === undefined) return undefined;
  const { programs } = await (await openTriggers(root)).of(sample, source.files);
  const isCurrent = stored?.programs === undefined || stored.programs === programsDigest(programs);
  const evidence = isCurrent ? known : await evidenceOf(sample, source, undefined);
  // That our programs found nothing in a fixed sample says nothing of the dataset's own.
  const isInDoubt = evidence !== stored?.evidence && !sample.labels.isVulnerable && !programs.every(isShipped);
  return isInDoubt && evidence?.label === "confirmed" ? undefined : evidence;
}

/** Covers all that decides a verdict, in any order. */
export function programsDigest(programs: readonly Trigger[]): string {
  const entries = programs.map(({ text, role, checker, features, flags, edition, report, errorCode }) =>
    JSON.stringify([text, role, checker, features, flags, edition, report, errorCode]),
  );
  return digestOf(...entries.sort(compareText));
}

export function writeEvidence(root: string, sampleId: string, stored: StoredEvidence): Promise<void> {
  return writeAtomic(join(root, evidenceFile(sampleId)), `${formatEvidence(stored)}\n`);
}

/** Relative to the checkout's root, and outside every crate. */
export function evidenceFile(sampleId: string): string {
  return posix.join(STATE_FOLDER, "evidence", `${sampleId}.json`);
}

export function formatEvidence({ digest, programs, evidence: { label, checker, detail } }: StoredEvidence): string {
  return JSON.stringify({ version: FORMAT_VERSION, label, checker, detail, digest, programs });
}

/** `place` names the text in messages. */
export function parseEvidence(text: string, place: string): StoredEvidence {
  checkFormatVersion(parseUserJson(text, z.object({ version: z.int() }), place).version, FORMAT_VERSION, place);
  const schema = evidenceSchema.extend({ digest: z.string(), programs: z.string().optional() });
  const { digest, programs, ...evidence } = parseUserJson(text, schema, place);
  return { digest, programs, evidence };
}

/** Path dependencies and the lock file count too: a bug may lie in a dependency, or be hidden by one. */
export function subjectDigest({ labels }: Sample, { files, support }: SampleSource): string {
  const digest = (entries: readonly SourceEntry[]): string =>
    digestOf(
      ...entries.toSorted((a, b) => compareText(a.path, b.path)).flatMap(({ path, content }) => [path, content]),
    );
  return digestOf(String(labels.isVulnerable), digest(files), digest(support));
}
