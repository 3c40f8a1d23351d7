import { InputError } from "../../base/errors.ts";
import type { Labels } from "../../dataset/sample.ts";
import { namesSingleRuns } from "../find-runs.ts";
import { runLabel } from "../format/wording.ts";
import { identityOf } from "../identity.ts";
import { openRun } from "../open-run.ts";
import { parseAnswer, translatedAnswer } from "../score/answers/answer.ts";
import { type AnswerCounts, countAnswer } from "../score/answers/counts.ts";
import { markUnknownUsage } from "../score/spending.ts";
import type { Attempt, Message, Run } from "../store/record.ts";
import { readMessages } from "../store/stored-files.ts";
import { begunTry } from "../store/unfinished.ts";
import { salvageTranscript } from "../transcripts.ts";
import { findSample } from "./find-sample.ts";

export interface ShowOptions {
  /** A run folder, or an Inspect log. */
  readonly run: string;
  /** Its id, or a part that no other id has. */
  readonly sample: string;
  /** 1 by default. */
  readonly epoch?: number;
}

export interface ShownAttempt {
  readonly version: 1;
  readonly label: string;
  readonly sample_id: string;
  readonly epoch: number;
  readonly epochs: number;
  readonly labels: Labels;
  /** Null while the attempt is unfinished. `messages` then holds those so far. */
  readonly attempt: Attempt | null;
  readonly messages: readonly Message[];
  /** Null unless the attempt is scored. */
  readonly counts: AnswerCounts | null;
  readonly warnings: readonly string[];
}

/** One trajectory, beside the labels and what its answer counts for. */
export async function showAttempt({ run: path, sample: wanted, epoch = 1 }: ShowOptions): Promise<ShownAttempt> {
  const run = await openOneRun(path);
  const [sample, { epochs }] = [findSample(run.samples, wanted, path), run.info];
  if (!Number.isInteger(epoch) || epoch < 1 || epoch > epochs)
    throw new InputError(`${path} has no epoch ${epoch}: its last is ${epochs}.`);
  const label = runLabel(identityOf(run));
  const shown = { version: 1, label, sample_id: sample.id, epoch, epochs, labels: sample.labels } as const;
  const attempt = run.attempts.find((one) => one.sampleId === sample.id && one.epoch === epoch);
  if (attempt === undefined) {
    const begun = await begunTry(path, { sampleId: sample.id, epoch }, 0);
    if (begun === undefined) throw new InputError(`Epoch ${epoch} of "${sample.id}" has not begun in ${path}.`);
    const state = begun.isPaused ? "The cost limit paused this attempt." : "This attempt is under way, or was stopped.";
    const messages = await readMessages(path, begun.transcript);
    return { ...shown, attempt: null, messages, counts: null, warnings: [state] };
  }
  const { messages, damage } = await salvageTranscript(run, attempt);
  const [isScored, answer] = [attempt.stopReason !== "errored", translatedAnswer(attempt)];
  const parsed = parseAnswer(answer);
  const warnings = [
    damage,
    attempt.problem,
    isScored && parsed.kind === "invalid" ? `The answer is invalid: ${parsed.reason}.` : undefined,
  ].filter((warning) => warning !== undefined);
  const counts = isScored ? countAnswer(sample, answer) : null;
  return { ...shown, attempt: markUnknownUsage(attempt, run.info), messages, counts, warnings };
}

export async function openOneRun(path: string): Promise<Run> {
  if (await namesSingleRuns([path])) return openRun(path);
  throw new InputError(`${path} is a folder of runs. Name one of those that "mizan status ${path}" lists.`);
}
