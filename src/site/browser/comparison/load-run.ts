import type { Run } from "../../../results/store/record.ts";
import { answersPath, originsPath, type SiteAnswers, type SiteOrigins } from "../../site-data.ts";
import { loadData } from "../load-data.ts";

/** A run with as much as `compareRuns` reads. That only asks whether sources are equal, so a digest stands for them. */
export async function loadRun(id: string): Promise<Run> {
  const { origins, ...run } = await loadData<SiteAnswers>(answersPath(id));
  const { samples, lineOrigins } = await loadData<SiteOrigins>(originsPath(origins));
  const byId = new Map(samples.map((sample) => [sample.id, sample]));
  return {
    ...run,
    readTranscript: async () => [],
    async readSources(sampleId) {
      const digest = byId.get(sampleId)?.rustDigest;
      return digest === undefined ? undefined : new Map([["all.rs", digest]]);
    },
    async readProvenance(sampleId) {
      const packed = byId.get(sampleId)?.provenance;
      const files = packed?.lineOrigins.map(([path, index]) => [path, lineOrigins[index] ?? []] as const);
      return packed && { ...packed, lineOrigins: Object.fromEntries(files ?? []) };
    },
  };
}
