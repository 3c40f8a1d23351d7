import type { Labels } from "../dataset/sample.ts";
import type { RunIdentity } from "../results/identity.ts";
import type { Finding, Passage } from "../results/scan/scanner.ts";
import type { SampleFacts } from "../results/score/aggregate.ts";
import type { ParsedAnswer } from "../results/score/answers/answer.ts";
import type { Spending } from "../results/score/spending.ts";
import type { Attempt, StopReason } from "../results/store/record.ts";

/** What the first page loads. It holds counts, and no transcript, answer or source. */
export interface SiteIndex {
  readonly toolVersion: string;
  readonly lineDistance: number;
  readonly seed: number;
  /** The distinct ones of all runs. A tally lists its values in the order of `TALLY_FIELDS`. */
  readonly samples: readonly SampleFacts[];
  readonly tallies: readonly (readonly number[])[];
  readonly runs: readonly SiteRun[];
  readonly baselines: readonly SiteBaseline[];
}

/** `tally` is an index into the site's tallies, and is null if the attempt errored. `recalled` is null without a whole transcript. */
export type PackedAttempt = readonly [
  epoch: number,
  tally: number | null,
  verdict: boolean | null,
  spent?: readonly [
    inputTokens: number,
    outputTokens: number,
    costUsd: number | null,
    durationMs: number,
    usageUnknown: boolean,
  ],
  recalled?: boolean | null,
  ended?: readonly [stopReason: StopReason, cutReplies: number, tryNumber: number, deniedRequests: number],
];

/** `sample` is an index into the site's samples. */
export type PackedResult = readonly [sample: number, attempts: readonly PackedAttempt[]];

export interface SiteRun {
  /** Safe in a file name and in a link. */
  readonly id: string;
  readonly identity: RunIdentity;
  /** The name of its folder or file, if another run has the same subject and variant. */
  readonly source?: string;
  readonly benchmark: string;
  /** How it was made, as names and values. */
  readonly setup: readonly (readonly [string, string])[];
  /** Samples that an imported log planned, and of which it holds nothing. */
  readonly absentSamples: number;
  readonly spending: Spending;
  readonly results: readonly PackedResult[];
}

export interface SiteBaseline {
  readonly identity: RunIdentity;
  readonly results: readonly PackedResult[];
}

/** What a trajectory page loads. */
export interface SiteTrajectory {
  readonly attempt: Omit<Attempt, "answer">;
  readonly answer: ParsedAnswer;
  readonly labels: Labels;
  /** The run's prompt, if the transcript does not hold it. */
  readonly prompt?: string;
  /** The stored transcript is missing or damaged, so `passages` lacks some or all of it. */
  readonly isDamaged: boolean;
  readonly passages: readonly Passage[];
  /** `passage` is an index into `passages`. */
  readonly findings: readonly (Finding & Readonly<{ passage: number; informational: boolean }>)[];
  /** The digest of each source file, by path. Null if the run holds no sources. */
  readonly files: readonly (readonly [path: string, digest: string])[] | null;
}

export const DATA_FOLDER = "data";
export const INDEX_PATH = `${DATA_FOLDER}/index.js`;
/** A page opened from file:// may load scripts but not JSON, so each data file calls this function. */
export const DATA_CALLBACK = "mizanData";

/** `sample` is the place of the sample in its run. */
export function trajectoryPath(runId: string, sample: number, epoch: number): string {
  return `${DATA_FOLDER}/runs/${runId}/${sample}-${epoch}.js`;
}

export function sourcePath(digest: string): string {
  return `${DATA_FOLDER}/sources/${digest}.js`;
}
