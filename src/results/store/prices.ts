import { join } from "node:path";
import { exists, writeJsonAtomic } from "../../base/files.ts";
import { readCharges, writeBill } from "./bill.ts";
import { attemptFile, BILL_FILE } from "./layout.ts";
import type { Attempt, Prices } from "./record.ts";
import type { RunHeader, StoredAttempt } from "./schema.ts";
import { costOf } from "./usage.ts";

type Priced = Pick<Attempt, "usage" | "usageUnknown" | "costUsd">;

export function pricesOf({ info }: Pick<RunHeader, "info">): Prices | undefined {
  return info.settings.prices as Prices | undefined;
}

/** An attempt or a charge at these prices. Without any it stays as it is. */
export function atPrices<T extends Priced>(item: T, prices: Prices | undefined): T {
  return prices === undefined || item.usageUnknown ? item : { ...item, costUsd: costOf(item.usage, prices) };
}

/** Brings the records and the bill to the header's prices. It writes only what differs, so a killed one is finished by the next. */
export async function reprice(
  folder: string,
  header: RunHeader,
  attempts: readonly StoredAttempt[],
): Promise<StoredAttempt[]> {
  const prices = pricesOf(header);
  const isStale = (item: Priced): boolean => atPrices(item, prices).costUsd !== item.costUsd;
  for (const attempt of attempts.filter(isStale)) {
    await writeJsonAtomic(join(folder, attemptFile(attempt)), atPrices(attempt, prices));
  }
  const charges = (await exists(join(folder, BILL_FILE))) ? await readCharges(folder, header, []) : [];
  if (charges.some(isStale))
    await writeBill(
      folder,
      charges.map((charge) => atPrices(charge, prices)),
    );
  return attempts.map((attempt) => atPrices(attempt, prices));
}
