import { realpath } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import pMap from "p-map";
import { causeOf, InputError, MizanError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { lockCheckout, unfinishedPath } from "../dataset/checkout-state.ts";
import { codeSamplesOf, crateFolderOf, MANIFEST_FILE, readManifest, samplesOf } from "../dataset/manifest.ts";
import { formatProvenance, provenancePath, readProvenance } from "../dataset/provenance.ts";
import type { Sample } from "../dataset/sample.ts";
import { readWorkspace } from "../dataset/workspace.ts";
import { variantMutations } from "../mutations/lookup.ts";
import type { Mutation } from "../mutations/mutation.ts";
import { openMachine, type Workshop } from "../rust/cargo/workshop.ts";
import { loadParser } from "../rust/parse.ts";
import { type Batch, batchesOf } from "./batches.ts";
import type { Recipe } from "./chain.ts";
import { Ledger, type SampleOutcome } from "./ledger.ts";
import { type MutationLog, type Placement, type RunLog, readLog, withoutLastRun } from "./log.ts";
import { moveLabels } from "./move-labels.ts";
import { changedFiles, mutatePackage } from "./mutate-package.ts";
import { nextProvenance } from "./next-provenance.ts";
import { orderWarnings } from "./order-warnings.ts";
import { checkedMutations, DEFAULT_SEED } from "./recipe.ts";
import { finishReplacing } from "./replace-together.ts";
import { reportOf } from "./step-report.ts";
import { type MutateSummary, summaryOf } from "./summary.ts";
import { survivalOf } from "./survival.ts";
import { nearLabelsOnly } from "./targeted.ts";

export interface MutateCheckoutOptions extends WorkOptions {
  /** The folder that `checkout` made. */
  readonly checkout: string;
  /** Applied in this order, after those of the variant. With neither: all. */
  readonly mutations?: readonly (string | Mutation)[];
  readonly variant?: string;
  readonly seed?: number;
  readonly placement?: Placement;
  /** How many compilers run at once. By default, one for each core. */
  readonly jobs?: number;
}

type Request = Pick<RunLog, "mutations" | "seed" | "placement">;

/**
 * Mutates every sample of a checkout in place, and moves its labels along. The same call again does only what is left.
 * A sample that cannot be mutated stays as it is, and is listed under `failed`.
 */
export async function mutateCheckout(options: MutateCheckoutOptions): Promise<MutateSummary> {
  const { variant, seed = DEFAULT_SEED, placement = "blind", jobs = availableParallelism() } = options;
  const named = options.mutations ?? (variant === undefined ? ["all"] : []);
  const mutations = checkedMutations([...(variant === undefined ? [] : variantMutations(variant)), ...named], seed);
  if (placement !== "blind" && placement !== "targeted")
    throw new InputError('The placement is "blind" or "targeted".');
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`The number of jobs must be at least 1, not ${jobs}.`);
  const root = await checkoutFolder(options.checkout);
  const request = { mutations: mutations.map(({ name }) => name), seed, placement };
  if (mutations.length === 0) return summaryOf({ ...request, samples: {}, failed: {} });

  const lock = await lockCheckout(root);
  try {
    finishReplacing(root);
    return summaryOf(await mutateLocked(root, mutations, request, { ...options, jobs }));
  } finally {
    await lock.release();
  }
}

async function checkoutFolder(folder: string): Promise<string> {
  const root = await realpath(folder).catch((cause) => {
    throw new InputError(`Cannot read ${folder}: ${causeOf(cause)}.`, { cause });
  });
  if (await exists(join(root, MANIFEST_FILE))) return root;
  throw new InputError(
    `${root} has no ${MANIFEST_FILE}. Run "mizan mutate" inside the folder that "mizan checkout" made.`,
  );
}

