import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import {
  type ColumnChunk,
  type FileMetaData,
  parquetMetadata,
  parquetReadObjects,
  parquetSchema,
  type RowGroup,
} from "hyparquet";
import { getSchemaPath } from "hyparquet/src/schema.js";
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { sumOf } from "../../base/collections.ts";
import { causeOf, codeOf, InputError, MizanError, messageOf } from "../../base/errors.ts";
import { inMebibytes, LIMITS } from "../limits.ts";
import { CODECS, DECOMPRESSORS } from "./codecs.ts";
import { BLANK_CHECKSUM, CREATED_BY } from "./layout.ts";
import { checkPages, thriftReaderOf } from "./pages.ts";

const MAGIC = "PAR1";

/** What the end of a parquet file says about the rest. None of it is trusted. */
export interface Footer {
  readonly path: string;
  readonly stats: Stats;
  /** Where the footer starts. */
  readonly dataLength: number;
  readonly metadata: FileMetaData;
  readonly keyValues: ReadonlyMap<string, string>;
  readonly columns: readonly string[];
}

export function readFooter(path: string): Promise<Footer> {
  return withFile(path, async (file, stats) => {
    const head = await readRange(file, 0, Math.min(stats.size, 64));
    if (!head.toString("latin1").startsWith(MAGIC)) {
      const hint = head.includes("git-lfs") ? ' It is a Git LFS pointer: run "git lfs pull".' : "";
      throw new InputError(`${path} is not a parquet file.${hint}`);
    }
    const tail = await readRange(file, Math.max(stats.size - 8, 0), stats.size);
    const dataLength = stats.size - 8 - tail.readUInt32LE(0);
    if (tail.toString("latin1", 4) !== MAGIC || dataLength < MAGIC.length) {
      throw new InputError(`${path} is cut off: it does not end as a parquet file does. Copy or pack it again.`);
    }
    if (stats.size - dataLength > LIMITS.parquetFooterBytes) {
      throw new InputError(`${path} has a footer of more than ${inMebibytes(LIMITS.parquetFooterBytes)}, the limit.`);
    }
    const metadata = parseFooter(await readRange(file, dataLength, stats.size));
    const keyValues = new Map(metadata.key_value_metadata?.map(({ key, value }) => [key, value ?? ""]));
    const columns = parquetSchema(metadata).children.map(({ element }) => element.name);
    return { path, stats, dataLength, metadata, keyValues, columns };
  });
}

function parseFooter(bytes: Uint8Array): FileMetaData {
  // Read once with a limit on its size, since `parquetMetadata` has none.
  deserializeTCompactProtocol(thriftReaderOf(bytes));
  const metadata = parquetMetadata(bytes, { geoparquet: false });
  const leaves = metadata.schema.filter(({ type }) => type !== undefined).length;
  const names = new Set(metadata.schema.map(({ name }) => name));
  const isInSchema = ({ meta_data }: ColumnChunk): boolean => names.has(meta_data?.path_in_schema[0] ?? "");
  if (metadata.row_groups.every(({ columns }) => columns.filter(isInSchema).length === leaves)) return metadata;
  throw new Error("its row groups do not have the columns of its schema");
}

/** The SHA-256 of the file. One that we wrote is also held against its checksum. */
export function verifiedDigest(footer: Footer): Promise<string> {
  const { path, dataLength, metadata } = footer;
  return withSameFile(footer, async (file) => {
    const hash = createHash("sha256");
    for await (const chunk of file.createReadStream({ start: 0, end: dataLength - 1, autoClose: false }))
      hash.update(chunk);
    const tail = await readRange(file, dataLength, footer.stats.size);
    const digest = hash.copy().update(tail).digest("hex");
    if (!metadata.created_by?.startsWith(CREATED_BY)) return digest;
    tail.write(BLANK_CHECKSUM, tail.lastIndexOf(CREATED_BY) + CREATED_BY.length);
    if (metadata.created_by === CREATED_BY + hash.update(tail).digest("hex")) return digest;
    throw new InputError(`${path} is damaged: its content does not match its checksum. Copy or pack it again.`);
  });
}

