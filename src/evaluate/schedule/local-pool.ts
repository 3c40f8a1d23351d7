import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { WorkError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import type { Slot } from "../../results/store/layout.ts";
import { Attempter, MachineDown } from "../attempt/attempter.ts";
import { loadProgram, openModel } from "../attempt/setup.ts";
import type { Setup } from "../options.ts";
import { openSandboxFactory } from "../task/sandbox-factory.ts";
import { Tasks } from "../task/tasks.ts";
import type { Executor } from "./executor.ts";
import { type RunProgress, STOPPED } from "./run-progress.ts";

/** A model's attempts mostly wait, so there can be more of them than cores. */
export const MODEL_CONCURRENCY = 8;

type PoolOptions = Readonly<{ apiKey?: string; reporter: Reporter; signal?: AbortSignal }>;

export function localConcurrency({ concurrency, spec }: Setup): number {
  return concurrency ?? (spec.model === undefined ? availableParallelism() : MODEL_CONCURRENCY);
}

/** Makes attempts in this process. */
export async function openLocalPool(setup: Setup, { apiKey, reporter, signal }: PoolOptions): Promise<Executor> {
  const { spec, scaffold } = setup;
  const model = await openModel(spec, reporter, apiKey);
  const agent = scaffold ?? (await loadProgram(spec, model, { reporter, signal }));
  const sandboxes = await openSandboxFactory({
    sandbox: setup.sandbox,
    needsLinker: model !== undefined,
    reporter,
    signal,
  });

  const attempter = new Attempter({ spec, agent, model, sandboxes, reporter });

  async function attempt(slot: Slot, tasks: Tasks, progress: RunProgress): Promise<void> {
    progress.start(slot);
    const result = await attempter.attempt({
      name: slot.sampleId,
      signal: progress.signal,
      loadTask: () => tasks.load(slot.sampleId),
      beginTry: () => progress.beginTry(slot, tasks),
    });
    progress.count(slot, result);
  }

  return {
    async execute(pack, progress) {
      const tasks = new Tasks(pack);
      await progress.noteEnvironment(attempter.environment);
      await attemptPending(setup, progress, (slot) => attempt(slot, tasks, progress));
    },
    close: () => sandboxes.close(),
  };
}

/** Makes the pending attempts in this process, as many at once as the lane and the money allow. */
export async function attemptPending(
  setup: Setup,
  progress: RunProgress,
  attempt: (slot: Slot) => Promise<void>,
): Promise<void> {
  const stop = (error: unknown): void =>
    progress.stop(error instanceof MachineDown ? new WorkError(`${error.message}\n${STOPPED}`) : error);
  // No attempt rejects, so all are awaited, and no sandbox outlives the run.
  const attemptUnlessStopped = async (slot: Slot): Promise<void> => {
    while (progress.mayStartMore && !progress.hasRoom) await progress.budget.nextRelease(progress.signal);
    if (progress.mayStartMore)
      await attempt(slot)
        .catch(stop)
        .finally(() => progress.end(slot));
  };
  await (progress.lane ?? pLimit(localConcurrency(setup))).map(progress.pending, attemptUnlessStopped);
}
