import { z } from "zod";
import { InputError } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { cutoffDate } from "../dataset/cutoff.ts";
import { afterCutoff, cweFilter, type SampleFilters } from "../dataset/filters.ts";
import type { Pack, Sample } from "../dataset/sample.ts";
import { parseOptions } from "./options.ts";

/** Which of a parquet file's samples to run. A sample must pass every filter that is given. */
export interface Selection extends Omit<SampleFilters, "includeFixed" | "excludeFlagged"> {
  readonly sampleIds?: readonly string[];
  /** Only the first so many of those that pass. */
  readonly limit?: number;
}

const names = (clean: (name: string) => string = (name) => name) =>
  z
    .array(z.string().transform(clean))
    .transform((list) => (list.length === 0 ? undefined : [...new Set(list)].sort()))
    .optional();

const selectionSchema = z.object({
  sampleIds: names((id) => id.replaceAll("\\", "/").replace(/\/$/, "")),
  level: z
    .string()
    .transform((level) => (level === "all" ? undefined : level))
    .optional(),
  vulnIds: names(),
  year: z.int().optional(),
  since: z.int().optional(),
  cutoff: z.string().transform(cutoffDate).optional(),
  cweTypes: names(cweFilter),
  limit: z.int().positive().optional(),
});

/** The samples, and the filters in the one spelling in which a run records them. */
export function select(
  { file, samples: all }: Pick<Pack, "file" | "samples">,
  given: Selection & Pick<WorkOptions, "reporter">,
): { samples: Sample[]; filters: Selection } {
  const filters = parseOptions(selectionSchema, given);
  const { sampleIds, level, vulnIds, year, since = -Infinity, cutoff, cweTypes, limit } = filters;
  const unknown =
    sampleIds?.find((id) => !all.some((sample) => sample.id === id)) ??
    vulnIds?.find((id) => !all.some((sample) => sample.vulnId === id));
  if (unknown !== undefined) {
    throw new InputError(`${file} has no "${unknown}". Its first sample is "${all[0]?.id}", of "${all[0]?.vulnId}".`);
  }
  const withCwe = new Set(
    all.filter(({ labels }) => labels.cweTypes.some((cwe) => cweTypes?.includes(cwe))).map(({ vulnId }) => vulnId),
  );
  const passes = (sample: Sample): boolean =>
    (sampleIds?.includes(sample.id) ?? true) &&
    (vulnIds?.includes(sample.vulnId) ?? true) &&
    (level === undefined || sample.level === level) &&
    (year === undefined || sample.year === year) &&
    (cweTypes === undefined || withCwe.has(sample.vulnId)) &&
    sample.year >= since;
  const passing = all.filter(passes);
  const samples = (cutoff === undefined ? passing : afterCutoff(passing, cutoff, given.reporter)).slice(0, limit);
  if (samples.length === 0) throw new InputError(`None of the ${all.length} samples of ${file} passes the filters.`);
  return { samples, filters };
}
