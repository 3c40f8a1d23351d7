import { join } from "node:path";
import { z } from "zod";
import { compareText } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { parseUserJson, readUserText } from "../../base/user-files.ts";
import { unfinishedPath } from "../../dataset/checkout/checkout-state.ts";
import { MUTATION_LOG_FILE } from "../../dataset/checkout/mutation-log.ts";
import { UNCHECKED } from "../engine/step.ts";
import { stepReportSchema } from "../engine/step-report.ts";
import { VARIANTS, variantNameOf } from "../mutations/variants.ts";
import { labelMovesSchema } from "./labels/move-labels.ts";

const FORMAT_VERSION = 1;
const MAX_LOG_BYTES = 2 ** 29 - 32;

const sampleLogSchema = z.object({
  mutations: z.array(stepReportSchema),
  labels: labelMovesSchema,
  token_runs: z.object({ runs: z.int(), surviving: z.int() }),
  features_checked: z.array(z.string()).readonly(),
  targets_never_built: z.array(z.object({ target: z.string(), reason: z.string() })).readonly(),
});

const placementSchema = z.enum(["blind", "targeted"]);
const toolchainSchema = z.object({ rustc: z.string(), unmet_pin: z.string().optional() });

/** One `mutate` command, however often it was resumed. */
const runSchema = z.object({
  mutations: z.array(z.string()),
  seed: z.int(),
  placement: placementSchema,
  /** The release that ran last. */
  rustmizan: z.string().optional(),
  toolchain: toolchainSchema,
  samples: z.record(z.string(), sampleLogSchema),
  /** Why each of these samples was left unmutated. */
  failed: z.record(z.string(), z.string()),
});

const samplesByMutation = z.record(z.string(), z.array(z.string())).default({});

/** The log of the original Python toolkit has only the first three fields. */
const logSchema = z.looseObject({
  mutations_applied: z.array(z.string()).default([]),
  skipped: samplesByMutation,
  partial_mutations: samplesByMutation,
  placement: placementSchema.nullish(),
  runs: z.array(runSchema).default([]),
});

export type Placement = z.output<typeof placementSchema>;
export type SampleLog = z.output<typeof sampleLogSchema>;
export type RunLog = z.output<typeof runSchema>;
export type MutationLog = z.output<typeof logSchema>;

export async function readLog(root: string): Promise<MutationLog> {
  const path = join(root, MUTATION_LOG_FILE);
  const text = (await exists(path)) ? await readUserText(path, MAX_LOG_BYTES) : "{}";
  const { version = FORMAT_VERSION } = parseUserJson(text, z.object({ version: z.int().optional() }), path);
  if (version > FORMAT_VERSION) {
    throw new InputError(`${path} has format ${version}, and we read up to ${FORMAT_VERSION}. Update rustmizan.`);
  }
  return parseUserJson(text, logSchema, path);
}

/** The log as it was before its last run. */
function withoutLastRun(log: MutationLog): MutationLog {
  const [last, runs] = [log.runs.at(-1), log.runs.slice(0, -1)];
  if (last === undefined) return log;
  const less = (all: Lists, listsOf: (run: RunLog) => Lists): Lists => {
    const own = new Map(Object.entries(listsOf(last)));
    const rest = Object.entries(all).map(([name, ids]) => [name, ids.filter((id) => !own.get(name)?.includes(id))]);
    return merge([Object.fromEntries(rest), ...runs.map(listsOf)]);
  };
  return {
    ...log,
    mutations_applied: log.mutations_applied.slice(0, -last.mutations.length),
    skipped: less(log.skipped, skippedIn),
    partial_mutations: less(log.partial_mutations, partialIn),
    runs,
  };
}

/** The text of `earlier` with one more run. It holds no time and no path of this machine, so equal work gives equal bytes. */
export function formatLog(earlier: MutationLog, run: RunLog): string {
  const applied = [...earlier.mutations_applied, ...run.mutations];
  const runs = [...earlier.runs, { ...run, samples: sorted(run.samples), failed: sorted(run.failed) }];
  const ownCount = runs.reduce((count, { mutations }) => count + mutations.length, 0);
  // The original Python toolkit always puts its cues at the labelled lines.
  const hasForeignCues = applied.slice(0, applied.length - ownCount).some((name) => /^(benign|malignant)-/.test(name));
  const name = variantNameOf(applied);
  const ours = {
    version: FORMAT_VERSION,
    variant: VARIANTS.has(name) ? name : null,
    variant_name: VARIANTS.has(name) ? undefined : name,
    seed: run.seed,
    placement: hasForeignCues || runs.some(({ placement }) => placement === "targeted") ? "targeted" : "blind",
    toolchain: run.toolchain,
    mutations_applied: applied,
    skipped: merge([earlier.skipped, skippedIn(run)]),
    partial_mutations: merge([earlier.partial_mutations, partialIn(run)]),
    runs,
  };
  return `${JSON.stringify({ ...ours, ...earlier, ...ours }, null, 2)}\n`;
}

type Lists = Record<string, string[]>;

function skippedIn({ mutations, failed }: RunLog): Lists {
  return Object.fromEntries(mutations.map((name) => [name, Object.keys(failed)]));
}

/** The samples in which the compiler refused some of a mutation's sites. */
function partialIn({ mutations, samples }: RunLog): Lists {
  const lostSites = (id: string, name: string) =>
    samples[id]?.mutations.some(
      (step) => step.mutation === name && step.dropped.some(({ reason }) => reason !== UNCHECKED),
    );
  return Object.fromEntries(mutations.map((name) => [name, Object.keys(samples).filter((id) => lostSites(id, name))]));
}

function merge(all: readonly Lists[]): Lists {
  const merged = new Map<string, string[]>();
  for (const [name, ids] of all.flatMap((lists) => Object.entries(lists))) {
    if (ids.length > 0) merged.set(name, [...new Set([...(merged.get(name) ?? []), ...ids])].sort(compareText));
  }
  return sorted(Object.fromEntries(merged));
}

function sorted<T>(record: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => compareText(a, b)));
}

/** What makes two `mutate` commands the same one. */
export type Request = Pick<RunLog, "mutations" | "seed" | "placement">;

/**
 * The log from before `request`, and what an earlier try of it got done. A finished run counts as such a try too:
 * a kill just after its last write must not lead to a second round of mutations.
 */
export async function startingPoint(
  root: string,
  request: Request,
): Promise<{ earlier: MutationLog; resumed?: RunLog }> {
  const log = await readLog(root);
  const last = log.runs.at(-1);
  if (last === undefined) return { earlier: log };
  if (commandOf(last) === commandOf(request)) return { earlier: withoutLastRun(log), resumed: last };
  if (Object.keys(last.samples).length === 0) return { earlier: withoutLastRun(log) };
  if (!(await exists(unfinishedPath(root)))) return { earlier: log };
  throw new InputError(
    `Another command was interrupted in ${root}. Finish it first, or check out afresh:\n  ${commandOf(last)}`,
  );
}

function commandOf({ mutations, seed, placement }: Request): string {
  return `mizan mutate -m ${mutations.join(",")} --seed ${seed} --placement ${placement}`;
}
