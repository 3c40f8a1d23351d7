import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { readUserJson } from "../base/user-files.ts";
import * as field from "./labels/label-fields.ts";
import { LIMITS } from "./limits.ts";
import { realPathInside } from "./read-tree.ts";
import type { Labels, Sample } from "./sample.ts";

export const MIZAN_JSON = "mizan.json";

const codeSampleSchema = z.looseObject({
  path_to_crate: field.relativePath,
  is_vulnerability: z.boolean(),
  cwe_type: field.cweTypes,
  vulnerable_functions: field.functionLabels,
  vulnerable_lines: field.lineLabels,
  deps: field.listOf(field.relativePath),
});

const vulnerabilitySchema = z.looseObject({
  id: field.shortText.min(1),
  author: z.string().nullish(),
  source_link: z.string().nullish(),
  crate_name: field.shortText.nullish(),
  year: field.wholeNumber.nullish(),
  /** The earliest day on which the bug is known to have been public. */
  published: field.isoDate.nullish(),
  also_public_as: field.shortText.nullish(),
  advisory_ids: field.arrayOf(field.shortText).nullish(),
  label_origin: field.labelOrigin,
  cwe_unknown: z.boolean().nullish(),
  code_samples: field.arrayOf(codeSampleSchema),
});

const mizanJsonSchema = z.looseObject({
  general_information: z.looseObject({
    benchmark_name: z.string(),
    rust_version: z.string(),
    dataset_version: z.string(),
  }),
  vulnerabilities: field.arrayOf(vulnerabilitySchema),
});

/** `mizan.json` under its own field names, with clean paths. Fields that we do not know are still there. */
export type MizanJson = z.output<typeof mizanJsonSchema>;
export type Vulnerability = z.output<typeof vulnerabilitySchema>;
export type CodeSample = z.output<typeof codeSampleSchema>;

/** Reads the `mizan.json` of a dataset or a checkout. */
export async function readMizanJson(root: string): Promise<MizanJson> {
  const file = join(root, MIZAN_JSON);
  await realPathInside(root, MIZAN_JSON);
  const mizanJson = await readUserJson(file, withinLimits.pipe(mizanJsonSchema), LIMITS.mizanJsonBytes);
  const ids = codeSamplesOf(mizanJson).map((sample) => sample.path_to_crate);
  const clash = field.clashAmong(ids);
  if (clash !== undefined) throw new InputError(`${file}: the sample ${clash}.`);
  const vulnIds = new Set<string>();
  for (const { id } of mizanJson.vulnerabilities) {
    if (vulnIds.has(id)) throw new InputError(`${file}: the vulnerability "${id}" is listed twice.`);
    vulnIds.add(id);
  }
  for (const id of ids) await realPathInside(root, crateFolderOf(id));
  return mizanJson;
}

export function formatMizanJson(mizanJson: MizanJson): string {
  return `${JSON.stringify(mizanJson, null, 2)}\n`;
}

export function writeMizanJson(root: string, mizanJson: MizanJson): Promise<void> {
  return writeAtomic(join(root, MIZAN_JSON), formatMizanJson(mizanJson));
}

/** A sample's folder, relative to the root of its dataset or checkout. */
export function crateFolderOf(sampleId: string): string {
  return `samples/${sampleId}`;
}

export function codeSamplesOf(mizanJson: MizanJson): CodeSample[] {
  return mizanJson.vulnerabilities.flatMap((entry) => entry.code_samples);
}

export function samplesOf(mizanJson: MizanJson): Sample[] {
  return mizanJson.vulnerabilities.flatMap((entry) => {
    const named = (entry.advisory_ids ?? []).map((id) => field.advisoryIdsIn(id)[0] ?? id);
    const advisoryIds = [...new Set([...field.advisoryIdsIn(entry.source_link ?? ""), ...named])];
    return entry.code_samples.map((sample) => ({
      id: sample.path_to_crate,
      vulnId: entry.id,
      crateName: entry.crate_name || entry.id,
      level: levelOf(sample.path_to_crate),
      year: entry.year ?? 0,
      labels: {
        isVulnerable: sample.is_vulnerability,
        cweTypes: sample.cwe_type,
        functions: sample.vulnerable_functions,
        lines: sample.vulnerable_lines,
      },
      advisoryIds,
      ...(entry.label_origin && { labelOrigin: entry.label_origin }),
      ...(entry.cwe_unknown && { cweUnknown: true }),
      ...(entry.published && { published: entry.published }),
      ...(entry.also_public_as && { alsoPublicAs: entry.also_public_as }),
    }));
  });
}

/** `mizan.json` with the function and line labels of some samples replaced. */
export function withLabels(mizanJson: MizanJson, labelsById: ReadonlyMap<string, Labels>): MizanJson {
  const relabel = (sample: CodeSample): CodeSample => {
    const labels = labelsById.get(sample.path_to_crate);
    if (labels === undefined) return sample;
    return { ...sample, vulnerable_functions: copyLists(labels.functions), vulnerable_lines: copyLists(labels.lines) };
  };
  const vulnerabilities = mizanJson.vulnerabilities.map((entry) => ({
    ...entry,
    code_samples: entry.code_samples.map(relabel),
  }));
  return { ...mizanJson, vulnerabilities };
}

/** The last `-` part of the path. */
export function levelOf(sampleId: string): string {
  return /-([^-/]+)$/.exec(sampleId)?.[1] ?? "unknown";
}

function copyLists<T>(lists: Readonly<Record<string, readonly T[]>>): Record<string, T[]> {
  return Object.fromEntries(Object.entries(lists).map(([file, list]) => [file, [...list]]));
}

const sampleListsSchema = z.object({
  vulnerabilities: field.arrayOf(z.object({ code_samples: z.array(z.unknown()) })),
});

/** Checked first, so that an oversized file is refused without reading every field. */
const withinLimits = z.unknown().superRefine((value, context) => {
  if (isDeeperThan(LIMITS.jsonDepth, value)) context.addIssue(`it is nested more than ${LIMITS.jsonDepth} levels deep`);
  const entries = sampleListsSchema.safeParse(value).data?.vulnerabilities ?? [];
  const count = entries.reduce((sum, entry) => sum + entry.code_samples.length, 0);
  if (count > LIMITS.samples) context.addIssue(`it lists ${count} samples, and the limit is ${LIMITS.samples}`);
});

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(depth - 1, child));
}
