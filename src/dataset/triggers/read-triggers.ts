import type { Sample, SourceEntry } from "../sample.ts";
import { readSampleTriggers, targetOf } from "./sample-triggers.ts";
import { shippedTriggers, sourceDigest } from "./shipped-evidence.ts";
import type { SampleTriggers, Trigger } from "./triggers.ts";
import { readTriggersJson, TRIGGERS_FOLDER, triggersIn } from "./triggers-json.ts";

export interface Triggers {
  /** `files` are the crate's own. They tell whether our shipped programs are meant for it. */
  of(sample: Sample, files: readonly SourceEntry[]): Promise<SampleTriggers>;
}

/** Shipped programs get a folder of their own, so that their names hide none of a dataset's. */
const SHIPPED_PREFIX = "shipped/";

export function isShipped({ file }: Trigger): boolean {
  return file.startsWith(SHIPPED_PREFIX);
}

/**
 * The triggers of a dataset or a checkout: the copies that a checkout carries, those in `triggers/`, and the shipped
 * ones. A carried copy outranks its original. Shipped ones know a sample only until it is mutated.
 */
export async function openTriggers(root: string): Promise<Triggers> {
  const json = await readTriggersJson(root);
  return {
    async of(sample, files) {
      const shipped = await shippedTriggers(sourceDigest(files), sample.labels.isVulnerable);
      const renamed = shipped?.programs.map((program) => ({ ...program, file: SHIPPED_PREFIX + program.file })) ?? [];
      const places = [
        await readSampleTriggers(root, sample),
        json && (await triggersIn(root, TRIGGERS_FOLDER, json, targetOf(sample))),
        shipped && { ...shipped, programs: renamed },
      ].filter((place) => place !== undefined);
      const programs: Trigger[] = [];
      for (const place of places) {
        programs.push(...place.programs.filter(({ file }) => !programs.some((earlier) => earlier.file === file)));
      }
      return { programs, gaps: places.find(({ gaps }) => gaps.length > 0)?.gaps ?? [] };
    },
  };
}
