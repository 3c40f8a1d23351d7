import { InputError } from "../../base/errors.ts";
import type { Sample } from "../../dataset/sample.ts";
import type { Run } from "../store/record.ts";

type Entry = Pick<Sample, "vulnId" | "crateName" | "alsoPublicAs">;

/** For a pool of several datasets: without the fresh samples whose bug it also has from the public dataset. */
export function onceEach<T extends Readonly<{ sample: Entry }>>(results: readonly T[]): T[] {
  const isRepeat = repeatsAmong(results.map(({ sample }) => sample));
  return results.filter(({ sample }) => !isRepeat(sample));
}

/** The run without the samples that repeat a bug, and on request without those whose label is refuted. */
export function scoredPart(run: Run, { excludeFlagged }: Readonly<{ excludeFlagged?: boolean }> = {}): Run {
  const isRefuted = ({ evidence }: Sample): boolean => evidence?.label === "refuted";
  const sound = excludeFlagged ? run.samples.filter((sample) => !isRefuted(sample)) : run.samples;
  const isRepeat = repeatsAmong(sound);
  const samples = sound.filter((sample) => !isRepeat(sample));
  if (samples.length === run.samples.length) return run;
  if (samples.length === 0)
    throw new InputError("Every label of the run is refuted, so --exclude-flagged leaves nothing.");
  const ids = new Set(samples.map(({ id }) => id));
  const { refuted = 0, repeated = 0 } = run.leftOut ?? {};
  return {
    ...run,
    samples,
    attempts: run.attempts.filter(({ sampleId }) => ids.has(sampleId)),
    leftOut: {
      refuted: refuted + run.samples.length - sound.length,
      repeated: repeated + sound.length - samples.length,
    },
  };
}

function repeatsAmong(samples: readonly Entry[]): (sample: Entry) => boolean {
  // Every dataset numbers its entries from 1, so an id alone names no bug.
  const keyOf = (vulnId: string | undefined, crateName: string): string => JSON.stringify([vulnId, crateName]);
  const originals = samples.filter(({ alsoPublicAs }) => alsoPublicAs === undefined);
  const bugs = new Set(originals.map(({ vulnId, crateName }) => keyOf(vulnId, crateName)));
  return ({ alsoPublicAs, crateName }) => bugs.has(keyOf(alsoPublicAs, crateName));
}
