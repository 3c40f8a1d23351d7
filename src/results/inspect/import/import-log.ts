import type { WorkOptions } from "../../../base/reporter.ts";
import { readRun } from "../../store/read-run.ts";
import type { Run } from "../../store/record.ts";
import { writeRun } from "../../store/write-run.ts";
import { readInspectLog } from "./read-log.ts";

export interface ImportOptions extends WorkOptions {
  /** An Inspect `.eval` log of the RustMizan task. */
  readonly file: string;
  /** The run folder to make. */
  readonly out: string;
}

/** Turns an Inspect log into a run folder. Only the raw answers are kept, not the log's scores. */
export async function importInspectLog({ file, out, reporter, signal }: ImportOptions): Promise<Run> {
  const run = await readInspectLog(file);
  async function* entries() {
    for (const [index, attempt] of run.attempts.entries()) {
      signal?.throwIfAborted();
      yield { attempt, messages: await run.readTranscript(attempt) };
      reporter?.progress("Importing", index + 1, run.attempts.length);
    }
  }
  await writeRun(out, run, entries());
  return readRun(out);
}
