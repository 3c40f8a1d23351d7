import { z } from "zod";
import { compareText } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { checkShape } from "../../base/user-files.ts";
import { parseProvenance } from "../checkout/provenance.ts";
import * as field from "../labels/label-fields.ts";
import { crateFolderOf, levelOf } from "../mizan-json.ts";
import { excessOf } from "../read-tree.ts";
import type { Provenance, Sample, SampleSource, SourceEntry } from "../sample.ts";
import { parseEvidence, type StoredEvidence } from "../triggers/evidence.ts";

// In each function, `place` names the row in messages.

const mapEntries = field.arrayOf(
  z.union([
    z.object({ key: z.string(), value: z.unknown() }).transform(({ key, value }) => [key, value] as const),
    z.tuple([z.string(), z.unknown()]),
  ]),
);

/**
 * Programs without a map type save one as a list of entries, or as a struct with a field for each key of any row,
 * which is null in the other rows.
 */
function asMap(value: unknown, context: z.RefinementCtx): unknown {
  if (typeof value !== "object" || value === null) return value;
  const entries = Array.isArray(value) ? mapEntries.safeParse(value).data : Object.entries(value);
  if (entries === undefined) return value;
  if (new Set(entries.map(([key]) => key)).size < entries.length) context.addIssue("a file is listed twice");
  return Object.fromEntries(entries.filter(([, labels]) => labels !== null && labels !== undefined));
}

/** Another program may have saved the column as dates, and a missing one as empty text. */
function asDay(value: unknown): unknown {
  return value instanceof Date ? value.toJSON() : value || undefined;
}

const sampleRow = z.object({
  sample_id: field.relativePath,
  vuln_id: field.shortText,
  crate_name: field.shortText.nullish(),
  granularity: field.shortText.nullish(),
  year: field.wholeNumber.nullish(),
  is_vulnerable: z.boolean(),
  cwe_type: field.cweTypes,
  vulnerable_functions: z.preprocess(asMap, field.functionLabels),
  vulnerable_lines: z.preprocess(asMap, field.lineLabels),
  advisory_ids: field.listOf(field.shortText),
  label_origin: field.labelOrigin,
  cwe_unknown: z.boolean().nullish(),
  published: z.preprocess(asDay, field.isoDate.nullish()),
  also_public_as: field.shortText.nullish(),
});

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array, "expected text or bytes");
const decoded = (raw: Uint8Array): string => Buffer.from(raw.buffer, raw.byteOffset, raw.length).toString();
const storedFiles = field.listOf(
  z.object({
    path: bytes.transform(decoded).pipe(field.relativePath),
    content: bytes,
    executable: z.boolean().nullish(),
  }),
);
const sourceRow = z.object({ files: storedFiles, other_files: storedFiles, support_files: storedFiles });
const originalsRow = z.object({ original_files: storedFiles });
const evidenceRow = z.object({ evidence: z.string().nullish() });
const provenanceRow = z.object({ provenance: bytes.transform(decoded).nullish() });

export function sampleOfRow(value: unknown, place: string): Sample {
  const row = checkShape(value, sampleRow, place);
  return {
    id: row.sample_id,
    vulnId: row.vuln_id,
    crateName: row.crate_name || row.vuln_id,
    level: row.granularity ?? levelOf(row.sample_id),
    year: row.year ?? 0,
    labels: {
      isVulnerable: row.is_vulnerable,
      cweTypes: row.cwe_type,
      functions: row.vulnerable_functions,
      lines: row.vulnerable_lines,
    },
    advisoryIds: row.advisory_ids,
    ...(row.label_origin && { labelOrigin: row.label_origin }),
    ...(row.cwe_unknown && { cweUnknown: true }),
    ...(row.published && { published: row.published }),
    ...(row.also_public_as && { alsoPublicAs: row.also_public_as }),
  };
}

export function evidenceOfRow(value: unknown, place: string): StoredEvidence | undefined {
  const { evidence } = checkShape(value, evidenceRow, place);
  return evidence ? parseEvidence(evidence, `${place}, evidence`) : undefined;
}

export function sourceOfRow(value: unknown, sampleId: string, place: string): SampleSource {
  const row = checkShape(value, sourceRow, place);
  const crateFolder = crateFolderOf(sampleId);
  const files = [...row.files, ...row.other_files].sort((a, b) => compareText(a.path, b.path));
  const support = row.support_files;
  const excess = excessOf([...files, ...support].map(({ content }) => content.length));
  if (excess !== undefined) throw new InputError(`${place} ${excess}.`);
  const clash = field.clashAmong([
    ...files.map(({ path }) => `${crateFolder}/${path}`),
    ...support.map(({ path }) => path),
  ]);
  if (clash !== undefined) throw new InputError(`${place}: the file ${clash}.`);
  // Copies, so that a source that is kept does not keep its whole row group in memory.
  const entryOf = ({ path, content, executable }: (typeof files)[number]) => ({
    path,
    content: Buffer.from(content),
    ...(executable && { executable }),
  });
  return { crateFolder, files: files.map(entryOf), support: support.map(entryOf) };
}

export function originalsOfRow(value: unknown, place: string): SourceEntry[] {
  return checkShape(value, originalsRow, place).original_files.map(({ path, content }) => ({ path, content }));
}

export function provenanceOfRow(value: unknown, place: string): Provenance | undefined {
  const { provenance } = checkShape(value, provenanceRow, place);
  return provenance ? parseProvenance(provenance, place) : undefined;
}
