import { z } from "zod";
import { InputError } from "../../base/errors.ts";
import { openRecall, type Recall } from "../../results/recall/score-recall.ts";
import { evaluateWithin } from "../evaluate.ts";
import { type EvaluationOptions, parseOptions, type Setup, setupOf } from "../options.ts";
import { newSchedule, warnOfLimit } from "../schedule/schedule.ts";
import type { Selection } from "../selection.ts";
import { DEFAULT_CODE_LIMIT, LEAST_CODE_LIMIT, RECALL_PROMPT } from "./question.ts";

/** The options of a run that also bear on a single question. */
export const ASKING_OPTIONS = [
  ...(["model", "baseUrl", "apiKey", "temperature", "reasoningEffort", "maxOutputTokens", "providerOptions"] as const),
  ...(["prices", "costLimit", "runTokenLimit", "timeLimit", "concurrency"] as const),
  ...(["stream", "retries", "requestTimeLimit", "waitLimit", "reporter", "signal"] as const),
] as const;

export interface AskingOptions extends Pick<EvaluationOptions, (typeof ASKING_OPTIONS)[number]> {
  /** How many characters of a sample the model is shown at most. */
  readonly codeLimit?: number;
}

export interface RecallOptions extends AskingOptions, Selection {
  /** A parquet file. */
  readonly dataset: string;
  /** The recall folder. If it already holds this recall, that is resumed. */
  readonly out: string;
}

export const codeLimitSchema = z.int().min(LEAST_CODE_LIMIT).default(DEFAULT_CODE_LIMIT);

/** Asks a model which crate and advisory each sample is, and scores its replies. It fails and resumes as a run does. */
export async function recall(options: RecallOptions): Promise<Recall> {
  const schedule = newSchedule(options);
  await evaluateWithin(schedule, options, await recallSetupOf(options));
  warnOfLimit(schedule, options);
  return openRecall(options.out);
}

/** Takes from the options only what bears on a question: an agent, a prompt or epochs play no part. */
export async function recallSetupOf(options: AskingOptions): Promise<Setup> {
  if (options.model === undefined)
    throw new InputError("Only a model can be asked what it recalls. Name one with --model.");
  const { codeLimit } = parseOptions(z.object({ codeLimit: codeLimitSchema }), options);
  const setup = await setupOf(Object.fromEntries(ASKING_OPTIONS.map((name) => [name, options[name]])));
  const spec = { ...setup.spec, agent: { name: "recall" }, prompt: RECALL_PROMPT };
  return { ...setup, kind: "recall", spec, scaffold: undefined, codeLimit };
}
