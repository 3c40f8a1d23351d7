import { gunzipSync } from "node:zlib";
import { decompress } from "fzstd";
import type { Compressors } from "hyparquet";

export const CODECS = ["UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD"];

/** hyparquet brings snappy itself. None of these takes more memory than the length that it is given. */
export const DECOMPRESSORS: Compressors = {
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: Math.max(length, 1) }),
  ZSTD(input, length) {
    if (zstdFrameLength(Buffer.from(input.buffer, input.byteOffset, input.length)) !== input.length) {
      throw new Error("a page is not one zstd frame");
    }
    return decompress(input, new Uint8Array(length));
  },
};

const ZSTD_MAGIC = 0xfd2fb528;
const RLE_BLOCK = 1;

/** See RFC 8878, section 3.1.1. fzstd would write every further frame over the first. */
function zstdFrameLength(bytes: Buffer): number | undefined {
  if (bytes.readUInt32LE(0) !== ZSTD_MAGIC) return undefined;
  const flags = bytes.readUInt8(4);
  const [sizeCode, singleSegment, checksum, dictionaryCode] = [
    flags >> 6,
    (flags >> 5) & 1,
    (flags >> 2) & 1,
    flags & 3,
  ];
  let offset = 6 - singleSegment + ((1 << dictionaryCode) >> 1) + (sizeCode > 0 ? 1 << sizeCode : singleSegment);
  for (let isLast = false; !isLast; ) {
    const block = bytes.readUIntLE(offset, 3);
    isLast = (block & 1) === 1;
    offset += 3 + (((block >> 1) & 3) === RLE_BLOCK ? 1 : block >> 3);
  }
  return offset + 4 * checksum;
}
