import { digestOf } from "../../base/hash.ts";

/** A recall is stored like a run. Its header has another name, so that nothing that looks for runs takes it for one. */
export type FolderKind = "run" | "recall";

export const RUN_FILE = "run.json";
export const HEADER_FILES: Readonly<Record<FolderKind, string>> = { run: RUN_FILE, recall: "recall.json" };
export const DATASET_FILE = "dataset.parquet";
export const BILL_FILE = "bill.jsonl";
/** What `mizan proofs` found. No score reads it. */
export const PROOFS_FILE = "proofs.json";
export const ATTEMPTS_FOLDER = "attempts";
export const TRANSCRIPTS_FOLDER = "transcripts";
/** The records of errored tries that a later try replaced. */
export const RETRIED_FOLDER = "retried";
/** What the attempts that a cost limit stopped need to go on. */
export const PAUSED_FOLDER = "paused";

/** The folder of a study has this file, and its run folders below `RUNS_FOLDER`. */
export const JOB_FILE = "job.json";
export const RUNS_FOLDER = "runs";
export const RECALLS_FOLDER = "recalls";

/** A planned attempt. */
export type Slot = Readonly<{ sampleId: string; epoch: number }>;

/** Safe as a file name and as a job id, whatever the sample is called. The hash keeps similar ids apart. */
export function slotName({ sampleId, epoch }: Slot): string {
  const readable = sampleId.replace(/[^A-Za-z0-9-]+/g, "_").slice(-80) || "_";
  return `${readable}.${digestOf(sampleId).slice(0, 10)}.epoch${epoch}`;
}

export function attemptFile(slot: Slot): string {
  return `${ATTEMPTS_FOLDER}/${slotName(slot)}.json`;
}

export function transcriptFile(slot: Slot, tryNumber: number): string {
  return `${TRANSCRIPTS_FOLDER}/${slotName(slot)}.try${tryNumber}.jsonl`;
}

export function retriedFile(slot: Slot, tryNumber: number): string {
  return `${RETRIED_FOLDER}/${slotName(slot)}.try${tryNumber}.json`;
}

export function pausedFile(slot: Slot): string {
  return `${PAUSED_FOLDER}/${slotName(slot)}.json`;
}

export function pausedTranscriptFile(slot: Slot): string {
  return `${pausedFile(slot)}l`;
}