async function mutateLocked(
  root: string,
  mutations: readonly Mutation[],
  request: Request,
  options: WorkOptions & { jobs: number },
): Promise<RunLog> {
  const { reporter, jobs } = options;
  const manifest = await readManifest(root);
  const { earlier, resumed } = await startingPoint(root, request);
  const [machine, workspace] = await Promise.all([openMachine(root, jobs, options), readWorkspace(root), loadParser()]);
  const toolchain = { rustc: machine.tools.description, unmet_pin: machine.tools.unmetPin };
  if (resumed && resumed.toolchain.rustc !== toolchain.rustc) {
    reporter?.warn(
      `The first samples were checked with ${resumed.toolchain.rustc}; the rest will be with ${toolchain.rustc}.`,
    );
  }
  for (const warning of orderWarnings(request.mutations, earlier.mutations_applied)) reporter?.warn(warning);

  const run: RunLog = { ...request, toolchain, samples: resumed?.samples ?? {}, failed: {} };
  const samples = new Map(samplesOf(manifest).map((sample) => [sample.id, sample]));
  const waiting = codeSamplesOf(manifest).filter(({ path_to_crate }) => !Object.hasOwn(run.samples, path_to_crate));
  let done = samples.size - waiting.length;
  if (done > 0)
    reporter?.info(`${done} of ${samples.size} samples already have these mutations, and stay as they are.`);
  const batches = await batchesOf(workspace, waiting, machine);
  const recipe = { mutations, seed: request.seed, firstStep: earlier.mutations_applied.length };
  const ledger = new Ledger(root, manifest, earlier, run);

  const mutateOne = async (batch: Batch, sample: Sample): Promise<void> => {
    reporter?.progress("Mutating", done, samples.size, sample.id);
    const work = (workshop: Workshop) => mutateSample(root, sample, workshop, recipe, request.placement);
    const outcome = await batch.withWorkshop(sample.id, work).catch((error) => {
      options.signal?.throwIfAborted();
      if (!(error instanceof MizanError)) throw error;
      ledger.fail(sample.id, error.message.replaceAll(`${root}/`, ""));
    });
    for (const note of outcome?.log.labels.notes ?? []) reporter?.warn(`${sample.id}: ${note}.`);
    if (outcome) await ledger.add(sample.id, outcome);
    done++;
  };

  await ledger.begin();
  const queue = batches.flatMap((batch) =>
    [...batch.samples.keys()].map((id) => [batch, samples.get(id) as Sample] as const),
  );
  // One sample more than there are compilers, so that none idles while we rewrite.
  await drain(queue, ([batch, sample]) => mutateOne(batch, sample), jobs + 1).finally(async () => {
    await Promise.all(batches.map((batch) => batch.close()));
    await ledger.save();
  });
  await ledger.finish();
  reporter?.progress("Mutating", done, samples.size);
  return run;
}

/** After an error it starts nothing more, but waits for what is under way. */
async function drain<T>(items: readonly T[], work: (item: T) => Promise<void>, concurrency: number): Promise<void> {
  const errors: unknown[] = [];
  const attempt = async (item: T): Promise<void> => {
    if (errors.length === 0) await work(item).catch((error) => errors.push(error));
  };
  await pMap(items, attempt, { concurrency });
  if (errors.length > 0) throw errors[0];
}

/** The log before this request, and what an earlier try of the same request got done. */
async function startingPoint(root: string, request: Request): Promise<{ earlier: MutationLog; resumed?: RunLog }> {
  const log = await readLog(root);
  const last = log.runs.at(-1);
  if (last === undefined) return { earlier: log };
  const commandOf = ({ mutations, seed, placement }: Request): string =>
    `mizan mutate -m ${mutations.join(",")} --seed ${seed} --placement ${placement}`;
  if (commandOf(last) === commandOf(request)) return { earlier: withoutLastRun(log), resumed: last };
  if (Object.keys(last.samples).length === 0) return { earlier: withoutLastRun(log) };
  if (!(await exists(unfinishedPath(root)))) return { earlier: log };
  throw new InputError(
    `Another command was interrupted in ${root}. Finish it first, or check out afresh:\n  ${commandOf(last)}`,
  );
}

async function mutateSample(
  root: string,
  { id, labels }: Sample,
  workshop: Workshop,
  recipe: Recipe,
  placement: Placement,
): Promise<SampleOutcome> {
  const folder = crateFolderOf(id);
  const result = await mutatePackage(
    workshop,
    folder,
    recipe,
    placement === "targeted" ? nearLabelsOnly(labels) : () => undefined,
  );
  const moved = moveLabels(labels, result.draft);
  const provenance = nextProvenance(await readProvenance(root, id), labels, result);
  return {
    files: [
      ...changedFiles(root, folder, result.draft),
      [relative(root, provenancePath(root, id)), formatProvenance(provenance)],
    ],
    labels: moved.labels,
    log: {
      mutations: result.steps.map(reportOf),
      labels: moved.moves,
      token_runs: survivalOf(labels, result.draft),
      features_checked: result.features,
      targets_never_built: result.brokenTargets,
    },
  };
}
