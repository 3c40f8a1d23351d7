import { posix } from "node:path";
import { z } from "zod";
import { compareText } from "../../base/collections.ts";
import { digestOf } from "../../base/hash.ts";
import { packagePath } from "../../base/paths.ts";
import { readUserJson } from "../../base/user-files.ts";
import { levelOf } from "../mizan-json.ts";
import type { SourceEntry } from "../sample.ts";
import { CHECKERS, LABEL_STATUSES, type SampleTriggers } from "./triggers.ts";
import { readTriggersJson, TRIGGERS_FOLDER, triggersIn } from "./triggers-json.ts";

export const EVIDENCE_FOLDER = packagePath("assets", "evidence");
export const RECORDS_FILE = "samples.json";

const recordSchema = z.object({
  digest: z.string(),
  sample: z.string(),
  vuln_id: z.string(),
  is_vulnerability: z.boolean(),
  label: z.enum(LABEL_STATUSES),
  checker: z.enum(CHECKERS).nullable(),
  detail: z.string(),
});
const recordsSchema = z.object({ version: z.literal(1), origin: z.string(), samples: z.array(recordSchema) });

/** What `mizan dataset verify` found on a sample of the public dataset. */
export type EvidenceRecord = Readonly<z.output<typeof recordSchema>>;

export function isDigested(path: string): boolean {
  return path === "Cargo.toml" || path.endsWith(".rs");
}

/**
 * Identifies a crate by its `Cargo.toml` and its Rust files, however git wrote their line endings.
 * It takes the files of a checkout or a pack, or the texts that a run holds.
 */
export function sourceDigest(files: readonly SourceEntry[] | ReadonlyMap<string, string>): string {
  const entries = "get" in files ? [...files] : files.map(({ path, content }) => [path, content] as const);
  const code = entries.filter(([path]) => isDigested(path));
  code.sort(([a], [b]) => compareText(a, b));
  return digestOf(...code.flatMap(([path, text]) => [path, `${Buffer.from(text)}`.replace(/^\ufeff|\r(?=\n)/g, "")]));
}

async function load() {
  const { origin, samples } = await readUserJson(posix.join(EVIDENCE_FOLDER, RECORDS_FILE), recordsSchema);
  const records = new Map(samples.map((record) => [record.digest, { ...record, origin }]));
  return { records, json: await readTriggersJson(EVIDENCE_FOLDER) };
}

let shipped: ReturnType<typeof load> | undefined;

/** The recorded result for the sample with this `sourceDigest`, if it is still labelled as it was. Nothing is run. */
export async function shippedEvidence(
  digest: string,
  isVulnerable: boolean,
): Promise<(EvidenceRecord & Readonly<{ origin: string }>) | undefined> {
  shipped ??= load();
  const record = (await shipped).records.get(digest);
  return record?.is_vulnerability === isVulnerable ? record : undefined;
}

/** Our programs for the sample with this `sourceDigest`. */
export async function shippedTriggers(digest: string, isVulnerable: boolean): Promise<SampleTriggers | undefined> {
  const record = await shippedEvidence(digest, isVulnerable);
  const json = (await shipped)?.json;
  if (record === undefined || json === undefined) return undefined;
  const target = { id: record.sample, vulnId: record.vuln_id, level: levelOf(record.sample), isVulnerable };
  return triggersIn(EVIDENCE_FOLDER, TRIGGERS_FOLDER, json, target);
}
