import { availableParallelism } from "node:os";
import { join } from "node:path";
import { InputError, MizanError } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { VERSION } from "../../base/version.ts";
import { type BuildContext, openBuildContext } from "../../cargo/check/check-session.ts";
import { readRustFiles, rustBytesIn } from "../../cargo/package-files.ts";
import { lockCheckout } from "../../dataset/checkout/checkout-state.ts";
import { readWorkspace } from "../../dataset/checkout/workspace.ts";
import {
  type CodeSample,
  codeSamplesOf,
  MIZAN_JSON,
  type MizanJson,
  readMizanJson,
  samplesOf,
} from "../../dataset/mizan-json.ts";
import type { Sample } from "../../dataset/sample.ts";
import { loadParser } from "../../rust/syntax/parse.ts";
import { openPackage } from "../engine/mutate-package.ts";
import { type MutationChoice, type Recipe, recipeOf } from "../engine/recipe.ts";
import { sharedWithOthers } from "../engine/restrictions.ts";
import { folderWith } from "../folder-with.ts";
import { loadMutationFiles } from "../mutations/mutation-files.ts";
import { orderWarnings } from "../order-warnings.ts";
import { type Batch, batchesOf } from "./batches.ts";
import { CheckoutWriter } from "./checkout-writer.ts";
import { groupDuplicates, inImportOrder, type SampleGroup } from "./duplicates.ts";
import { guardedResults, type SampleGuard } from "./guarded-results.ts";
import { labelledLines } from "./labels/move-labels.ts";
import { type Placement, type Request, type RunLog, startingPoint } from "./log.ts";
import { finishReplacing } from "./replace-together.ts";
import { outcomeOf } from "./sample-outcome.ts";
import { type MutateSummary, summaryOf } from "./summary.ts";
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
export function mutateCheckout(options: MutateCheckoutOptions): Promise<MutateSummary> {
  return mutateSamples(options, { retriesFailed: true });
}

/** What a study adds to `mutateCheckout`. */
export interface Supervision {
  /** False for a checkout that has gained samples: one that could not be mutated before stays as it was evaluated. */
  readonly retriesFailed: boolean;
  readonly guard?: SampleGuard;
}

export async function mutateSamples(options: MutateCheckoutOptions, supervision: Supervision): Promise<MutateSummary> {
  const { placement = "blind", jobs = availableParallelism() } = options;
  const hasChoice = options.mutations !== undefined || options.variant !== undefined;
  const recipe = recipeOf({
    ...options,
    mutations: await loadMutationFiles(hasChoice ? (options.mutations ?? []) : ["all"]),
  });
  if (!["blind", "targeted"].includes(placement)) throw new InputError('The placement is "blind" or "targeted".');
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`The number of jobs must be at least 1, not ${jobs}.`);
  const root = await folderWith(MIZAN_JSON, options.checkout, 'Mutate the folder that "mizan checkout" made.');
  const request = { mutations: [...recipe.names], seed: recipe.seed, placement };
  if (recipe.mutations.length === 0) return summaryOf({ ...request, samples: {}, failed: {} });

  const lock = await lockCheckout(root);
  try {
    finishReplacing(root);
    const [buildContext] = await Promise.all([openBuildContext(root, jobs, options), loadParser()]);
    return summaryOf(await runRequest(root, recipe, request, buildContext, supervision));
  } finally {
    await lock.release();
  }
}

async function runRequest(
  root: string,
  recipe: Recipe,
  request: Request,
  buildContext: BuildContext,
  { retriesFailed, guard }: Supervision,
): Promise<RunLog> {
  const { reporter, tools } = buildContext;
  const manifest = await readMizanJson(root);
  const { earlier, resumed } = await startingPoint(root, request);
  if (resumed && resumed.toolchain.rustc !== tools.description) {
    reporter?.warn(`Earlier samples were checked with ${resumed.toolchain.rustc}, not ${tools.description}.`);
  }
  if (resumed?.rustmizan !== undefined && resumed.rustmizan !== VERSION) {
    reporter?.warn(`Earlier samples were mutated by rustmizan ${resumed.rustmizan}, not ${VERSION}.`);
  }
  for (const warning of orderWarnings(request.mutations, earlier.mutations_applied)) reporter?.warn(warning);

  const toolchain = { rustc: tools.description, unmet_pin: tools.unmetPin };
  const failed = retriesFailed ? {} : (resumed?.failed ?? {});
  const run: RunLog = { ...request, rustmizan: VERSION, toolchain, samples: resumed?.samples ?? {}, failed };
  const isWaiting = ({ path_to_crate }: CodeSample): boolean =>
    !Object.hasOwn(run.samples, path_to_crate) && !Object.hasOwn(failed, path_to_crate);
  const workspace = await readWorkspace(root);
  const crates = await groupDuplicates(workspace, codeSamplesOf(manifest), request.placement, isWaiting);
  const rounds = await Promise.all(inImportOrder(crates).map((round) => batchesOf(workspace, round, buildContext)));
  const writer = new CheckoutWriter(root, manifest, earlier, run);
  await writer.begin();
  try {
    const continued = { ...recipe, firstStep: earlier.mutations_applied.length };
    await mutateRounds(rounds, { root, manifest, recipe: continued, writer, buildContext, guard });
  } finally {
    await Promise.all(rounds.flat().map((batch) => batch.close()));
    await writer.save();
  }
  await writer.finish();
  return run;
}

