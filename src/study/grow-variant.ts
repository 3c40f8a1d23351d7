import { cp, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { checkout } from "../dataset/checkout/checkout.ts";
import { LOCK_FOLDER } from "../dataset/checkout/checkout-state.ts";
import { MUTATION_LOG_FILE } from "../dataset/checkout/mutation-log.ts";
import { codeSamplesOf, MIZAN_JSON, readMizanJson, writeMizanJson } from "../dataset/mizan-json.ts";
import type { Pack } from "../dataset/sample.ts";
import { haveSameTask } from "../evaluate/task/tasks.ts";

/** Beside a variant's checkout, the wider one while it is made. */
export const GROWING_FOLDER = "growing";

interface Growth {
  /** The unmutated checkout of all the samples. */
  readonly source: string;
  /** The variant's checkout and pack, which hold some of them. */
  readonly checkout: string;
  readonly earlier: Pack;
  /** Mutates the samples of a checkout that its log does not list, and packs it. */
  finish(checkout: string, parquet: string): Promise<Pack>;
  readonly signal?: AbortSignal;
}

/** Adds samples to a variant. Those that it has keep their bytes, even if this release would mutate them otherwise. */
export async function growVariant({ source, checkout: old, earlier, finish, signal }: Growth): Promise<void> {
  const staging = join(dirname(old), GROWING_FOLDER);
  const [wider, partial] = [join(staging, "checkout"), join(staging, "partial")];
  if (!(await exists(wider))) {
    await rm(staging, { recursive: true, force: true });
    await checkout({ dataset: source, output: partial, includeFixed: true, signal });
    // Without the old checkout every sample is mutated anew, and the check below tells whether that gave the same.
    if (await exists(join(old, MIZAN_JSON))) await overlay(old, partial);
    await rename(partial, wider);
  }
  const grown = await finish(wider, join(staging, "grown.parquet"));
  const labelsById = new Map(grown.samples.map(({ id, labels }) => [id, labels]));
  for (const { id, labels } of earlier.samples) {
    if (isDeepStrictEqual(labels, labelsById.get(id)) && (await haveSameTask(earlier, grown, id))) continue;
    await rm(staging, { recursive: true });
    throw new InputError(
      `${earlier.file} cannot grow: "${id}" would change. Either ${old} was edited or removed, or the sample depends on a new one. ` +
        "Its runs are untouched. Choose another --out.",
    );
  }
  if (await exists(old)) await rename(old, join(staging, "replaced"));
  await rename(wider, old);
  await rename(grown.file, earlier.file);
  await rm(staging, { recursive: true });
}

/** Lays the samples, labels and log of `old` over `wider`. The workspace's own files stay those of `wider`. */
async function overlay(old: string, wider: string): Promise<void> {
  for (const entry of await readdir(old, { withFileTypes: true })) {
    if (entry.name === "target" || entry.name === LOCK_FOLDER) continue;
    const force = entry.isDirectory() || entry.name === MUTATION_LOG_FILE;
    await cp(join(old, entry.name), join(wider, entry.name), { recursive: true, force });
  }
  const kept = new Map(codeSamplesOf(await readMizanJson(old)).map((sample) => [sample.path_to_crate, sample]));
  const all = await readMizanJson(wider);
  const vulnerabilities = all.vulnerabilities.map((entry) => ({
    ...entry,
    code_samples: entry.code_samples.map((sample) => kept.get(sample.path_to_crate) ?? sample),
  }));
  await writeMizanJson(wider, { ...all, vulnerabilities });
}
