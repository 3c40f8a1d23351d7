import { z } from "zod";
import { type LogSample, messageSchema, sampleSchema } from "../log-schema.ts";
import type { Archive } from "./archive.ts";

const WHOLE = /^samples(\/.*_epoch_\d+\.json|\[\d+\])$/s;
const CHUNKED = /^(samples\/.*_epoch_\d+\/)sample\.json$/s;

/** The member that holds, or starts, each sample. */
export function sampleMembers(archive: Archive): string[] {
  return archive.names.filter((name) => WHOLE.test(name) || CHUNKED.test(name));
}

/** Reads a sample. Inspect can store a large one as a folder of chunks, which is put together here. */
export async function readLogSample(archive: Archive, member: string): Promise<LogSample> {
  const sample = await archive.read(member, sampleSchema);
  const folder = CHUNKED.exec(member)?.[1];
  if (folder === undefined) return sample;
  const pool = await readChunks(archive, `${folder}messages/`, messageSchema);
  const attachments = await readChunks(archive, `${folder}attachments/`, z.string());
  return {
    ...sample,
    metadata: await archive.read(`${folder}metadata.json`, z.unknown()),
    messages: fromPool(pool, sample.message_refs ?? []),
    attachments: Object.fromEntries(attachments.entries()),
  };
}

export function fromPool<T>(pool: readonly T[], ranges: readonly (readonly [number, number])[]): T[] {
  return ranges.flatMap(([start, end]) => pool.slice(start, end));
}

/** Each chunk is named for the index of its first item. */
async function readChunks<T>(archive: Archive, folder: string, item: z.ZodType<T>): Promise<T[]> {
  const starts = archive.names
    .filter((name) => name.startsWith(folder))
    .map((name) => Number.parseInt(name.slice(folder.length), 10))
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
  const chunks: T[][] = [];
  for (const start of starts) chunks.push(await archive.read(`${folder}${start}.json`, z.array(item)));
  return chunks.flat();
}
