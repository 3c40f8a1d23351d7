import { groupBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import type { Reporter } from "../base/reporter.ts";
import { cutoffDate, sideOfCutoff } from "./cutoff.ts";
import { cleanCwe } from "./labels/label-fields.ts";
import {
  type CodeSample,
  codeSamplesOf,
  levelOf,
  type MizanJson,
  samplesOf,
  type Vulnerability,
} from "./mizan-json.ts";
import { withPublicFacts } from "./public-bugs.ts";
import type { Sample } from "./sample.ts";

/** Which samples to take. A sample must pass every filter that is given. */
export interface SampleFilters {
  /** "function", "file", "crate" or "all". */
  readonly level?: string;
  readonly vulnIds?: readonly string[];
  readonly year?: number;
  /** That year or a later one. */
  readonly since?: number;
  /** Only bugs published after this day. Those that cannot be dated are left out. */
  readonly cutoff?: string;
  /** Takes every vulnerability that has a sample with one of these, such as "CWE-416" or "416". */
  readonly cweTypes?: readonly string[];
  /** Without it only vulnerable samples are taken. */
  readonly includeFixed?: boolean;
  /** Leaves out samples that compile nothing, whose label is refuted, or whose code another sample has under other labels. */
  readonly excludeFlagged?: boolean;
}

export async function applyFilters(
  mizanJson: MizanJson,
  filters: SampleFilters,
  reporter: Reporter,
): Promise<MizanJson> {
  const { level = "all", vulnIds = [], year, since, includeFixed } = filters;
  const cweTypes = (filters.cweTypes ?? []).map(cweFilter);
  const knownIds = new Set(mizanJson.vulnerabilities.map(({ id }) => id));
  const knownCwes = new Set(codeSamplesOf(mizanJson).flatMap((sample) => sample.cwe_type));
  for (const id of vulnIds) if (!knownIds.has(id)) reporter.warn(`The dataset has no vulnerability "${id}".`);
  for (const cwe of cweTypes) if (!knownCwes.has(cwe)) reporter.warn(`No sample of the dataset has ${cwe}.`);

  // The CWE filter takes whole entries, because a fixed twin has no CWE of its own.
  const hasCwe = (sample: CodeSample): boolean => sample.cwe_type.some((cwe) => cweTypes.includes(cwe));
  const isWanted = (entry: Vulnerability): boolean =>
    (vulnIds.length === 0 || vulnIds.includes(entry.id)) &&
    (year === undefined || entry.year === year) &&
    (since === undefined || (entry.year ?? Number.NEGATIVE_INFINITY) >= since) &&
    (cweTypes.length === 0 || entry.code_samples.some(hasCwe));
  const chosen = keepSamples(
    { ...mizanJson, vulnerabilities: mizanJson.vulnerabilities.filter(isWanted) },
    (sample) =>
      (includeFixed || sample.is_vulnerability) && (level === "all" || levelOf(sample.path_to_crate) === level),
  );
  if (filters.cutoff === undefined) return chosen;
  const dated = await Promise.all(samplesOf(chosen).map(withPublicFacts));
  const newer = new Set(afterCutoff(dated, filters.cutoff, reporter).map(({ id }) => id));
  return keepSamples(chosen, (sample) => newer.has(sample.path_to_crate));
}

/** The samples whose bug is known to have been published after `cutoff`. */
export function afterCutoff(samples: readonly Sample[], cutoff: string, reporter?: Reporter): Sample[] {
  const date = cutoffDate(cutoff);
  const sides = groupBy(samples, (sample) => sideOfCutoff(sample, date));
  const undated = sides.get(undefined) ?? [];
  if (undated.length > 0) {
    reporter?.warn(
      `Leaving out ${undated.length} of ${samples.length} samples, such as ${undated[0]?.id}, which may lie on either side of ${date}. ` +
        'Give their entries a "published" date.',
    );
  }
  return sides.get("after") ?? [];
}

/** Entries that are left without a sample go too. */
export function keepSamples(mizanJson: MizanJson, keep: (sample: CodeSample) => boolean): MizanJson {
  const entries = mizanJson.vulnerabilities.map((entry) => ({
    ...entry,
    code_samples: entry.code_samples.filter(keep),
  }));
  return { ...mizanJson, vulnerabilities: entries.filter((entry) => entry.code_samples.length > 0) };
}

/** The clean form of a CWE that the user typed. */
export function cweFilter(text: string): string {
  const cwe = cleanCwe(text);
  if (cwe === undefined) throw new InputError(`"${text}" is not a CWE. Write it as CWE-416 or 416.`);
  return cwe;
}
