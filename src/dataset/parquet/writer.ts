import { createHash } from "node:crypto";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { BLANK_CHECKSUM, type Column, CREATED_BY, FORMAT_KEY, FORMAT_VERSION, schemaOf } from "./layout.ts";

/** Reading one sample unpacks its whole row group, so groups are small. */
const ROW_GROUP_BYTES = 2 * 2 ** 20;

/** `bytes` is about how much the row holds. */
export type Row = Readonly<{ values: Readonly<Record<Column, unknown>>; bytes: number }>;

/** The bytes of the parquet file that holds these rows, one row group at a time. */
export async function* parquetBytes(
  rows: AsyncIterable<Row>,
  columns: readonly Column[],
  metadata: Readonly<Record<string, string>>,
): AsyncGenerator<Uint8Array> {
  const buffer = new ByteWriter();
  const hash = createHash("sha256");
  const kvMetadata = Object.entries({ ...metadata, [FORMAT_KEY]: String(FORMAT_VERSION) }).map(([key, value]) => ({
    key,
    value,
  }));
  const parquet = new ParquetWriter({
    writer: buffer,
    schema: schemaOf(columns),
    statistics: false,
    createdBy: CREATED_BY + BLANK_CHECKSUM,
    kvMetadata,
  });
  const drain = (): Buffer => {
    const bytes = Buffer.from(buffer.getBuffer());
    buffer.index = 0;
    hash.update(bytes);
    return bytes;
  };

  yield drain();
  for await (const group of rowGroups(rows)) {
    const columnData = columns.map((name) => ({
      name,
      data: group.map(({ values }) => values[name]),
      offsetIndex: false,
    }));
    await parquet.write({ columnData, rowGroupSize: group.length });
    yield drain();
  }
  await parquet.finish();
  const footer = drain();
  footer.write(hash.digest("hex"), footer.lastIndexOf(BLANK_CHECKSUM));
  yield footer;
}

async function* rowGroups(rows: AsyncIterable<Row>): AsyncGenerator<Row[]> {
  let group: Row[] = [];
  let bytes = 0;
  for await (const row of rows) {
    if (group.length > 0 && bytes + row.bytes > ROW_GROUP_BYTES) {
      yield group;
      group = [];
      bytes = 0;
    }
    group.push(row);
    bytes += row.bytes;
  }
  if (group.length > 0) yield group;
}
