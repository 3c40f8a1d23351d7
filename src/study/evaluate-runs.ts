import pLimit from "p-limit";
import { groupBy } from "../base/collections.ts";
import { messageOf } from "../base/errors.ts";
import { evaluateWithin } from "../evaluate/evaluate.ts";
import { serverFor } from "../evaluate/models/access.ts";
import { readEarlierWork } from "../evaluate/schedule/earlier-work.ts";
import { localConcurrency } from "../evaluate/schedule/local-pool.ts";
import { newSchedule, type Schedule, warnOfLimit } from "../evaluate/schedule/schedule.ts";
import { dollars } from "../results/format/wording.ts";
import { RunningBill } from "../results/store/running-bill.ts";
import { NO_USAGE } from "../results/store/usage.ts";
import { placesOf } from "./make-variants.ts";
import { billedForOtherRuns } from "./other-runs.ts";
import type { Source } from "./source.ts";
import { evaluationOf, type Study, type StudyModel, type StudyRun } from "./study.ts";

/** Each open run holds a dataset, a lock and perhaps a connection to the queue. */
const OPEN_RUNS_OF_AN_ENDPOINT = 4;

/** A schedule that knows of every run, and of what earlier commands have spent on it. */
export async function scheduleOf(study: Study, { selected }: Source): Promise<Schedule> {
  const { out, runs, recalls, options } = study;
  const [schedule, usd] = [newSchedule(options), await billedForOtherRuns(study)];
  if (usd > 0) {
    options.reporter?.info(`Other runs in ${out} have been billed ${dollars(usd)}, which counts against the limit.`);
    schedule.budget.follow(out, new RunningBill([{ usage: NO_USAGE, costUsd: usd }]));
    schedule.board.expect({ folder: out, label: "", done: 0, total: 0, endings: {}, tokens: 0, usd, underWay: [] });
  }
  for (const { folder, model, variant } of [...recalls, ...runs]) {
    const { finished, bill } = await readEarlierWork(folder, model.setup);
    const endings = [...groupBy(finished, ({ stopReason }) => stopReason)].map(([ending, all]) => [ending, all.length]);
    schedule.budget.follow(folder, bill);
    schedule.board.expect(
      {
        folder,
        label: `${model.name} on ${variant.folderName}`,
        done: finished.length,
        total: selected.length * model.setup.epochs,
        endings: Object.fromEntries(endings),
        tokens: bill.tokens,
        usd: bill.usd,
        underWay: [],
      },
      endpointOf(model),
    );
  }
  return schedule;
}

/**
 * Endpoints work side by side. The runs of one endpoint take their turns in one lane, so more models put no more load
 * on it. A model that cannot go on, as with a wrong key, holds up no other; its error is thrown once they are done.
 */
export async function evaluateRuns(study: Study, schedule: Schedule): Promise<void> {
  const { reporter, signal } = study.options;
  const failures = new Map<StudyModel, unknown>();

  async function evaluateRun({ folder, model, variant }: StudyRun, shared: Schedule): Promise<void> {
    if (failures.has(model) || signal?.aborted) return;
    reporter?.info(`Evaluating ${model.name} on the variant ${variant.folderName}`);
    try {
      const dataset = placesOf(study.out, variant).parquet;
      const options = { ...evaluationOf(model), ...study.selection, dataset, out: folder };
      await evaluateWithin(shared, options, model.setup.kind === "recall" ? model.setup : undefined);
    } catch (error) {
      if (failures.has(model)) return;
      failures.set(model, error);
      if (study.models.length > 1 && !signal?.aborted)
        reporter?.warn(`${model.name} cannot go on: ${messageOf(error)}`);
    }
  }

  async function workThrough(runs: readonly StudyRun[]): Promise<void> {
    const lane = pLimit(Math.min(...runs.map(({ model }) => localConcurrency(model.setup))));
    const open = new Set<Promise<unknown>>();
    for (const run of runs) {
      if (open.size >= OPEN_RUNS_OF_AN_ENDPOINT) await Promise.race(open);
      await new Promise<void>((onAllStarted) => {
        const work: Promise<unknown> = evaluateRun(run, { ...schedule, lane, onAllStarted }).then(() => {
          open.delete(work);
          onAllStarted();
        });
        open.add(work);
      });
    }
    await Promise.all(open);
  }

  // Recalls go first: they cost little, and a cost limit should not leave paid attempts without them.
  const all = [...study.recalls, ...study.runs];
  await Promise.all([...groupBy(all, ({ model }) => endpointOf(model)).values()].map(workThrough));
  signal?.throwIfAborted();
  // Otherwise the job's result says so.
  if (failures.size > 0) warnOfLimit(schedule, study.options);
  for (const error of failures.values()) throw error;
}

/** Undefined for an agent that uses no model. */
export function endpointOf({ setup: { spec } }: StudyModel): string | undefined {
  return spec.model && serverFor(spec.model, spec.connection.baseUrl);
}
