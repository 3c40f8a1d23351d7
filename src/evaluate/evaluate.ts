import { silentReporter } from "../base/reporter.ts";
import type { Patience } from "../base/waiting.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import type { Pack } from "../dataset/sample.ts";
import { openOwnPack, readRun } from "../results/store/read-run.ts";
import type { Run, RunInfo } from "../results/store/record.ts";
import { RunWriter } from "../results/store/write-run.ts";
import { loadProgram, openModel } from "./attempt/setup.ts";
import { type EvaluationOptions, type Setup, setupOf } from "./options.ts";
import { readEarlierWork } from "./schedule/earlier-work.ts";
import type { Executor } from "./schedule/executor.ts";
import { RunProgress } from "./schedule/run-progress.ts";
import { newSchedule, type Schedule, warnOfLimit } from "./schedule/schedule.ts";
import { type Selection, select } from "./selection.ts";
import type { Spec } from "./settings.ts";
import { withEarlierPrompt } from "./task/earlier-prompt.ts";
import { haveSameTask } from "./task/tasks.ts";

export interface EvaluateOptions extends EvaluationOptions, Selection {
  /** A parquet file. */
  readonly dataset: string;
  /** The run folder. If it already holds this run, the run is resumed. It may gain samples and epochs. */
  readonly out: string;
}

/**
 * Runs an agent on a packed dataset. The run that it gives may hold errored attempts, and lacks those that a limit
 * on tokens or cost left unfinished. It rejects if it is stopped, or if no attempt can succeed, as with a wrong key.
 */
export async function evaluate(options: EvaluateOptions): Promise<Run> {
  const schedule = newSchedule(options);
  const run = await evaluateWithin(schedule, options);
  warnOfLimit(schedule, options);
  return run;
}

/** `evaluate`, for one of several runs that share a limit. A recall brings its own setup. */
export async function evaluateWithin(schedule: Schedule, options: EvaluateOptions, given?: Setup): Promise<Run> {
  const { out, reporter = silentReporter, signal } = options;
  const setup = given ?? (await setupOf(await withEarlierPrompt(options, out)));
  const { mounts } = setup.spec.agent;
  if (mounts !== undefined) (await import("./programs/mounts.ts")).checkHidden(mounts, [options.dataset, out]);
  const pack = await openPack(options.dataset);
  const { samples, filters } = select(pack, options);
  const info = { ...describeRun(setup, filters), dataset: pack.info };
  const hasSameTask = (earlier: Pack, sampleId: string) => haveSameTask(earlier, pack, sampleId);
  if (setup.costLimit !== undefined) await readEarlierWork(out, setup);
  // Before the folder is touched, so that a missing key, sandbox or queue leaves nothing behind.
  const executor = await openExecutor(setup, options);
  try {
    const patience = waitingForRoom(out, setup, options);
    const plan = { kind: setup.kind, info, samples, parquet: pack.file, hasSameTask };
    const writer = await RunWriter.open(out, plan, patience);
    try {
      // The run's own copy, since the user may pack another variant to the same path meanwhile.
      const ownPack = (await openOwnPack(out, writer.header)) ?? pack;
      const progress = await RunProgress.open(writer, { ...schedule, reporter, signal });
      await executor.execute(ownPack, progress).catch((error: unknown) => progress.stop(error));
      progress.close();
    } finally {
      await writer.close();
    }
  } finally {
    await executor.close();
  }
  return readRun(out, setup.kind);
}

/** Refuses at once what `evaluate` would refuse of these options, for callers with slow work to do first. */
export async function checkEvaluation(options: EvaluationOptions): Promise<void> {
  const setup = await setupOf({ ...options, reporter: silentReporter });
  if (options.queue !== undefined) return (await openExecutor(setup, options)).close();
  const model = await openModel(setup.spec, silentReporter, options.apiKey);
  if (setup.scaffold === undefined) await loadProgram(setup.spec, model, options);
}

function waitingForRoom(out: string, { spec }: Setup, { reporter, signal }: EvaluationOptions): Patience {
  let toldAt = 0;
  const onWait = (): void => {
    if (Date.now() - toldAt > 60_000)
      reporter?.warn(`The disk of ${out} is full. Waiting for room. No attempt is lost.`);
    toldAt = Date.now();
  };
  return { limitMs: spec.connection.waitLimit * 1000, signal, onWait };
}

async function openExecutor(setup: Setup, options: EvaluationOptions): Promise<Executor> {
  const { queue, apiKey, reporter = silentReporter, signal } = options;
  if (setup.kind === "recall") return (await import("./recall/asker.ts")).openAsker(setup, reporter, apiKey);
  if (queue !== undefined) return (await import("./schedule/queue/submitter.ts")).openSubmitter(queue, setup, reporter);
  return (await import("./schedule/local-pool.ts")).openLocalPool(setup, { apiKey, reporter, signal });
}

export function describeRun(
  { spec, modelCutoff, epochs, codeLimit }: Setup,
  filters: Selection,
): Omit<RunInfo, "dataset"> {
  const { agent, prompt, settings } = spec;
  const { digest: agentDigest, version: agentVersion, command: agentCommand, mounts: mount } = agent;
  return {
    subject: subjectOf(spec),
    agent: agent.name,
    epochs,
    prompt,
    settings: { ...settings, ...filters, agentDigest, agentVersion, agentCommand, mount, codeLimit },
    environment: {},
    createdAt: new Date().toISOString(),
    ...(modelCutoff && { cutoff: modelCutoff }),
  };
}

function subjectOf({ model, agent }: Spec): RunInfo["subject"] {
  const tools = agent.command === undefined ? {} : { tools: "other" as const };
  const program = (agent.version ?? agent.command) === undefined ? {} : { program: agent.name };
  if (model !== undefined) return { kind: "model", name: model, ...program, ...tools };
  return agent.name === "baseline" ? { kind: "baseline", name: "grep" } : { kind: "agent", name: agent.name, ...tools };
}
