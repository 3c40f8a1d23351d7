import { availableParallelism } from "node:os";
import { join } from "node:path";
import { InputError, MizanError } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { lockCheckout } from "../dataset/checkout-state.ts";
import {
  codeSamplesOf,
  crateFolderOf,
  MANIFEST_FILE,
  type Manifest,
  readManifest,
  samplesOf,
} from "../dataset/manifest.ts";
import type { Sample } from "../dataset/sample.ts";
import { readWorkspace } from "../dataset/workspace.ts";
import { rustBytesIn } from "../rust/cargo/package-files.ts";
import { type Machine, openMachine } from "../rust/cargo/workshop.ts";
import { loadParser } from "../rust/parse.ts";
import { type Batch, batchesOf } from "./batches.ts";
import { folderWith } from "./folder-with.ts";
import { Ledger } from "./ledger.ts";
import type { Placement, RunLog } from "./log.ts";
import { mutateSample } from "./mutate-sample.ts";
import { orderWarnings } from "./order-warnings.ts";
import { type MutationChoice, type Recipe, recipeOf } from "./recipe.ts";
import { finishReplacing } from "./replace-together.ts";
import { type Request, startingPoint } from "./resume.ts";
import { type MutateSummary, summaryOf } from "./summary.ts";
import { workThrough } from "./work-through.ts";

export interface MutateCheckoutOptions extends MutationChoice, WorkOptions {
  /** The folder that `checkout` made. */
  readonly checkout: string;
  readonly placement?: Placement;
  /** How many compilers run at once. By default, one for each core. */
  readonly jobs?: number;
}

/** Keeps memory flat whatever the number of cores: a sample under way takes about a hundred times its size. */
const SOURCE_BYTES_AT_ONCE = 1_500_000;

/**
 * Mutates every sample of a checkout in place, and moves its labels along. With neither mutations nor a variant, all
 * are applied. The same call again does only what is left. A sample that cannot be mutated stays as it is, and is
 * listed under `failed`.
 */
export async function mutateCheckout(options: MutateCheckoutOptions): Promise<MutateSummary> {
  const { placement = "blind", jobs = availableParallelism() } = options;
  const hasChoice = options.mutations !== undefined || options.variant !== undefined;
  const recipe = recipeOf(hasChoice ? options : { ...options, mutations: ["all"] });
  if (!["blind", "targeted"].includes(placement)) throw new InputError('The placement is "blind" or "targeted".');
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`The number of jobs must be at least 1, not ${jobs}.`);
  const root = await folderWith(MANIFEST_FILE, options.checkout, 'Mutate the folder that "mizan checkout" made.');
  const request = { mutations: recipe.mutations.map(({ name }) => name), seed: recipe.seed, placement };
  if (recipe.mutations.length === 0) return summaryOf({ ...request, samples: {}, failed: {} });

  const lock = await lockCheckout(root);
  try {
    finishReplacing(root);
    const [machine] = await Promise.all([openMachine(root, jobs, options), loadParser()]);
    return summaryOf(await runRequest(root, recipe, request, machine));
  } finally {
    await lock.release();
  }
}

async function runRequest(root: string, recipe: Recipe, request: Request, machine: Machine): Promise<RunLog> {
  const { reporter, tools } = machine;
  const manifest = await readManifest(root);
  const { earlier, resumed } = await startingPoint(root, request);
  if (resumed && resumed.toolchain.rustc !== tools.description) {
    reporter?.warn(`Earlier samples were checked with ${resumed.toolchain.rustc}, not ${tools.description}.`);
  }
  for (const warning of orderWarnings(request.mutations, earlier.mutations_applied)) reporter?.warn(warning);

  const toolchain = { rustc: tools.description, unmet_pin: tools.unmetPin };
  const run: RunLog = { ...request, toolchain, samples: resumed?.samples ?? {}, failed: {} };
  const waiting = codeSamplesOf(manifest).filter(({ path_to_crate }) => !Object.hasOwn(run.samples, path_to_crate));
  const batches = await batchesOf(await readWorkspace(root), waiting, machine);
  const ledger = new Ledger(root, manifest, earlier, run);
  await ledger.begin();
  try {
    const continued = { ...recipe, firstStep: earlier.mutations_applied.length };
    await mutateBatches(batches, { root, manifest, recipe: continued, ledger }, machine);
  } finally {
    await Promise.all(batches.map((batch) => batch.close()));
    await ledger.save();
  }
  await ledger.finish();
  return run;
}

type Job = Readonly<{ root: string; manifest: Manifest; recipe: Recipe; ledger: Ledger }>;

async function mutateBatches(
  batches: readonly Batch[],
  { root, manifest, recipe, ledger }: Job,
  machine: Machine,
): Promise<void> {
  const { reporter, signal, jobs } = machine;
  const samples = new Map(samplesOf(manifest).map((sample) => [sample.id, sample]));
  const queue = batches.flatMap((batch) => [...batch.samples.keys()].map((id) => ({ batch, id })));
  let done = samples.size - queue.length;
  if (done > 0)
    reporter?.info(`${done} of ${samples.size} samples already have these mutations, and stay as they are.`);

  // More samples than compilers, so that none idles while we rewrite or cargo plans.
  const capacity = {
    count: 2 * jobs,
    weight: SOURCE_BYTES_AT_ONCE,
    weightOf: ({ id }: (typeof queue)[number]) => rustBytesIn(join(root, crateFolderOf(id))),
  };
  await workThrough(queue, capacity, async ({ batch, id }) => {
    reporter?.progress("Mutating", done, samples.size, id);
    const outcome = await batch
      .withWorkshop(id, (workshop) =>
        mutateSample(root, samples.get(id) as Sample, workshop, recipe, ledger.run.placement),
      )
      .catch((error) => {
        signal?.throwIfAborted();
        if (!(error instanceof MizanError)) throw error;
        ledger.fail(id, error.message.replaceAll(`${root}/`, ""));
      });
    for (const note of outcome?.log.labels.notes ?? []) reporter?.warn(`${id}: ${note}.`);
    if (outcome) await ledger.add(id, outcome);
    done++;
  });
  reporter?.progress("Mutating", done, samples.size);
}
