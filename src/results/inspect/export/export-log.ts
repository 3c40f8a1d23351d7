import { Zip, ZipDeflate } from "fflate";
import { InputError, WorkError } from "../../../base/errors.ts";
import { exists, writeAtomic } from "../../../base/files.ts";
import type { WorkOptions } from "../../../base/reporter.ts";
import { openRun } from "../../open-run.ts";
import { publishableAttempt, publishableInfo } from "../../publish/publishable.ts";
import { markUnknownUsage } from "../../score/spending.ts";
import type { Run } from "../../store/record.ts";
import { damageWarning, salvageTranscript } from "../../transcripts.ts";
import { SCORER } from "../log-schema.ts";
import { exportWarnings } from "./export-warnings.ts";
import { logHeader } from "./log-header.ts";
import { logSample } from "./log-sample.ts";

// Past these a zip needs the zip64 extension, which our zip library does not write.
const MAX_ATTEMPTS = 65_000;
const MAX_BYTES = 2 ** 32 - 2;

export interface ExportOptions extends WorkOptions {
  /** A run folder. */
  readonly run: string;
  /** The `.eval` file to write. */
  readonly output: string;
  /** Replaces `output` if it exists. */
  readonly force?: boolean;
}

/** Writes a run as an Inspect log, with the fields of the reference's scorer. */
export async function exportInspectLog(options: ExportOptions): Promise<void> {
  const { output, force, reporter } = options;
  if (!output.endsWith(".eval")) throw new InputError(`${output} must end in .eval, or Inspect will not open it.`);
  if (!force && (await exists(output))) throw new InputError(`${output} exists. Use --force to replace it.`);
  const run = await openRun(options.run);
  if (run.attempts.length === 0 || run.attempts.length > MAX_ATTEMPTS) {
    throw new InputError(`${options.run} has ${run.attempts.length} attempts; a log holds 1 to ${MAX_ATTEMPTS}.`);
  }
  const warnings = await exportWarnings(run, options.run);
  await writeAtomic(output, zipped(membersOf(run, options)));
  for (const warning of warnings) reporter?.warn(warning);
}

type Member = readonly [name: string, value: unknown];

async function* membersOf(run: Run, { reporter, signal }: WorkOptions): AsyncIterable<Member> {
  const samples = new Map(run.samples.map((sample) => [sample.id, sample]));
  const info = publishableInfo(run.info);
  const damaged: string[] = [];
  const summaries = [];
  for (const attempt of run.attempts) {
    signal?.throwIfAborted();
    const sample = samples.get(attempt.sampleId);
    if (sample === undefined)
      throw new InputError(`The run has an attempt at an unknown sample, "${attempt.sampleId}".`);
    const { messages, damage } = await salvageTranscript(run, attempt);
    if (damage !== undefined) damaged.push(damage);
    const shown = publishableAttempt(markUnknownUsage(attempt, info), messages);
    const { member, summary } = logSample(info, sample, shown.attempt, shown.messages);
    yield [`samples/${sample.id}_epoch_${attempt.epoch}.json`, member];
    summaries.push(summary);
    reporter?.progress("Exporting", summaries.length, run.attempts.length);
  }
  yield ["summaries.json", summaries];
  const valid = summaries.filter(({ scores }) => scores?.[SCORER].value === "C").length;
  yield ["header.json", logHeader({ ...run, info }, valid, await run.readBill?.())];
  for (const warning of damageWarning(damaged, "not exported in full")) reporter?.warn(warning);
}

/** Deflate, which old and new releases of Inspect read. One member is in memory at a time. */
async function* zipped(members: AsyncIterable<Member>): AsyncIterable<Uint8Array> {
  const ready: Uint8Array[] = [];
  let bytes = 0;
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new WorkError("The log would be over 4 GiB, which is more than can be exported.");
    ready.push(chunk);
  });
  for await (const [name, value] of members) {
    const member = new ZipDeflate(name);
    zip.add(member);
    member.push(Buffer.from(wellFormedJson(value)), true);
    yield* ready.splice(0);
  }
  zip.end();
  yield* ready;
}

/** `JSON.stringify` writes half a surrogate pair as an escape, which Inspect can read but never write again. */
function wellFormedJson(value: unknown): string {
  return JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd"));
}
