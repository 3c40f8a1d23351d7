import { join } from "node:path";
import { exists } from "../../base/files.ts";
import { pausedTranscriptFile, type Slot, transcriptFile } from "./layout.ts";

export type BegunTry = Readonly<{ transcript: string; isPaused: boolean }>;

/** The latest try of an attempt that has left messages and no record. `recordedTry` is 0 if no try has a record. */
export async function begunTry(folder: string, slot: Slot, recordedTry: number): Promise<BegunTry | undefined> {
  let last = recordedTry;
  while (await exists(join(folder, transcriptFile(slot, last + 1)))) last++;
  if (last > recordedTry) return { transcript: transcriptFile(slot, last), isPaused: false };
  const transcript = pausedTranscriptFile(slot);
  return (await exists(join(folder, transcript))) ? { transcript, isPaused: true } : undefined;
}
