import type { Pack } from "../../dataset/sample.ts";
import type { RunProgress } from "./run-progress.ts";

/** Where attempts are made: in this process, or by a queue's workers. */
export interface Executor {
  /** Makes and records the pending attempts, until none is left or the run is stopped. */
  execute(pack: Pack, progress: RunProgress): Promise<void>;
  close(): Promise<void>;
}
