import { join } from "node:path";
import { exists } from "../base/files.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { withTemporaryFolder } from "../base/temporary-folder.ts";
import { type CheckoutOptions, checkout } from "../dataset/checkout/checkout.ts";
import { MIZAN_JSON } from "../dataset/mizan-json.ts";
import { prepareDataset, samplesDigest } from "../dataset/parquet/prepare-dataset.ts";
import { mutateCheckout } from "../mutate/checkout/mutate-checkout.ts";
import { failureOf, formatSummary } from "../mutate/checkout/summary.ts";
import { bindToSamples } from "./job-folder.ts";
import type { VariantPlan } from "./variant-plan.ts";

export type SourceChoice = Omit<CheckoutOptions, "output" | "force">;
export type PackedVariant = Readonly<{ folderName: string; parquet: string }>;
type MutateOptions = WorkOptions & Readonly<{ jobs?: number }>;

/** Checks out, mutates and packs each variant below `out`, doing only what an earlier call has not done. */
export async function makeVariants(
  out: string,
  plans: readonly VariantPlan[],
  options: SourceChoice & MutateOptions,
): Promise<PackedVariant[]> {
  const { reporter, signal, jobs } = options;
  return withTemporaryFolder("job", async (scratch) => {
    // Read afresh on every call: only that can show that the dataset is still the same.
    const source = await checkout({
      ...options,
      includeFixed: options.includeFixed ?? true,
      output: join(scratch, "source"),
    });
    await bindToSamples(out, await samplesDigest(source.folder, { signal }));
    const variants: PackedVariant[] = [];
    for (const plan of plans) variants.push(await makeVariant(source.folder, out, plan, { reporter, signal, jobs }));
    return variants;
  });
}

async function makeVariant(
  source: string,
  out: string,
  plan: VariantPlan,
  options: MutateOptions,
): Promise<PackedVariant> {
  const { folderName, ...recipe } = plan;
  const { reporter, signal } = options;
  const folder = join(out, "variants", folderName, "checkout");
  const parquet = join(out, "variants", folderName, "dataset.parquet");
  // Once packed, a variant never changes: attempts may have been paid for on it.
  if (await exists(parquet)) return { folderName, parquet };

  reporter?.info(`Making the variant ${folderName}`);
  if (!(await exists(join(folder, MIZAN_JSON)))) {
    await checkout({ dataset: source, output: folder, includeFixed: true, force: true, signal });
  }
  if (recipe.mutations.length > 0) {
    const summary = await mutateCheckout({ checkout: folder, ...recipe, ...options });
    reporter?.info(formatSummary(summary));
    const failure = failureOf(summary);
    if (failure !== undefined) reporter?.warn(failure);
  }
  await prepareDataset({ checkout: folder, output: parquet, reporter, signal });
  return { folderName, parquet };
}
