import type { Labels, Provenance } from "../dataset/sample.ts";
import type { Effect } from "../results/compare/compare-study.ts";
import type { RunIdentity } from "../results/identity.ts";
import type { ViewTable } from "../results/recall/tables.ts";
import type { Finding, Passage } from "../results/scan/scanner.ts";
import type { SampleFacts } from "../results/score/aggregate.ts";
import type { ParsedAnswer } from "../results/score/answers/answer.ts";
import type { Spending } from "../results/score/spending.ts";
import type { Attempt, Run, StopReason } from "../results/store/record.ts";
import type { ProofResult } from "../verify/proofs/proof-result.ts";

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
  readonly contamination?: SiteContamination;
}

/** The tables of `mizan contamination`, for each headline metric. */
export interface SiteContamination {
  readonly metrics: readonly Readonly<{ value: string; label: string; tables: readonly ViewTable[] }>[];
  readonly notes: readonly string[];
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

export interface SiteRun extends SiteBaseline {
  /** Safe in a file name and in a link. */
  readonly id: string;
  /** The name of its folder or file, if another run has the same subject, dataset, variant and seed. */
  readonly source?: string;
  /** Equal for runs that differ only in their seed. */
  readonly pool: number;
  /** Indexes into the site's baselines: those computed on its samples. */
  readonly baselines: readonly number[];
  /** How it was made, as names and values. */
  readonly setup: readonly (readonly [string, string])[];
  /** Samples that an imported log planned, and of which it holds nothing. */
  readonly absentSamples: number;
  readonly spending: Spending;
}

export interface SiteBaseline {
  readonly identity: RunIdentity;
  /** The dataset's name and version, with a number if another dataset of the site has the same. */
  readonly benchmark: string;
  /** That of the mutations. */
  readonly seed?: number;
  readonly results: readonly PackedResult[];
}

/** What a trajectory page loads. */
export interface SiteTrajectory {
  readonly attempt: Omit<Attempt, "answer">;
  readonly answer: ParsedAnswer;
  /** What `mizan proofs` found, if the attempt has a proof and it was run. */
  readonly proofResult?: ProofResult;
  readonly labels: Labels;
  /** The run's prompt, if the transcript does not hold it. */
  readonly prompt?: string;
  /** The stored transcript is missing or damaged, so `passages` lacks some or all of it. */
  readonly isDamaged: boolean;
  readonly passages: readonly Passage[];
  /** `passage` is an index into `passages`. */
  readonly findings: readonly (Finding & Readonly<{ passage: number; informational: boolean }>)[];
  /** The digest of each source file, and of its `SiteOriginal` if mutations changed it. Null if the run holds no sources. */
  readonly files: readonly (readonly [path: string, digest: string, original?: string])[] | null;
  /** Why a sample that may be mutated has no original to show. */
  readonly noOriginal?: string;
}

/** `origins` has, for each mutated line, the first original line that it came from, or 0. */
export type SiteOriginal = Readonly<{ text: string; origins: readonly number[] }>;

/** What a comparison loads of a run. `origins` names its `SiteOrigins`. */
export type SiteAnswers = Pick<Run, "info" | "samples" | "attempts"> & Readonly<{ origins: string }>;

/** How the samples of a variant lead back to their originals. */
export interface SiteOrigins {
  readonly samples: readonly Readonly<{
    id: string;
    /** Of its Rust files. Absent if the run holds no sources. */
    rustDigest?: string;
    /** A file's lines are an index into `lineOrigins`, as samples share most of their files. */
    provenance?: Omit<Provenance, "lineOrigins"> & Readonly<{ lineOrigins: readonly (readonly [string, number])[] }>;
  }>[];
  readonly lineOrigins: readonly Provenance["lineOrigins"][string][];
}

/** Each mutation's paired effect. It is empty unless the runs hold an ablation. */
export type SiteEffects = Readonly<{ effects: readonly Effect[]; warnings: readonly string[] }>;

export const DATA_FOLDER = "data";
export const INDEX_PATH = `${DATA_FOLDER}/index.js`;
export const EFFECTS_PATH = `${DATA_FOLDER}/effects.js`;
/** A page opened from file:// may load scripts but not JSON, so each data file calls this function. */
export const DATA_CALLBACK = "mizanData";

/** `sample` is the place of the sample in its run. */
export function trajectoryPath(runId: string, sample: number, epoch: number): string {
  return `${DATA_FOLDER}/runs/${runId}/${sample}-${epoch}.js`;
}

export function answersPath(runId: string): string {
  return `${DATA_FOLDER}/runs/${runId}/answers.js`;
}

export function originsPath(digest: string): string {
  return `${DATA_FOLDER}/origins/${digest}.js`;
}

export function sourcePath(digest: string): string {
  return `${DATA_FOLDER}/sources/${digest}.js`;
}
