import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { publicBugOf, withPublicFacts } from "../../dataset/public-bugs.ts";
import type { Pack, Sample, SourceEntry } from "../../dataset/sample.ts";
import { billOf, readCharges } from "./bill.ts";
import { DATASET_FILE, type FolderKind, RUN_FILE, slotName, transcriptFile } from "./layout.ts";
import { hasProof, readProofResults } from "./proofs.ts";
import type { Run } from "./record.ts";
import { ownFile, readAttempts, readHeader, readMessages } from "./stored-files.ts";

/** Reads a run folder, finished or not. Transcripts and sources are read only when asked for. */
export async function readRun(folder: string, kind: FolderKind = "run"): Promise<Run> {
  const header = await readHeader(folder, kind);
  const stored = await readAttempts(folder, header);
  const tryNumbers = new Map(stored.map((attempt) => [slotName(attempt), attempt.tryNumber]));
  let opening: Promise<Pack | undefined> | undefined;
  const pack = () => {
    opening ??= openOwnPack(folder, header);
    return opening;
  };
  const handedIn = new Map(stored.filter(hasProof).map((attempt) => [slotName(attempt), attempt]));
  let proofs: ReturnType<typeof readProofResults> | undefined;
  return {
    info: header.info,
    samples: await withWhatIsKnown(header.samples, pack),
    attempts: stored,
    readBill: async () => billOf(await readCharges(folder, header, stored)),
    async readProofResult(slot) {
      const attempt = handedIn.get(slotName(slot));
      if (attempt === undefined) return undefined;
      proofs ??= readProofResults(folder);
      return (await proofs)(attempt);
    },
    async readTranscript(attempt) {
      const tryNumber = tryNumbers.get(slotName(attempt));
      if (tryNumber === undefined) {
        throw new InputError(`${folder} has no record of epoch ${attempt.epoch} of "${attempt.sampleId}".`);
      }
      return readMessages(folder, transcriptFile(attempt, tryNumber), { finished: true });
    },
    async readSources(sampleId) {
      const source = await (await pack())?.readSource(sampleId);
      return source && textsOf(source.files);
    },
    readProvenance: async (sampleId) => (await pack())?.readProvenance(sampleId),
    readOriginals: async (sampleId) => textsOf((await (await pack())?.readOriginals(sampleId)) ?? []),
  };
}

/** A run on the public samples that is older than our evidence gains it from its sources. */
async function withWhatIsKnown(samples: readonly Sample[], pack: () => Promise<Pack | undefined>): Promise<Sample[]> {
  const bugs = await Promise.all(samples.map(publicBugOf));
  const mayGain = bugs.some(Boolean) && samples.every(({ evidence }) => evidence === undefined);
  // A damaged dataset is reported to whoever reads a source.
  const packed = mayGain ? await pack().catch(() => undefined) : undefined;
  const gained = new Map(packed?.samples.map(({ id, evidence }) => [id, evidence && { evidence }]));
  return Promise.all(samples.map((sample) => withPublicFacts({ ...sample, ...gained.get(sample.id) })));
}

/** The run's own copy of its dataset. An imported run has none. */
export async function openOwnPack(
  folder: string,
  { info, samples }: Pick<Run, "info" | "samples">,
): Promise<Pack | undefined> {
  if (!(await exists(join(folder, DATASET_FILE)))) return undefined;
  const { openPack } = await import("../../dataset/parquet/open-pack.ts");
  const pack = await openPack(await ownFile(folder, DATASET_FILE));
  if (pack.info.digest !== info.dataset.digest) {
    throw new InputError(`${join(folder, DATASET_FILE)} is not the dataset that ${join(folder, RUN_FILE)} describes.`);
  }
  // Scores rest on the labels in the header, so the digest must vouch for those too.
  const packed = new Map(pack.samples.map(({ id, labels }) => [id, JSON.parse(JSON.stringify(labels))]));
  const relabelled = samples.find(({ id, labels }) => !isDeepStrictEqual(labels, packed.get(id)));
  if (relabelled !== undefined) {
    throw new InputError(`${join(folder, RUN_FILE)} does not label "${relabelled.id}" as its ${DATASET_FILE} does.`);
  }
  return pack;
}

export function textsOf(files: readonly SourceEntry[]): Map<string, string> {
  const texts = files.filter(({ content }) => isUtf8(content) && !content.includes(0));
  return new Map(texts.map(({ path, content }) => [path, Buffer.from(content).toString()]));
}
