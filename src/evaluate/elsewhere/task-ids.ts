import { setImmediate } from "node:timers/promises";
import { compareText } from "../../base/collections.ts";
import { digestOf } from "../../base/hash.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import type { OriginalNames } from "../../dataset/original-names.ts";
import type { Pack } from "../../dataset/sample.ts";
import { anonymisedTask } from "../task/anonymise/anonymised-task.ts";

/** What a task id stands for. */
export type TaskOrigin = Readonly<{ sampleId: string; originalNames: OriginalNames }>;

/**
 * The samples of a pack by task id, in the order of those ids. Sample ids can be guessed, so an id also holds the digest
 * of the file, which only those have who have the labels. It holds the names too, so that no answer is translated with
 * others than its task had.
 */
export async function taskOrigins(pack: Pack, { reporter, signal }: WorkOptions): Promise<Map<string, TaskOrigin>> {
  const origins: [string, TaskOrigin][] = [];
  for (const { id: sampleId } of pack.samples) {
    // Rewriting is synchronous, and would keep Ctrl-C waiting.
    await setImmediate();
    signal?.throwIfAborted();
    const { originalNames } = anonymisedTask(await pack.readSource(sampleId));
    const digest = digestOf(pack.info.digest, sampleId, JSON.stringify(originalNames));
    origins.push([`task-${digest.slice(0, 16)}`, { sampleId, originalNames }]);
    reporter?.progress("Reading samples", origins.length, pack.samples.length);
  }
  return new Map(origins.sort(([a], [b]) => compareText(a, b)));
}
