import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { realpath, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { InputError, WorkError } from "../../base/errors.ts";
import { exists, isInside, writeAtomic } from "../../base/files.ts";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { realPathToBe } from "../checkout/checkout-folder.ts";
import { refuseUnfinished } from "../checkout/checkout-state.ts";
import { readPackedLog } from "../checkout/mutation-log.ts";
import { readOriginals } from "../checkout/originals.ts";
import { formatProvenance, readProvenance } from "../checkout/provenance.ts";
import { readWholeSize } from "../checkout/whole-size.ts";
import { formatMizanJson, MIZAN_JSON, readMizanJson, samplesOf } from "../mizan-json.ts";
import { withPublicFacts } from "../public-bugs.ts";
import type { Pack, Provenance, Sample, SampleSource, SourceEntry } from "../sample.ts";
import { formatEvidence, readEvidence, subjectDigest } from "../triggers/evidence.ts";
import { readFooter } from "./file.ts";
import { COLUMNS, type Column, CREATED_BY } from "./layout.ts";
import { openPack } from "./open-pack.ts";
import { packInfoColumn } from "./pack-info.ts";
import { openSources } from "./sample-source.ts";
import { parquetBytes, type Row } from "./writer.ts";

const DESCRIBING_COLUMNS: readonly Column[] = [
  "pack_info",
  "original_files",
  "published",
  "also_public_as",
  "evidence",
];

export interface PrepareDatasetOptions extends WorkOptions {
  /** The folder of a checkout. */
  readonly checkout: string;
  /** The parquet file to write. An earlier one of ours is replaced; any other file is not. */
  readonly output: string;
  /** A name for this variant, shown beside its scores. */
  readonly tag?: string;
}

/** Packs a checkout as one parquet file, and opens it. The same checkout always gives the same bytes. */
export async function prepareDataset(options: PrepareDatasetOptions): Promise<Pack> {
  const { reporter = silentReporter } = options;
  const [root, output] = [resolve(options.checkout), resolve(options.output)];
  if (!(await exists(join(root, MIZAN_JSON)))) {
    throw new InputError(`${root} is not a checkout: it has no ${MIZAN_JSON}. Make one with "mizan checkout".`);
  }
  await checkOutputFile(output, root);
  await writeAtomic(output, await packedBytes(root, COLUMNS, options));
  const pack = await openPack(output);
  const { unmutated } = pack.info;
  if (unmutated)
    reporter.warn(
      `${unmutated.length} of ${pack.samples.length} samples lack some of the mutations, such as ${unmutated[0]}.`,
    );
  return pack;
}

/**
 * Changes whenever a checkout's sources or labels do. Job folders store it, so it is the digest of the pack without the
 * columns that only describe those. With `only`, it is that of a checkout of those samples.
 */
export async function samplesDigest(
  checkout: string,
  options: WorkOptions,
  only?: ReadonlySet<string>,
): Promise<string> {
  const hash = createHash("sha256");
  const columns = COLUMNS.filter((name) => !DESCRIBING_COLUMNS.includes(name));
  for await (const bytes of await packedBytes(resolve(checkout), columns, options, only)) hash.update(bytes);
  return hash.digest("hex");
}

async function packedBytes(
  root: string,
  columns: readonly Column[],
  options: Omit<PrepareDatasetOptions, "checkout" | "output">,
  only?: ReadonlySet<string>,
) {
  const { reporter = silentReporter, signal } = options;
  await refuseUnfinished(root);
  const log = await readPackedLog(root);
  const { mizanJson, read } = await openSources(root);
  const samples = samplesOf(mizanJson).filter(({ id }) => only?.has(id) ?? true);
  if (samples.length === 0) throw new InputError(`${join(root, MIZAN_JSON)} lists no sample.`);

  const { rust_version, dataset_version, benchmark_name } = mizanJson.general_information;
  const names = { rust_version, dataset_version, benchmark_name, tag: options.tag ?? "" };
  const packInfoFor = packInfoColumn(names, log.summary, await readWholeSize(root, samples.length));

  async function* rows(): AsyncGenerator<Row> {
    for (const [index, sample] of samples.entries()) {
      signal?.throwIfAborted();
      const originals = columns.includes("original_files") ? await readOriginals(root, sample.id) : [];
      const provenance = await readProvenance(root, sample.id);
      const source = await read(sample.id);
      const { published } = await withPublicFacts(sample);
      const evidence = columns.includes("evidence") ? await readEvidence(root, sample, source) : undefined;
      yield rowOf({ ...sample, published, evidence }, source, provenance, originals, packInfoFor(sample.id));
      reporter.progress("Packing", index + 1, samples.length);
    }
    // Packing takes no lock, so that a read-only folder can be packed too.
    await refuseUnfinished(root);
    const isSame = formatMizanJson(await readMizanJson(root)) === formatMizanJson(mizanJson);
    if (!isSame || (await readPackedLog(root)).text !== log.text)
      throw new WorkError(`${root} changed while it was packed.`);
  }

  return parquetBytes(rows(), columns, { ...names, mutations_metadata: log.text });
}

async function checkOutputFile(output: string, root: string): Promise<void> {
  if (isInside(join(await realpath(root), "samples"), await realPathToBe(output))) {
    throw new InputError(
      `${output} lies among the samples, where it would become part of one. Choose another --output.`,
    );
  }
  const stats = await stat(output).catch(() => undefined);
  if (stats === undefined || (stats.isFile() && stats.size === 0)) return;
  if (stats.isDirectory()) throw new InputError(`${output} is a folder. Name the file to write with --output.`);
  const footer = await readFooter(output).catch(() => undefined);
  // Not by the metadata, which a table that the user has filtered and saved may still have.
  if (footer?.metadata.created_by?.startsWith(CREATED_BY)) return;
  throw new InputError(
    `${output} exists and was not written by prepare-dataset. Remove it, or choose another --output.`,
  );
}

function rowOf(
  sample: Sample,
  source: SampleSource,
  provenance: Provenance | undefined,
  originals: readonly SourceEntry[],
  packInfo: string,
): Row {
  const { labels, evidence } = sample;
  const { files, support } = source;
  const provenanceText = provenance && formatProvenance(provenance);
  const values = {
    sample_id: sample.id,
    vuln_id: sample.vulnId,
    crate_name: sample.crateName,
    granularity: sample.level,
    year: sample.year === 0 ? null : BigInt(sample.year),
    is_vulnerable: labels.isVulnerable,
    cwe_type: labels.cweTypes,
    vulnerable_functions: new Map(Object.entries(labels.functions)),
    vulnerable_lines: new Map(Object.entries(labels.lines).map(([file, lines]) => [file, lines.map(BigInt)])),
    files: files
      .filter(isReferenceFile)
      .map(({ path, content }) => ({ path, content: Buffer.from(content).toString() })),
    other_files: files.filter((file) => !isReferenceFile(file)).map(storedFile),
    support_files: support.map(storedFile),
    advisory_ids: sample.advisoryIds,
    label_origin: sample.labelOrigin ?? null,
    cwe_unknown: sample.cweUnknown ?? false,
    provenance: provenanceText ?? null,
    original_files: originals.map(storedFile),
    pack_info: packInfo,
    published: sample.published ?? null,
    also_public_as: sample.alsoPublicAs ?? null,
    evidence: evidence ? formatEvidence({ digest: subjectDigest(sample, source), evidence }) : null,
  };
  const bytes = [...files, ...support, ...originals].reduce(
    (sum, { content }) => sum + content.length,
    provenanceText?.length ?? 0,
  );
  return { values, bytes };
}

function isReferenceFile({ path, content }: SourceEntry): boolean {
  return (path === "Cargo.toml" || path.endsWith(".rs")) && isUtf8(content);
}

function storedFile({ path, content, executable = false }: SourceEntry): SourceEntry {
  return { path, content, executable };
}
