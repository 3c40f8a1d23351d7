import type { LimitFunction } from "p-limit";
import { silentReporter, type WorkOptions } from "../../base/reporter.ts";
import { Budget, type Limits } from "./budget.ts";
import { ProgressBoard } from "./progress-board.ts";

/** What the runs of one command share. */
export interface Schedule {
  readonly budget: Budget;
  readonly board: ProgressBoard;
  /** Bounds the attempts of all the runs on one endpoint together. */
  readonly lane?: LimitFunction;
  /** Called once the run has no attempt left to start, so that the next run can fill the places that become free. */
  onAllStarted?(): void;
}

export function newSchedule({ runTokenLimit, costLimit, reporter = silentReporter }: Limits & WorkOptions): Schedule {
  return { budget: new Budget({ runTokenLimit, costLimit }), board: new ProgressBoard(reporter, costLimit) };
}

/** Says so if a limit has left attempts unmade. */
export function warnOfLimit({ budget, board }: Schedule, { reporter }: WorkOptions): void {
  const warning = budget.describeStop(board.attemptsLeft);
  if (warning !== undefined) reporter?.warn(warning);
}
