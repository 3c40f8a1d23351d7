import { rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError, WorkError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { digestOf } from "../base/hash.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { checkout } from "../dataset/checkout/checkout.ts";
import { MIZAN_JSON } from "../dataset/mizan-json.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import { prepareDataset } from "../dataset/parquet/prepare-dataset.ts";
import type { Pack } from "../dataset/sample.ts";
import type { SampleGuard } from "../mutate/checkout/guarded-results.ts";
import { mutateSamples } from "../mutate/checkout/mutate-checkout.ts";
import { failureOf, formatSummary } from "../mutate/checkout/summary.ts";
import { ownDigestOf } from "../mutate/mutations/mutation-files.ts";
import { DATASET_FILE } from "../results/store/layout.ts";
import { GROWING_FOLDER, growVariant } from "./grow-variant.ts";
import { changeJobFile, readJobFile, variantFolder, variantFolders } from "./job-folder.ts";
import type { Source } from "./source.ts";
import type { Study } from "./study.ts";
import { namesOf, type VariantPlan } from "./variant-plan.ts";
import { VariantVerifier } from "./verify-variants.ts";

export type PackedVariant = Readonly<{ folderName: string; checkout: string; parquet: string }>;
type MutateOptions = WorkOptions & Readonly<{ jobs?: number }>;

const MAX_TRIES = 2;

/** Mutates, verifies and packs each variant, doing only what an earlier call has not done. */
export async function makeVariants({ out, variants: plans, options }: Study, source: Source): Promise<PackedVariant[]> {
  const { reporter, signal, jobs, sandbox, verify = true } = options;
  const verifier = verify ? new VariantVerifier(source.folder, { reporter, signal, jobs, sandbox }) : undefined;
  for (const plan of plans) await storedPack(out, plan);
  await bindToSamples(out, source);
  const variants: PackedVariant[] = [];
  for (const plan of plans) variants.push(await makeVariant(source, out, plan, verifier, { reporter, signal, jobs }));
  return variants;
}

export function placesOf(out: string, { folderName }: VariantPlan): PackedVariant {
  const folder = variantFolder(out, folderName);
  return { folderName, checkout: join(folder, "checkout"), parquet: join(folder, DATASET_FILE) };
}

/** The variant as an earlier command packed it. Refuses one of that name that was made with other mutations. */
export async function storedPack(out: string, plan: VariantPlan): Promise<Pack | undefined> {
  const { parquet } = placesOf(out, plan);
  if (!(await exists(parquet))) return undefined;
  const [pack, names] = [await openPack(parquet), namesOf(plan)];
  // A dataset that was mutated before has those mutations in front.
  const hasSameList = names.length === 0 || `${pack.info.mutations.slice(-names.length)}` === `${names}`;
  const bound = (await readJobFile(out))?.own_mutations?.[plan.folderName];
  const recipe = recipeDigestOf(plan);
  if (hasSameList && (bound ?? recipe) === recipe) return pack;
  throw new InputError(
    `${parquet} was made with other mutations, or with other code for them. ` +
      "Attempts may rest on it, so give the new variant its own name with --variant-name, or choose another --out.",
  );
}

/** Undefined for a variant whose folder's name says all about it. */
function recipeDigestOf({ tag, mutations }: VariantPlan): string | undefined {
  if (tag === undefined && mutations.every((mutation) => ownDigestOf(mutation) === undefined)) return undefined;
  return digestOf(...mutations.map((mutation) => ownDigestOf(mutation) ?? mutation.name));
}

/** Checkouts that were begun for other samples are dropped first: nothing rests on them. */
async function bindToSamples(out: string, { digest, samples }: Source): Promise<void> {
  const job = await readJobFile(out);
  if (job?.samples_digest === digest) return;
  for (const folder of await variantFolders(out)) {
    await rm(join(folder, (await exists(join(folder, DATASET_FILE))) ? GROWING_FOLDER : "checkout"), {
      recursive: true,
      force: true,
    });
  }
  await changeJobFile(out, { samples_digest: digest, sample_ids: samples.map(({ id }) => id) });
}

async function makeVariant(
  source: Source,
  out: string,
  plan: VariantPlan,
  verifier: VariantVerifier | undefined,
  options: MutateOptions,
): Promise<PackedVariant> {
  const { folderName, tag, mutations, seed, placement } = plan;
  const { reporter, signal } = options;
  const places = placesOf(out, plan);
  const earlier = await storedPack(out, plan);
  // A sample that is packed never changes: attempts may have been paid for on it.
  if (earlier?.samples.length === source.samples.length) return places;

  /** Gives a line for each sample that is harmed all the same. */
  const mutateAndVerify = async (folder: string, retriesFailed: boolean): Promise<string[]> => {
    if (mutations.length > 0) {
      const mutate = (guard?: SampleGuard) =>
        mutateSamples({ checkout: folder, mutations, seed, placement, ...options }, { retriesFailed, guard });
      const summary = await (verifier ? verifier.withGuard(mutate) : mutate());
      reporter?.info(formatSummary(summary));
      const failure = failureOf(summary);
      if (failure !== undefined) reporter?.warn(failure);
    }
    return (await verifier?.verify(folder, folderName)) ?? [];
  };
  const pack = (folder: string, output: string, harms: readonly string[]): Promise<Pack> => {
    if (harms.length > 0) {
      throw new WorkError(
        `${harms.join("\n")}\nDropping sites of the sample did not help, so the variant is not packed. ` +
          "Leave the sample or the mutation out.",
      );
    }
    return prepareDataset({ checkout: folder, output, tag, reporter, signal });
  };
  if (earlier !== undefined) {
    reporter?.info(`Adding ${source.samples.length - earlier.samples.length} samples to the variant ${folderName}`);
    const finish = async (folder: string, output: string) => pack(folder, output, await mutateAndVerify(folder, false));
    await growVariant({ source: source.folder, checkout: places.checkout, earlier, finish, signal });
    return places;
  }
  reporter?.info(`Making the variant ${folderName}`);
  const [bound, recipe] = [(await readJobFile(out))?.own_mutations, recipeDigestOf(plan)];
  if (bound?.[folderName] !== recipe) await rm(places.checkout, { recursive: true, force: true });
  if (recipe !== undefined) await changeJobFile(out, { own_mutations: { ...bound, [folderName]: recipe } });
  let harms = (await exists(join(places.checkout, MIZAN_JSON)))
    ? await mutateAndVerify(places.checkout, true)
    : undefined;
  // Some samples may have been mutated unguarded: by an interrupted command, or while a checker could not run.
  for (let tries = 0; harms === undefined || (harms.length > 0 && tries < MAX_TRIES); tries++) {
    await checkout({ dataset: source.folder, output: places.checkout, includeFixed: true, force: true, signal });
    harms = await mutateAndVerify(places.checkout, true);
  }
  await pack(places.checkout, places.parquet, harms);
  return places;
}
