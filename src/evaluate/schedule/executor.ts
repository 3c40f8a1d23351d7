import type { Pack } from "../../dataset/sample.ts";
import type { Ledger } from "./ledger.ts";

/** Where attempts are made: in this process, or by a queue's workers. */
export interface Executor {
  /** Makes and records the ledger's pending attempts, until none is left or the ledger stops it. */
  execute(pack: Pack, ledger: Ledger): Promise<void>;
  close(): Promise<void>;
}
