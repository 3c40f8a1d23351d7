import { z } from "zod";
import { checkFormatVersion, checkShape, parseUserJson } from "../../base/user-files.ts";
import { type MutationSummary, summarizeMutations } from "../checkout/mutation-log.ts";
import { listOf } from "../labels/label-fields.ts";
import type { PackInfo, Sample } from "../sample.ts";
import type { Footer } from "./file.ts";

const FORMAT_VERSION = 1;
const UNKNOWN_VARIANT = "unknown";

const namesSchema = z.object({
  rust_version: z.string(),
  dataset_version: z.string(),
  benchmark_name: z.string(),
  tag: z.string(),
});
const rowInfoSchema = namesSchema.extend({
  variant: z.string(),
  mutations: listOf(z.string()),
  seed: z.number().optional(),
  placement: z.enum(["blind", "targeted"]).optional(),
  /** Some mutation skipped the sample of this row. */
  unmutated: z.boolean(),
  /** The number of samples in the dataset, before any filter. */
  whole_size: z.int().optional(),
});
const versioned = z.looseObject({ version: z.int() });
const rowSchema = z.object({ pack_info: z.string().nullish() });

type RowInfo = z.output<typeof rowInfoSchema>;

/** Gives the `pack_info` column for each sample. */
export function packInfoColumn(names: z.output<typeof namesSchema>, summary: MutationSummary, whole_size: number) {
  const skipped = new Set(summary.unmutated);
  return (sampleId: string): string =>
    JSON.stringify({ version: FORMAT_VERSION, ...names, ...summary, unmutated: skipped.has(sampleId), whole_size });
}

/**
 * What the pack is. The rows are believed before the metadata: another program may have dropped that, or kept the
 * metadata of the first of several tables that it joined.
 */
export function packInfoOf(
  footer: Footer,
  rows: readonly unknown[],
  samples: readonly Sample[],
): Omit<PackInfo, "digest"> {
  const stated = rows.map((row, index) => infoInRow(row, `${footer.path}, row ${index + 1}`));
  const infos = stated.some(Boolean) ? stated : infosInMetadata(footer, samples);
  const shared = <K extends keyof RowInfo>(key: K): RowInfo[K] | undefined =>
    infos.every((info) => info?.[key] === infos[0]?.[key]) ? infos[0]?.[key] : undefined;
  const recipes = new Set(infos.map((info) => JSON.stringify([info?.variant, info?.mutations, info?.placement])));
  const isOneVariant = recipes.size === 1;
  const tag = isOneVariant ? footer.keyValues.get("tag") || (shared("tag") ?? "") : "";
  const unmutated = samples.filter((_, index) => infos[index]?.unmutated).map(({ id }) => id);
  const placement = infos.some((info) => info?.placement === "targeted") ? "targeted" : shared("placement");
  const wholeSize = shared("whole_size") ?? 0;
  return {
    benchmarkName: shared("benchmark_name") ?? "",
    datasetVersion: shared("dataset_version") ?? "",
    rustVersion: shared("rust_version") ?? "",
    tag,
    variant: tag || (isOneVariant && shared("variant")) || UNKNOWN_VARIANT,
    mutations:
      (isOneVariant ? infos[0]?.mutations : [...new Set(infos.flatMap((info) => info?.mutations ?? []))]) ?? [],
    ...(infos.some((info) => info?.mutations.length) && { seed: shared("seed"), placement }),
    ...(unmutated.length > 0 && { unmutated }),
    ...(wholeSize > samples.length && { wholeSize }),
  };
}

function infoInRow(row: unknown, place: string): RowInfo | undefined {
  const { pack_info: text } = checkShape(row, rowSchema, place);
  if (!text) return undefined;
  const column = `${place}, pack_info`;
  const info = parseUserJson(text, versioned, column);
  checkFormatVersion(info.version, FORMAT_VERSION, column);
  return checkShape(info, rowInfoSchema, column);
}

/** For files without the column, as the reference's are. Only a mutation log, even an empty one, tells the variant. */
function infosInMetadata({ path, keyValues }: Footer, samples: readonly Sample[]): RowInfo[] {
  const text = (key: string): string => keyValues.get(key) ?? "";
  const log = keyValues.get("mutations_metadata");
  const summary: MutationSummary =
    log === undefined
      ? { variant: UNKNOWN_VARIANT, mutations: [] }
      : summarizeMutations(log || "{}", `The mutations_metadata of ${path}`);
  const skipped = new Set(summary.unmutated);
  return samples.map(({ id }) => ({
    rust_version: text("rust_version"),
    dataset_version: text("dataset_version"),
    benchmark_name: text("benchmark_name"),
    tag: text("tag"),
    ...summary,
    mutations: [...summary.mutations],
    unmutated: skipped.has(id),
  }));
}
