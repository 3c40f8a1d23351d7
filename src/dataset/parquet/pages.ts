import type { ColumnMetaData, DataReader, Encoding, PageHeader, SchemaTree } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from "hyparquet/src/schema.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import { inMebibytes, LIMITS } from "../limits.ts";
import { DECOMPRESSORS } from "./codecs.ts";

// hyparquet believes every size and count in a page, and one wrong byte can make it loop or fill the memory.
// These checks hold each claim against the totals in the footer, which the caller has held against our limits.

/** Writers fill up the last bit-packed run, DuckDB to 256 values. */
const MAX_PADDING = 512;

/** Throws unless every page of the column chunk in `bytes` is safe to decode. */
export function checkPages(bytes: Uint8Array, chunk: ColumnMetaData, schemaPath: SchemaTree[]): void {
  const reader = thriftReaderOf(bytes);
  let valuesLeft = Number(chunk.num_values);
  let bytesLeft = Number(chunk.total_uncompressed_size);
  for (let isFirst = true; reader.offset < bytes.length - 1; isFirst = false) {
    const header = parquetHeader(reader);
    const page = take(reader, header.compressed_page_size);
    bytesLeft -= atMost(bytesLeft, header.uncompressed_page_size);
    if (header.type === "DICTIONARY_PAGE" && isFirst) {
      atMost(Number(chunk.num_values), header.dictionary_page_header?.num_values);
    } else {
      const counts = header.type === "DATA_PAGE" ? header.data_page_header : header.data_page_header_v2;
      const count = atMost(valuesLeft, counts?.num_values);
      valuesLeft -= count;
      checkDataPage(page, header, count, chunk, schemaPath);
    }
  }
  if (valuesLeft > 0) throw new Error("a column has fewer values than the footer says");
}

function checkDataPage(page: Uint8Array, header: PageHeader, count: number, chunk: ColumnMetaData, path: SchemaTree[]) {
  const unpack = (bytes: Uint8Array, length: number) => decompressPage(bytes, length, chunk.codec, DECOMPRESSORS);
  const levelWidths = [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)].map((level) => 32 - Math.clz32(level));
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (header.type === "DATA_PAGE" && first) {
    const reader = readerOf(unpack(page, size));
    for (const width of levelWidths) if (width > 0) checkRuns(takePrefixed(reader), width, count);
    checkValues(reader, first.encoding, count, chunk);
  } else if (header.type === "DATA_PAGE_V2" && second) {
    atMost(count, second.num_nulls);
    const reader = readerOf(page);
    const lengths = [second.repetition_levels_byte_length, second.definition_levels_byte_length];
    for (const [index, width] of levelWidths.entries()) {
      const levels = take(reader, lengths[index]);
      if (width === 0 && levels.length > 0) throw new Error("a page has levels that its column cannot have");
      if (width > 0 && checkRuns(levels, width, count) < count) throw new Error("a page has too few levels");
    }
    const [packed, length] = [page.subarray(reader.offset), size - atMost(size, reader.offset)];
    const values = second.is_compressed && length > 0 ? unpack(packed, length) : packed;
    checkValues(readerOf(values), second.encoding, count, chunk);
  } else {
    throw new Error("a page is of an unknown kind");
  }
}

function checkValues(reader: DataReader, encoding: Encoding, count: number, { type }: ColumnMetaData): void {
  const rest = (): Uint8Array => take(reader, reader.view.byteLength - reader.offset);
  if (encoding === "PLAIN" || reader.offset === reader.view.byteLength) return;
  if (encoding === "RLE" && type === "BOOLEAN") {
    take(reader, 4);
    checkRuns(rest(), 1, count);
  } else if ((encoding === "RLE_DICTIONARY" || encoding === "PLAIN_DICTIONARY") && type !== "BOOLEAN") {
    const width = atMost(32, take(reader, 1)[0]);
    checkRuns(rest(), width, count);
  } else if (encoding === "DELTA_BINARY_PACKED" || encoding === "DELTA_LENGTH_BYTE_ARRAY") {
    const blockSize = atMost(2 ** 20, readVarInt(reader));
    if (atMost(blockSize, readVarInt(reader)) === 0) throw new Error("a page has an empty block");
  } else {
    throw new Error(`it uses the encoding ${encoding}, which we do not read`);
  }
}

/** Walks run-length and bit-packed runs of about `count` values, and gives how many there were. */
function checkRuns(bytes: Uint8Array, width: number, count: number): number {
  const reader = readerOf(bytes);
  let seen = 0;
  while (seen < count && reader.offset < bytes.length) {
    const header = atMost(2 ** 31, readVarInt(reader));
    const [length, isPacked] = [header >> 1, header % 2 === 1];
    if (length === 0) throw new Error("a page has an empty run");
    seen += atMost(count - seen + MAX_PADDING, isPacked ? length * 8 : length);
    // hyparquet takes a byte even for a packed run of width 0.
    reader.offset += isPacked ? Math.max(length * width, 1) : Math.ceil(width / 8);
  }
  return seen;
}

function atMost(limit: number, claim: unknown): number {
  if (typeof claim === "number" && Number.isInteger(claim) && claim >= 0 && claim <= limit) return claim;
  throw new Error("a page claims more than the file holds");
}

/** A reader that gives up on thrift data which would become too many objects. Text is not read through these methods. */
export function thriftReaderOf(bytes: Uint8Array): DataReader {
  const reader = readerOf(bytes);
  let bytesLeft = LIMITS.parquetStructureBytes;
  for (const method of ["getUint8", "getInt8"] as const) {
    const read = reader.view[method].bind(reader.view);
    reader.view[method] = (offset) => {
      if (--bytesLeft >= 0) return read(offset);
      throw new Error(
        `it has more than ${inMebibytes(LIMITS.parquetStructureBytes)} of descriptions of row groups or pages`,
      );
    };
  }
  return reader;
}

function readerOf(bytes: Uint8Array): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

function take(reader: DataReader, claim: unknown): Uint8Array {
  const { view, offset } = reader;
  const length = atMost(view.byteLength - offset, claim);
  reader.offset += length;
  return new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

function takePrefixed(reader: DataReader): Uint8Array {
  return take(reader, readerOf(take(reader, 4)).view.getUint32(0, true));
}
