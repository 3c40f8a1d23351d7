import { resolve } from "node:path";
import { InputError } from "../../base/errors.ts";
import { foldersAt } from "../find-runs.ts";
import { openRecall, type Recall } from "./score-recall.ts";

/**
 * Opens the recalls at `paths`: recall folders, jobs, or folders that hold some. `beside` are searched too, and need
 * hold none.
 */
export async function openRecalls(paths: readonly string[], beside: readonly string[] = []): Promise<Recall[]> {
  const folders = new Map<string, string>();
  for (const path of [...paths, ...beside]) {
    const found = await foldersAt(path, "recall");
    if (found.length === 0 && paths.includes(path))
      throw new InputError(`${path} is not a recall folder, and holds none. "mizan recall" makes one.`);
    for (const folder of found) folders.set(resolve(folder), folder);
  }
  const recalls: Recall[] = [];
  for (const folder of folders.values()) recalls.push(await openRecall(folder));
  return recalls;
}
