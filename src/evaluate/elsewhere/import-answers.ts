import { resolve } from "node:path";
import { readRun } from "../../results/store/read-run.ts";
import type { Run } from "../../results/store/record.ts";
import { writeRun } from "../../results/store/write-run.ts";
import { type AnswersOptions, openAnswers } from "./answers-file.ts";

export interface ImportAnswersOptions extends AnswersOptions {
  /** The run folder to make. */
  readonly out: string;
}

/** Makes a run folder of answers made elsewhere. It holds a copy of the dataset, as any run's does. */
export async function importAnswers({ out, ...options }: ImportAnswersOptions): Promise<Run> {
  const { info, samples, attempts } = await openAnswers(options);
  const entries = attempts.map((attempt) => ({ attempt, messages: [] }));
  await writeRun(out, { info, samples, parquet: resolve(options.dataset) }, entries);
  return readRun(out);
}
