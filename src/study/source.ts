import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { withTemporaryFolder } from "../base/temporary-folder.ts";
import { checkoutKeeping } from "../dataset/checkout/checkout.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import { samplesDigest } from "../dataset/parquet/prepare-dataset.ts";
import type { Sample } from "../dataset/sample.ts";
import { describeRun } from "../evaluate/evaluate.ts";
import { select } from "../evaluate/selection.ts";
import { checkClaim } from "../results/store/claim-folder.ts";
import { packedVariants, readJobFile } from "./job-folder.ts";
import type { Study } from "./study.ts";

/** The unmutated checkout from which a study's variants are made. */
export interface Source {
  readonly folder: string;
  readonly samples: readonly Sample[];
  readonly digest: string;
  /** Those of `samples` that are evaluated. */
  readonly selected: readonly Sample[];
}

/**
 * Checks the samples out afresh, since only that can show that the dataset is still the same. Before `use` is called,
 * it refuses a study that does not fit what its folder holds. It changes nothing there.
 */
export function withSource<T>(study: Study, use: (source: Source) => Promise<T>): Promise<T> {
  const { reporter, signal } = study.options;
  return withTemporaryFolder("job", async (scratch) => {
    const kept = study.source.excludeFlagged ? await packedSamples(study.out) : new Set<string>();
    const { folder, samples } = await checkoutKeeping(kept, {
      ...study.source,
      output: join(scratch, "source"),
      reporter,
      signal,
    });
    const { samples: selected, filters } = select({ file: "the choice of samples", samples }, study.selection);
    const source = { folder, samples, selected, digest: await samplesDigest(folder, { signal }) };
    await checkSamples(study.out, source, signal);
    const ids = new Set(selected.map(({ id }) => id));
    for (const run of study.runs) await checkClaim(run.folder, describeRun(run.model.setup, filters), ids);
    return use(source);
  });
}

/** Attempts may rest on these, so evidence that came later takes none out of the job. Scoring leaves them out. */
async function packedSamples(out: string): Promise<Set<string>> {
  const [parquet] = await packedVariants(out);
  return new Set(parquet === undefined ? [] : (await openPack(parquet)).samples.map(({ id }) => id));
}

/** A folder's variants are reused only for the samples that they were made of. It may gain samples. */
async function checkSamples(out: string, { folder, samples, digest }: Source, signal?: AbortSignal): Promise<void> {
  const job = await readJobFile(out);
  if (job?.samples_digest === undefined || job.samples_digest === digest) return;
  const [parquet] = await packedVariants(out);
  // With no variant packed, nothing has been paid for, and the checkouts are made anew.
  if (parquet === undefined) return;
  const earlier = job.sample_ids ?? (await openPack(parquet)).samples.map(({ id }) => id);
  const ids = new Set(samples.map(({ id }) => id));
  const dropped = earlier.filter((id) => !ids.has(id));
  if (dropped.length === 0 && job.samples_digest === (await samplesDigest(folder, { signal }, new Set(earlier))))
    return;
  const cause =
    dropped.length > 0
      ? `${dropped.length} of its samples are left out, such as "${dropped[0]}". The filters may only widen`
      : "The code or the labels of its samples have changed";
  throw new InputError(
    `${out} holds results for other samples: the dataset or the filters differ. ${cause}. Repeat them to resume, or choose another --out.`,
  );
}
