import { availableParallelism } from "node:os";
import type { Reporter } from "../base/reporter.ts";
import type { Pack } from "../dataset/sample.ts";
import { runAttempt } from "../evaluation/run-attempt.ts";
import { environmentOf, openModel } from "../evaluation/setup.ts";
import type { Slot } from "../records/layout.ts";
import { usageOf } from "../records/usage.ts";
import { neutralTask } from "../task/neutral-task.ts";
import { openWorkbench } from "../task/workbench.ts";
import type { Executor } from "./executor.ts";
import type { Ledger } from "./ledger.ts";
import type { Setup } from "./options.ts";

/** A model's attempts mostly wait, so there can be more of them than cores. */
export const MODEL_CONCURRENCY = 8;

type PoolOptions = Readonly<{ apiKey?: string; reporter: Reporter; signal?: AbortSignal }>;

/** Makes attempts in this process. */
export async function openLocalPool(setup: Setup, { apiKey, reporter, signal }: PoolOptions): Promise<Executor> {
  const { spec, agent } = setup;
  const model = await openModel(spec, reporter, apiKey);
  const workbench = await openWorkbench({ sandbox: setup.sandbox, reporter, signal });
  const concurrency = setup.concurrency ?? (model === undefined ? availableParallelism() : MODEL_CONCURRENCY);

  async function attempt(slot: Slot, pack: Pack, ledger: Ledger): Promise<void> {
    const [{ signal }, name] = [ledger, slot.sampleId];
    const current = await ledger.writer.begin(slot);
    try {
      const result = await runAttempt({
        agent: agent.run,
        model,
        prompt: spec.prompt,
        settings: spec.settings,
        signal,
        openSandbox: async () =>
          workbench.open(neutralTask(await pack.readSource(name)), { signal, name, checksFirst: model === undefined }),
        log(message) {
          current.append(message);
          ledger.spend(usageOf(message));
        },
      });
      await current.finish(result.outcome);
      ledger.count(slot, result);
    } finally {
      await current.close();
    }
  }

  return {
    async execute(pack, ledger) {
      await ledger.noteEnvironment(environmentOf(workbench.environment, model));
      const slots = ledger.pending.values();
      // Every lane is awaited, also after a failure, so that no sandbox outlives the run.
      const lane = async (): Promise<void> => {
        for (const slot of slots) {
          if (!ledger.mayStartMore) return;
          await attempt(slot, pack, ledger).catch((error: unknown) => ledger.stop(error));
        }
      };
      await Promise.all(Array.from({ length: Math.min(concurrency, ledger.pending.length) }, lane));
    },
    close: () => workbench.close(),
  };
}
