import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import { markUnknownUsage } from "../../results/score/spending.ts";
import { readCharges } from "../../results/store/bill.ts";
import { HEADER_FILES } from "../../results/store/layout.ts";
import { atPrices, pricesOf } from "../../results/store/prices.ts";
import type { Attempt, Prices } from "../../results/store/record.ts";
import { RunningBill } from "../../results/store/running-bill.ts";
import { readAttempts, readHeader } from "../../results/store/stored-files.ts";
import type { Setup } from "../options.ts";

/** What earlier commands have left in a run folder, at today's prices. */
export interface EarlierWork {
  /** The attempts that need not be made again. */
  readonly finished: readonly Attempt[];
  readonly bill: RunningBill;
  readonly prices: Prices | undefined;
}

/** Changes nothing. Under a cost limit it refuses a run whose cost so far cannot be known. */
export async function readEarlierWork(folder: string, { kind, spec, costLimit }: Setup): Promise<EarlierWork> {
  if (!(await exists(join(folder, HEADER_FILES[kind]))))
    return { finished: [], bill: new RunningBill(), prices: spec.settings.prices };
  const header = await readHeader(folder, kind);
  const prices = spec.settings.prices ?? pricesOf(header);
  const stored = await readAttempts(folder, header);
  const attempts = stored.map((attempt) => atPrices(markUnknownUsage(attempt, header.info), prices));
  // The time limit cuts off only the last reply, which the bill allows for.
  const unknown = attempts.find(({ usageUnknown, stopReason }) => usageUnknown && stopReason !== "time-limit");
  if (costLimit !== undefined && unknown !== undefined) {
    throw new InputError(
      `What ${folder} has cost is unknown, so --cost-limit cannot hold: the server reported no usage for "${unknown.sampleId}". ` +
        "Drop the limit, or choose another folder.",
    );
  }
  const charges = await readCharges(folder, header, stored);
  return {
    finished: attempts.filter(({ stopReason }) => stopReason !== "errored"),
    bill: new RunningBill(charges.map((charge) => atPrices(charge, prices))),
    prices,
  };
}
