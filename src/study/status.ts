import { join } from "node:path";
import { groupBy, sumOf } from "../base/collections.ts";
import { exists } from "../base/files.ts";
import { isHeld } from "../base/lock.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { openRuns } from "../results/find-runs.ts";
import { subjectLabel } from "../results/format/wording.ts";
import { type Endings, endingsOf } from "../results/score/endings.ts";
import { coverageOfRun } from "../results/score/results.ts";
import { spendingOfRun } from "../results/score/spending.ts";
import { LOCK_FOLDER } from "../results/store/claim-folder.ts";
import { RUN_FILE, RUNS_FOLDER } from "../results/store/layout.ts";
import type { Run } from "../results/store/record.ts";
import { type BegunTry, begunTry } from "../results/store/unfinished.ts";
import { readJobFile } from "./job-folder.ts";

export interface StatusOptions extends WorkOptions {
  /** Run folders, Inspect logs, or folders that hold them. */
  readonly runs: readonly string[];
}

/** "stopped" has attempts left, errored ones included, and no command at work on it. */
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
  /** The runs that a study's last command planned and has not reached. Their attempts are in no total. */
  readonly not_begun: readonly string[];
}

/** Reads only, so it is safe beside a running command. */
export async function statusOf({ runs: paths, ...work }: StatusOptions): Promise<Status> {
  const [withRuns, notBegun]: [string[], string[]] = [[], []];
  let isRunning = false;
  let isPreparing = false;
  for (const path of paths) {
    const [job, isLocked] = [await readJobFile(path), await isHeld(join(path, LOCK_FOLDER))];
    isRunning ||= isLocked;
    for (const folder of job?.study_file?.runs.map((run) => join(path, run)) ?? [])
      if (!(await exists(join(folder, RUN_FILE)))) notBegun.push(folder);
    if (job === undefined || (await exists(join(path, RUNS_FOLDER)))) withRuns.push(path);
    else isPreparing = true;
  }
  const runs: RunStatus[] = [];
  if (withRuns.length > 0 || !isPreparing)
    for await (const { folder, run } of openRuns(withRuns, work)) runs.push(await statusOfRun(folder, run));
  const total = (name: "attempts" | "scored" | "errored" | "unfinished") => sumOf(runs, (run) => run[name]);
  const isDone = !isPreparing && notBegun.length === 0 && runs.every(({ state }) => state === "finished");
  const isUnknown = runs.some(({ billed_usd }) => billed_usd === null);
  return {
    version: 1,
    state: stateOf(isRunning || runs.some(({ state }) => state === "running"), isDone),
    attempts: total("attempts"),
    scored: total("scored"),
    errored: total("errored"),
    unfinished: total("unfinished"),
    billed_usd: isUnknown ? null : sumOf(runs, ({ billed_usd }) => billed_usd ?? 0),
    runs,
    not_begun: notBegun,
  };
}

async function statusOfRun(folder: string, run: Run): Promise<RunStatus> {
  const { info, attempts } = run;
  const { scored, errored, unfinished } = coverageOfRun(run);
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
