import { resolve } from "node:path";
import type { RowGroup } from "hyparquet";
import { InputError } from "../../base/errors.ts";
import { checkFormatVersion } from "../../base/user-files.ts";
import { clashAmong } from "../labels/label-fields.ts";
import { LIMITS } from "../limits.ts";
import { publicBugOf, withPublicFacts } from "../public-bugs.ts";
import type { Pack, Sample } from "../sample.ts";
import { evidenceOf } from "../triggers/evidence.ts";
import { type Footer, readFooter, readRows, verifiedDigest } from "./file.ts";
import {
  COLUMNS,
  type Column,
  CREATED_BY,
  FORMAT_KEY,
  FORMAT_VERSION,
  REFERENCE_COLUMNS,
  SOURCE_COLUMNS,
} from "./layout.ts";
import { packInfoOf } from "./pack-info.ts";
import { evidenceOfRow, originalsOfRow, provenanceOfRow, sampleOfRow, sourceOfRow } from "./rows.ts";

const LARGE_COLUMNS: readonly Column[] = [...SOURCE_COLUMNS, "provenance", "original_files"];
const SAMPLE_COLUMNS = COLUMNS.filter((name) => !LARGE_COLUMNS.includes(name));

type RowPlace = Readonly<{ group: RowGroup; index: number }>;

/** Opens a parquet file made by `prepareDataset` or by the reference. Only the labels are read at once. */
export async function openPack(path: string): Promise<Pack> {
  const file = resolve(path);
  const footer = await readFooter(file);
  checkFormat(footer);
  const places = rowPlaces(footer);
  const digest = await verifiedDigest(footer);
  const rows = await readRows(footer, footer.metadata.row_groups, SAMPLE_COLUMNS);
  const samples = rows.map((row, index) => sampleOfRow(row, `${file}, row ${index + 1}`));
  const clash = clashAmong(samples.map(({ id }) => id));
  if (clash !== undefined) throw new InputError(`${file}: the sample ${clash}.`);

  const placeById = new Map(samples.map(({ id }, index) => [id, places[index]]));
  const placeOf = (sampleId: string): RowPlace => {
    const place = placeById.get(sampleId);
    if (place === undefined) throw new InputError(`${file} has no sample "${sampleId}".`);
    return place;
  };
  const sourceRow = rowReader(footer, SOURCE_COLUMNS);
  const provenanceRow = rowReader(footer, ["provenance"]);
  const originalsRow = rowReader(footer, ["original_files"]);
  const readSource = async (id: string) => sourceOfRow(await sourceRow(placeOf(id)), id, `${file}, sample ${id}`);
  return {
    file,
    info: { ...packInfoOf(footer, rows, samples), digest },
    samples: await withWhatIsKnown(footer, rows, samples, readSource),
    readSource,
    async readProvenance(id) {
      const place = placeOf(id);
      if (!footer.columns.includes("provenance")) return undefined;
      return provenanceOfRow(await provenanceRow(place), `${file}, the provenance of ${id}`);
    },
    async readOriginals(id) {
      const place = placeOf(id);
      if (!footer.columns.includes("original_files")) return [];
      return originalsOfRow(await originalsRow(place), `${file}, the original files of ${id}`);
    },
  };
}

/**
 * Our checksum vouches for the evidence in a file that we wrote. Another program may have changed the code beside it,
 * and an older file has none, so there it is held against each source.
 */
async function withWhatIsKnown(
  { path, metadata, columns }: Footer,
  rows: readonly unknown[],
  samples: readonly Sample[],
  readSource: Pack["readSource"],
): Promise<Sample[]> {
  const isVouched = metadata.created_by?.startsWith(CREATED_BY) && columns.includes("evidence");
  const known: Sample[] = [];
  for (const [index, sample] of samples.entries()) {
    const stored = evidenceOfRow(rows[index], `${path}, row ${index + 1}`);
    const needsSource = !isVouched && (stored ?? (await publicBugOf(sample))) !== undefined;
    const evidence = needsSource ? await evidenceOf(sample, await readSource(sample.id), stored) : stored?.evidence;
    known.push({ ...(await withPublicFacts(sample)), ...(evidence && { evidence }) });
  }
  return known;
}

function checkFormat({ path, keyValues, columns }: Footer): void {
  checkFormatVersion(keyValues.get(FORMAT_KEY) ?? FORMAT_VERSION, FORMAT_VERSION, path);
  const missing = REFERENCE_COLUMNS.filter((name) => !columns.includes(name));
  if (missing.length > 0) throw new InputError(`${path} is not a packed dataset: it lacks ${missing.join(", ")}.`);
}

function rowPlaces({ path, metadata }: Footer): RowPlace[] {
  const counts = metadata.row_groups.map(({ num_rows }) => (typeof num_rows === "bigint" ? Number(num_rows) : -1));
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (counts.some((count) => count < 0) || BigInt(total) !== metadata.num_rows) {
    throw new InputError(`${path} is damaged: its counts of rows do not add up.`);
  }
  if (total === 0) throw new InputError(`${path} holds no sample.`);
  if (total > LIMITS.samples) throw new InputError(`${path} has ${total} samples, and the limit is ${LIMITS.samples}.`);
  return metadata.row_groups.flatMap((group) =>
    Array.from({ length: Number(group.num_rows) }, (_, index) => ({ group, index })),
  );
}

/** Keeps the last row group, since the next sample is usually in it. */
function rowReader(footer: Footer, columns: readonly Column[]): (place: RowPlace) => Promise<unknown> {
  let last: Readonly<{ group: RowGroup; rows: Promise<unknown[]> }> | undefined;
  return async ({ group, index }) => {
    if (last?.group !== group) last = { group, rows: readRows(footer, [group], columns, true) };
    try {
      return (await last.rows)[index];
    } catch (error) {
      last = undefined;
      throw error;
    }
  };
}
