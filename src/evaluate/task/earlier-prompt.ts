import { findRuns } from "../../results/find-runs.ts";
import { readHeader } from "../../results/store/stored-files.ts";
import type { EvaluationOptions } from "../options.ts";
import { DEFAULT_PROMPT, FORMER_PROMPT } from "./prompt.ts";

/**
 * Options that name no prompt keep the default with which the run in `folder` began. In a folder of runs the first one
 * decides, so that a variant or a model that joins a job can be compared with the others.
 */
export async function withEarlierPrompt<T extends EvaluationOptions>(options: T, folder: string): Promise<T> {
  if ((options.prompt ?? options.promptText) !== undefined) return options;
  // A folder that is new or damaged is dealt with when it is opened for writing.
  for (const run of await findRuns([folder]).catch(() => [])) {
    const prompt = (await readHeader(run).catch(() => undefined))?.info.prompt;
    if (prompt === DEFAULT_PROMPT) break;
    if (prompt === FORMER_PROMPT) return { ...options, promptText: prompt };
  }
  return options;
}
