import { isDeepStrictEqual } from "node:util";
import type { OriginalNames } from "../../dataset/original-names.ts";
import type { Pack } from "../../dataset/sample.ts";
import { type AnonymisedTask, anonymisedTask } from "./anonymise/anonymised-task.ts";

/** Makes the tasks of a pack. It keeps their original names back: those are for the record, and never for a worker. */
export class Tasks {
  private readonly names = new Map<string, OriginalNames>();

  constructor(private readonly pack: Pack) {}

  async load(sampleId: string): Promise<AnonymisedTask> {
    const { originalNames, ...task } = anonymisedTask(await this.pack.readSource(sampleId));
    this.names.set(sampleId, originalNames);
    return task;
  }

  async originalNames(sampleId: string): Promise<OriginalNames> {
    // A queue may hold the result of a task that an earlier start has sent.
    if (!this.names.has(sampleId)) await this.load(sampleId);
    return this.names.get(sampleId) ?? [];
  }
}

/** Whether two packs give an agent the same bytes for a sample. */
export async function haveSameTask(a: Pack, b: Pack, sampleId: string): Promise<boolean> {
  const [ofA, ofB] = [await a.readSource(sampleId), await b.readSource(sampleId)];
  return isDeepStrictEqual(ofA, ofB) || isDeepStrictEqual(anonymisedTask(ofA), anonymisedTask(ofB));
}
