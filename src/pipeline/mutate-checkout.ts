import { availableParallelism } from "node:os";
import { join } from "node:path";
import { InputError, MizanError } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { lockCheckout } from "../dataset/checkout-state.ts";
import { codeSamplesOf, MANIFEST_FILE, type Manifest, readManifest, samplesOf } from "../dataset/manifest.ts";
import { readWorkspace } from "../dataset/workspace.ts";
import { rustBytesIn } from "../rust/cargo/package-files.ts";
import { type Machine, openMachine } from "../rust/cargo/workshop.ts";
import { loadParser } from "../rust/parse.ts";
import { type Batch, batchesOf } from "./batches.ts";
import { folderWith } from "./folder-with.ts";
import { Ledger, type SampleOutcome } from "./ledger.ts";
import type { Placement, RunLog } from "./log.ts";
import { mutatePackage } from "./mutate-package.ts";
import { orderWarnings } from "./order-warnings.ts";
import { type MutationChoice, type Recipe, recipeOf } from "./recipe.ts";
import { finishReplacing } from "./replace-together.ts";
import { type Request, startingPoint } from "./resume.ts";
import { outcomeOf } from "./sample-outcome.ts";
import { type MutateSummary, summaryOf } from "./summary.ts";
import { nearLabelsOnly } from "./targeted.ts";
import { type Twins, twinsAmong } from "./twins.ts";
import { workThrough } from "./work-through.ts";

export interface MutateCheckoutOptions extends MutationChoice, WorkOptions {
  /** The folder that `checkout` made. */
  readonly checkout: string;
  readonly placement?: Placement;
  /** How many compilers run at once. By default, one for each core. */
  readonly jobs?: number;
}

/** Keeps memory flat whatever the number of cores: a sample under way takes up to 200 times its size. */
const SOURCE_BYTES_AT_ONCE = 1_100_000;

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
  const workspace = await readWorkspace(root);
  const batches = await batchesOf(workspace, await twinsAmong(workspace, waiting, request.placement), machine);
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
  let done = Object.keys(ledger.run.samples).length;
  if (done > 0)
    reporter?.info(`${done} of ${samples.size} samples already have these mutations, and stay as they are.`);

  const mutateTwins = async (batch: Batch, twins: Twins): Promise<(readonly [string, SampleOutcome])[]> => {
    const members = twins.ids.flatMap((id) => samples.get(id) ?? []);
    // This is the only way by which a label can reach a chain.
    const labels = ledger.run.placement === "targeted" ? members[0]?.labels : undefined;
    const veto = labels ? nearLabelsOnly(labels) : () => undefined;
    const result = await batch.withWorkshop(twins, (workshop) =>
      mutatePackage(workshop, twins.needs.crateFolder, recipe, veto),
    );
    return Promise.all(members.map(async (sample) => [sample.id, await outcomeOf(root, sample, result)] as const));
  };

  const queue = batches.flatMap((batch) => batch.crates.map((twins) => ({ batch, twins })));
  const weightOf = ({ twins }: (typeof queue)[number]): number => rustBytesIn(join(root, twins.needs.crateFolder));
  // More samples than compilers, so that none idles while we rewrite or cargo plans.
  await workThrough(queue, { count: 2 * jobs, weight: SOURCE_BYTES_AT_ONCE, weightOf }, async ({ batch, twins }) => {
    reporter?.progress("Mutating", done, samples.size, twins.ids[0]);
    const outcomes = await mutateTwins(batch, twins).catch((error) => {
      signal?.throwIfAborted();
      if (!(error instanceof MizanError)) throw error;
      for (const id of twins.ids) ledger.fail(id, error.message.replaceAll(`${root}/`, ""));
      return [];
    });
    for (const [id, outcome] of outcomes) {
      for (const note of outcome.log.labels.notes) reporter?.warn(`${id}: ${note}.`);
      await ledger.add(id, outcome);
    }
    done += twins.ids.length;
  });
  reporter?.progress("Mutating", done, samples.size);
}