type Run = Readonly<{
  root: string;
  manifest: MizanJson;
  recipe: Recipe;
  writer: CheckoutWriter;
  buildContext: BuildContext;
  guard: SampleGuard | undefined;
}>;

async function mutateRounds(rounds: readonly (readonly Batch[])[], job: Run): Promise<void> {
  const { root, manifest, writer, buildContext } = job;
  const { reporter, jobs } = buildContext;
  const samples = new Map(samplesOf(manifest).map((sample) => [sample.id, sample]));
  let done = Object.keys(writer.run.samples).length;
  if (done > 0)
    reporter?.info(`${done} of ${samples.size} samples already have these mutations, and stay as they are.`);

  // More samples than compilers, so that none idles while we rewrite or cargo plans.
  const capacity = { count: 3 * jobs, weight: SOURCE_BYTES_AT_ONCE, weightOf: ({ bytes }: Waiting) => bytes };
  for (const batches of rounds) {
    if (batches !== rounds[0]) await writer.save();
    await workThrough(largestFirst(batches, root), capacity, async ({ batch, group }) => {
      reporter?.progress("Mutating", done, samples.size, group.ids[0]);
      const members = group.ids.flatMap((id) => samples.get(id) ?? []);
      await mutateGroup(batch, group, members, job);
      done += members.length;
    });
  }
  reporter?.progress("Mutating", done, samples.size);
}

type Waiting = Readonly<{ batch: Batch; group: SampleGroup; bytes: number }>;

/** A large sample that came last would leave all cores but one idle. Batches stay together, so that few are open. */
function largestFirst(batches: readonly Batch[], root: string): Waiting[] {
  const bytesOf = ({ needs }: SampleGroup): number => rustBytesIn(join(root, needs.crateFolder));
  const largest = (samples: readonly Waiting[]): number => Math.max(...samples.map(({ bytes }) => bytes));
  return batches
    .map((batch) => batch.crates.map((group) => ({ batch, group, bytes: bytesOf(group) })))
    .sort((a, b) => largest(b) - largest(a))
    .flat();
}

async function mutateGroup(batch: Batch, group: SampleGroup, members: readonly Sample[], job: Run) {
  const { root, recipe, writer } = job;
  const { reporter, signal } = job.buildContext;
  const failing = (ids: readonly string[]) => (error: unknown) => {
    signal?.throwIfAborted();
    if (!(error instanceof MizanError)) throw error;
    for (const id of ids) writer.fail(id, error.message.replaceAll(`${root}/`, ""));
    return undefined;
  };
  const labels = writer.run.placement === "targeted" ? members[0]?.labels : undefined;
  const folder = group.needs.crateFolder;
  const importers = group.importers.map(({ crateFolder }) => readRustFiles(join(root, crateFolder)));
  const shared = sharedWithOthers(join(root, folder), group.borrowed, importers);
  const results = await batch
    .withSession(group, async (session) => {
      const cueLines = labels && labelledLines(labels, readRustFiles(join(root, folder)));
      const mutate = await openPackage({ folder, recipe, restrictions: { ...shared, cueLines } }, session);
      return guardedResults(members, mutate, job.guard, job.buildContext);
    })
    .catch(failing(group.ids));
  for (const [sample, result] of results ?? []) {
    const finishing = result instanceof MizanError ? Promise.reject(result) : outcomeOf(root, sample, result);
    const outcome = await finishing.catch(failing([sample.id]));
    if (outcome === undefined) continue;
    for (const note of outcome.log.labels.notes) reporter?.warn(`${sample.id}: ${note}.`);
    await writer.add(sample.id, outcome);
  }
}
