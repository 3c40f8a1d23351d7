import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import { Decompress } from "fzstd";
import yauzl from "yauzl";
import type { z } from "zod";
import { causeOf, codeOf, InputError, messageOf } from "../../../base/errors.ts";
import { parseUserJson } from "../../../base/user-files.ts";

export const MAX_MEMBER_BYTES = 256 * 2 ** 20;
const METHODS = { stored: 0, deflate: 8, zstd: 93 };
// Python writes these three where JSON has no number. Strings are matched only to step over them.
const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g;

/** The JSON members of a log. It keeps no file open, so nobody has to close it. */
export interface Archive {
  readonly names: readonly string[];
  read<T>(name: string, schema: z.ZodType<T>): Promise<T>;
}

export async function openArchive(file: string): Promise<Archive> {
  // Of two members with one name, the later replaces the earlier.
  const entries = new Map<string, yauzl.Entry>();
  await withZip(file, async (zip) => {
    for await (const entry of zip.eachEntry()) entries.set(entry.fileNameRaw.toString(), entry);
  });
  return {
    names: [...entries.keys()],
    async read(name, schema) {
      const entry = entries.get(name);
      if (entry === undefined) throw new InputError(`${file} is not a whole Inspect log: it has no ${name}.`);
      const text = (await withZip(file, (zip) => contentOf(zip, entry))).toString();
      return parseUserJson(withoutNonFinite(text), schema, `${file}, member ${name},`);
    },
  };
}

export function withoutNonFinite(json: string): string {
  if (!/NaN|Infinity/.test(json)) return json;
  return json.replace(STRING_OR_NON_FINITE, (match) => (match.startsWith('"') ? match : "null"));
}

async function withZip<T>(file: string, work: (zip: yauzl.ZipFile) => Promise<T>): Promise<T> {
  let zip: yauzl.ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(file, { autoClose: false, decodeStrings: false });
    return await work(zip);
  } catch (cause) {
    const isSystemError = /^E[A-Z]+$/.test(codeOf(cause) ?? "");
    const why = isSystemError ? causeOf(cause) : `it is not a whole Inspect .eval log (${messageOf(cause)})`;
    throw new InputError(`Cannot read ${file}: ${why}.`, { cause });
  } finally {
    zip?.close();
  }
}

async function contentOf(zip: yauzl.ZipFile, entry: yauzl.Entry): Promise<Buffer> {
  const { compressedSize, uncompressedSize, compressionMethod } = entry;
  if (Math.max(compressedSize, uncompressedSize) > MAX_MEMBER_BYTES) {
    throw new Error(`${entry.fileNameRaw} is over the limit of ${MAX_MEMBER_BYTES} bytes`);
  }
  const packed = await buffer(await zip.openReadStreamPromise(entry, { decodeFileData: false }));
  const content = unpack(packed, compressionMethod, uncompressedSize);
  // Node has had crc32 since 20.15.
  if (zlib.crc32 && zlib.crc32(content) !== entry.crc32) throw new Error(`${entry.fileNameRaw} fails its checksum`);
  return content;
}

function unpack(packed: Buffer, method: number, size: number): Buffer {
  if (method === METHODS.stored) return packed;
  if (method === METHODS.deflate) return zlib.inflateRawSync(packed, { maxOutputLength: Math.max(size, 1) });
  if (method !== METHODS.zstd) throw new Error(`compression method ${method} is unknown`);
  const content = Buffer.alloc(size);
  let filled = 0;
  new Decompress((chunk) => {
    if (filled + chunk.length > size) throw new Error("a member is larger than it says");
    content.set(chunk, filled);
    filled += chunk.length;
  }).push(packed, true);
  return content;
}
