import { distinct, naturalOrder } from "../../base/collections.ts";
import { subjectLabel, variantLabel } from "../../results/format/wording.ts";
import type { RunIdentity } from "../../results/identity.ts";
import type { Outcome, SampleResult } from "../../results/score/aggregate.ts";
import type { Ended } from "../../results/score/endings.ts";
import type { Spent } from "../../results/score/spending.ts";
import { tallyFrom } from "../../results/score/tally.ts";
import { NO_USAGE } from "../../results/store/usage.ts";
import type { PackedResult, SiteBaseline, SiteIndex, SiteRun } from "../site-data.ts";
import { inVariantOrder } from "./variant-order.ts";

/** `recalled` is null if the transcript is missing or damaged. */
export type EntryAttempt = Spent &
  Ended &
  Readonly<{ epoch: number; outcome: Outcome | undefined; recalled: boolean | null }>;
/** `place` is the sample's place in its run. */
export type EntryResult = SampleResult & Readonly<{ place: number; attempts: readonly EntryAttempt[] }>;

/** A run, or a baseline that was computed on a run's samples. */
export interface Entry {
  readonly identity: RunIdentity;
  readonly run: SiteRun | undefined;
  /** Who answered, and on which variant, as the filters name them. */
  readonly model: string;
  readonly variant: string;
  /** These two are set only if the site has several. */
  readonly dataset: string | undefined;
  readonly seed: number | undefined;
  readonly results: readonly EntryResult[];
}

export type RunEntry = Entry & Readonly<{ run: SiteRun }>;
export type Site = Readonly<{ index: SiteIndex; runs: readonly RunEntry[]; baselines: readonly Entry[] }>;

export function seededVariant({ variant, seed }: Entry): string {
  return seed === undefined ? variant : `${variant}, seed ${seed}`;
}

/** The code that was answered on, in as many words as tell it from the rest of the site. */
export function codeLabel(entry: Entry): string {
  return entry.dataset === undefined ? seededVariant(entry) : `${seededVariant(entry)} of ${entry.dataset}`;
}

/** No two runs of a site have the same. */
export function entryLabel(entry: Entry): string {
  return `${entry.model} on ${codeLabel(entry)}${entry.run?.source ? ` (${entry.run.source})` : ""}`;
}

export function unpackSite(index: SiteIndex): Site {
  const tallies = index.tallies.map((values) => tallyFrom((_, place) => values[place] ?? 0));
  const unpackResult = ([sampleIndex, packed]: PackedResult, place: number, epochs: number): EntryResult[] => {
    const attempts = packed.map(([epoch, tallyIndex, verdict, spent, recalled = false, ended]): EntryAttempt => {
      const [inputTokens = 0, outputTokens = 0, costUsd, durationMs = 0, usageUnknown] = spent ?? [];
      const [stopReason = "submitted", cutReplies, tryNumber, deniedRequests] = ended ?? [];
      const tally = tallyIndex === null ? undefined : tallies[tallyIndex];
      const usage = { ...NO_USAGE, inputTokens, outputTokens };
      return {
        epoch,
        outcome: tally && { epoch, verdict, tally },
        recalled,
        usage,
        costUsd: costUsd ?? undefined,
        usageUnknown: usageUnknown || undefined,
        durationMs,
        stopReason,
        cutReplies,
        deniedRequests,
        tryNumber,
      };
    });
    const [sample, outcomes] = [index.samples[sampleIndex], attempts.flatMap(({ outcome }) => outcome ?? [])];
    const [errored, unfinished] = [attempts.length - outcomes.length, epochs - attempts.length];
    return sample ? [{ sample, place, attempts, outcomes, errored, unfinished }] : [];
  };
  const hasDatasets = distinct(index.runs.map(({ benchmark }) => benchmark)).length > 1;
  const hasSeeds = distinct(index.runs.flatMap(({ seed }) => seed ?? [])).length > 1;
  const unpack = ({ identity, benchmark, seed, results }: SiteBaseline) => ({
    identity,
    dataset: hasDatasets ? benchmark : undefined,
    seed: hasSeeds ? seed : undefined,
    model: subjectLabel(identity),
    variant: variantLabel(identity),
    results: results.flatMap((result, place) => unpackResult(result, place, identity.epochs)),
  });
  return {
    index,
    runs: inOrder(index.runs.map((run) => ({ ...unpack(run), run }))),
    baselines: index.baselines.map((baseline) => ({ ...unpack(baseline), run: undefined })),
  };
}

function inOrder(runs: readonly RunEntry[]): RunEntry[] {
  const variants = inVariantOrder(runs.map(({ variant }) => variant));
  return runs.toSorted(
    (a, b) =>
      naturalOrder(a.run.benchmark, b.run.benchmark) ||
      naturalOrder(a.model, b.model) ||
      variants.indexOf(a.variant) - variants.indexOf(b.variant) ||
      (a.seed ?? 0) - (b.seed ?? 0),
  );
}