/** The rows of `groups`, with those of `columns` that the file has. With `asBytes`, strings are left undecoded. */
export function readRows(footer: Footer, groups: readonly RowGroup[], columns: readonly string[], asBytes = false) {
  const isWanted = ({ meta_data }: ColumnChunk): boolean => columns.includes(meta_data?.path_in_schema[0] ?? "");
  return withSameFile(footer, async (file): Promise<unknown[]> => {
    checkClaims(
      footer,
      groups.flatMap((group) => group.columns.filter(isWanted)),
    );
    const rows: unknown[] = [];
    for (const group of groups.filter(({ num_rows }) => num_rows > 0)) {
      const { bytes, chunks } = await loadChunks(file, footer, group.columns.filter(isWanted));
      const decoded = await parquetReadObjects({
        file: bytes,
        metadata: { ...footer.metadata, num_rows: group.num_rows, row_groups: [{ ...group, columns: chunks }] },
        columns: columns.filter((name) => footer.columns.includes(name)),
        compressors: DECOMPRESSORS,
        utf8: false,
        parsers: asBytes ? { stringFromBytes: (raw: Uint8Array) => raw } : {},
      });
      for (const row of decoded) rows.push(row);
    }
    return rows;
  });
}

function checkClaims({ path }: Footer, chunks: readonly ColumnChunk[]): void {
  let [packed, unpacked, values] = [0, 0, 0];
  for (const { meta_data: chunk } of chunks) {
    if (!CODECS.includes(chunk?.codec ?? "")) {
      throw new InputError(`${path} is compressed with ${chunk?.codec}. We read snappy, zstd and gzip.`);
    }
    packed += sizeOf(chunk?.total_compressed_size);
    unpacked += sizeOf(chunk?.total_uncompressed_size);
    values += sizeOf(chunk?.num_values);
  }
  if (Math.max(packed, unpacked) > LIMITS.parquetReadBytes || values > LIMITS.parquetReadValues) {
    throw new InputError(
      `${path} asks us to unpack ${inMebibytes(Math.max(packed, unpacked))} and ${values} values at once, and the limits ` +
        `are ${inMebibytes(LIMITS.parquetReadBytes)} and ${LIMITS.parquetReadValues}. Write it with smaller row groups.`,
    );
  }
}

/** Reads and checks the chunks, and lays them end to end. The decoder is shown these bytes and no others. */
async function loadChunks(file: FileHandle, footer: Footer, wanted: readonly ColumnChunk[]) {
  const bytes = new Uint8Array(sumOf(wanted, ({ meta_data }) => sizeOf(meta_data?.total_compressed_size)));
  const chunks: ColumnChunk[] = [];
  let offset = 0;
  for (const chunk of wanted.flatMap(({ meta_data }) => meta_data ?? [])) {
    const start = sizeOf(chunk.dictionary_page_offset || chunk.data_page_offset);
    const pages = bytes.subarray(offset, offset + sizeOf(chunk.total_compressed_size));
    if (start + pages.length > footer.dataLength) throw new Error("a column lies beyond the end of the data");
    await file.read(pages, 0, pages.length, start);
    checkPages(pages, chunk, getSchemaPath(footer.metadata.schema, chunk.path_in_schema));
    const place = { data_page_offset: BigInt(offset), dictionary_page_offset: undefined };
    chunks.push({ file_offset: BigInt(offset), meta_data: { ...chunk, ...place } });
    offset += pages.length;
  }
  return { bytes: bytes.buffer, chunks };
}

/** A size or count from the footer. */
function sizeOf(claim: unknown): number {
  if (typeof claim === "bigint" && claim >= 0n) return Number(claim);
  throw new Error("the footer has an impossible size");
}

async function readRange(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
  return buffer.subarray(0, bytesRead);
}

function withSameFile<T>({ path, stats: before }: Footer, use: (file: FileHandle) => Promise<T>): Promise<T> {
  return withFile(path, (file, { size, mtimeMs, ino }) => {
    if (size === before.size && mtimeMs === before.mtimeMs && ino === before.ino) return use(file);
    throw new InputError(`${path} has changed since it was opened.`);
  });
}

/** Whatever goes wrong inside `use` is the file's fault, and is reported as that. */
async function withFile<T>(path: string, use: (file: FileHandle, stats: Stats) => Promise<T>): Promise<T> {
  let file: FileHandle | undefined;
  try {
    const stats = await stat(path);
    if (!stats.isFile())
      throw new InputError(`${path} is ${stats.isDirectory() ? "a folder, " : ""}not a parquet file.`);
    file = await open(path);
    return await use(file, stats);
  } catch (cause) {
    if (cause instanceof MizanError) throw cause;
    if (file === undefined && codeOf(cause)) throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
    throw new InputError(`${path} is damaged, or not a parquet file that we can read: ${messageOf(cause)}.`, { cause });
  } finally {
    await file?.close();
  }
}
