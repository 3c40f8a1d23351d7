import { join, relative, resolve } from "node:path";
import { groupBy, sumOf } from "../base/collections.ts";
import { exists } from "../base/files.ts";
import { isHeld } from "../base/lock.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { foldersAt, openRuns } from "../results/find-runs.ts";
import { subjectLabel } from "../results/format/wording.ts";
import { type Endings, endingsOf } from "../results/score/endings.ts";
import { coverageOfRun } from "../results/score/results.ts";
import { spendingOfRun } from "../results/score/spending.ts";
import { LOCK_FOLDER } from "../results/store/claim-folder.ts";
import { RUNS_FOLDER } from "../results/store/layout.ts";
import { readRun } from "../results/store/read-run.ts";
import type { Run } from "../results/store/record.ts";
import { type BegunTry, begunTry } from "../results/store/unfinished.ts";
import { changeJobFile, readJobFile } from "./job-folder.ts";
import type { Source } from "./source.ts";
import type { Study } from "./study.ts";

export interface StatusOptions extends WorkOptions {
  /** Run folders, Inspect logs, or folders that hold them. */
  readonly runs: readonly string[];
}

/** "stopped" has attempts left, errored ones included, and no command at work on it now. */
type State = "running" | "stopped" | "finished";
type Place = Readonly<{ sample_id: string; epoch: number }>;

interface Progress {
  readonly state: State;
  /** The planned ones. Each is scored, errored or unfinished. */
  readonly attempts: number;
  readonly scored: number;
  readonly errored: number;
  readonly unfinished: number;
  /** Null if it is unknown. */
  readonly billed_usd: number | null;
}

export interface RunStatus extends Progress, Pick<Endings, "endings"> {
  readonly folder: string;
  readonly model: string;
  readonly variant: string;
  readonly seed: number | null;
  /** Begun on this machine and without a record: under way if the run is running, and else interrupted. */
  readonly begun: readonly Place[];
  /** Stopped by a cost limit. They go on where they were. */
  readonly paused: readonly Place[];
  readonly errors: readonly (Place & Readonly<{ problem: string }>)[];
}

export interface Status extends Progress {
  readonly version: 1;
  readonly runs: readonly RunStatus[];
  /** The runs that a study's last command planned and has not reached. */
  readonly not_begun: readonly Readonly<{ folder: string; attempts: number }>[];
}

export function notePlannedAttempts({ out, runs }: Study, { selected }: Source): Promise<void> {
  const planned = runs.map(({ folder, model }) => [relative(out, folder), selected.length * model.setup.epochs]);
  return changeJobFile(out, { planned_attempts: Object.fromEntries(planned) });
}

/** Reads only, so it is safe beside a running command. */
export async function statusOf({ runs: paths, ...work }: StatusOptions): Promise<Status> {
  const planned = new Map<string, number>();
  const withRuns: string[] = [];
  let isRunning = false;
  for (const path of paths) {
    const job = await readJobFile(path);
    isRunning ||= await isHeld(join(path, LOCK_FOLDER));
    for (const [run, attempts] of Object.entries(job?.planned_attempts ?? {})) planned.set(join(path, run), attempts);
    if (job === undefined || (await exists(join(path, RUNS_FOLDER)))) withRuns.push(path);
  }
  const runs: RunStatus[] = [];
  if (withRuns.length > 0 || paths.length === 0) {
    for await (const { folder, run } of openRuns(withRuns, work))
      runs.push(await statusOfRun(folder, run, planned.get(folder) ?? 0));
  }
  for (const folder of new Set((await Promise.all(paths.map((path) => foldersAt(path, "recall")))).flat())) {
    const status = await statusOfRun(folder, await readRun(folder, "recall"), 0);
    runs.push({ ...status, model: `${status.model} (recall)` });
  }
  const notBegun = [...planned]
    .filter(([folder]) => !runs.some((run) => resolve(run.folder) === resolve(folder)))
    .map(([folder, attempts]) => ({ folder, attempts }));
  const waiting = sumOf(notBegun, ({ attempts }) => attempts);
  const total = (name: "attempts" | "scored" | "errored" | "unfinished") => sumOf(runs, (run) => run[name]);
  const isDone = withRuns.length === paths.length && waiting === 0 && runs.every(({ state }) => state === "finished");
  const isUnknown = runs.some(({ billed_usd }) => billed_usd === null);
  return {
    version: 1,
    state: stateOf(isRunning || runs.some(({ state }) => state === "running"), isDone),
    attempts: total("attempts") + waiting,
    scored: total("scored"),
    errored: total("errored"),
    unfinished: total("unfinished") + waiting,
    billed_usd: isUnknown ? null : sumOf(runs, ({ billed_usd }) => billed_usd ?? 0),
    runs,
    not_begun: notBegun,
  };
}

async function statusOfRun(folder: string, run: Run, planned: number): Promise<RunStatus> {
  const { info, attempts } = run;
  const { scored, errored, ...coverage } = coverageOfRun(run);
  const unfinished = Math.max(coverage.unfinished, planned - scored - errored);
  const spending = await spendingOfRun(run);
  const isFree = !spending.billed_usage_unknown && spending.billed_input_tokens + spending.billed_output_tokens === 0;
  const tries = await begunTries(folder, run);
  const placesOf = (paused: boolean): Place[] =>
    tries.filter(({ isPaused }) => isPaused === paused).map(({ sample_id, epoch }) => ({ sample_id, epoch }));
  return {
    folder,
    model: subjectLabel(info),
    variant: info.dataset.variant,
    seed: info.dataset.seed ?? null,
    state: stateOf(await isHeld(join(folder, LOCK_FOLDER)), errored + unfinished === 0),
    attempts: scored + errored + unfinished,
    scored,
    errored,
    unfinished,
    billed_usd: isFree ? 0 : spending.billed_usd,
    endings: endingsOf(attempts).endings,
    begun: placesOf(false),
    paused: placesOf(true),
    errors: attempts
      .filter(({ stopReason }) => stopReason === "errored")
      .map(({ sampleId, epoch, problem = "" }) => ({ sample_id: sampleId, epoch, problem })),
  };
}

async function begunTries(folder: string, { info, samples, attempts }: Run): Promise<(Place & BegunTry)[]> {
  const recorded = groupBy(attempts, ({ sampleId }) => sampleId);
  const tries = [];
  for (const { id } of samples) {
    for (let epoch = 1; epoch <= info.epochs; epoch++) {
      const record = recorded.get(id)?.find((attempt) => attempt.epoch === epoch);
      if (record !== undefined && record.stopReason !== "errored") continue;
      const begun = await begunTry(folder, { sampleId: id, epoch }, record ? (record.tryNumber ?? 1) : 0);
      if (begun !== undefined) tries.push({ sample_id: id, epoch, ...begun });
    }
  }
  return tries;
}

function stateOf(isRunning: boolean, isDone: boolean): State {
  return isRunning ? "running" : isDone ? "finished" : "stopped";
}
