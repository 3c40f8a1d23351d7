const MIB = 2 ** 20;

/** Far above real use, and low enough to stay within 1 GB of memory. docs/datasets.md lists them. */
export const LIMITS = {
  samples: 20_000,
  mizanJsonBytes: 16 * MIB,
  mutationLogBytes: 256 * MIB,
  packedLogBytes: 16 * MIB,
  jsonDepth: 64,
  pathLength: 1024,
  folderDepth: 64,
  labelLength: 10_000,
  fileBytes: 64 * MIB,
  /** A sample together with its path dependencies. */
  sampleBytes: 128 * MIB,
  sampleFiles: 20_000,
  parquetFooterBytes: 64 * MIB,
  /** The bytes of a footer or a page header that are not text. Each can become an object. */
  parquetStructureBytes: 4 * MIB,
  /** What one read of a parquet may unpack: the labels of all rows, or the files of one row group. */
  parquetReadBytes: 384 * MIB,
  parquetReadValues: 1_000_000,
} as const;

export function inMebibytes(bytes: number): string {
  return `${Math.ceil(bytes / MIB)} MiB`;
}
