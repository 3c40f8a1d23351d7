import { join } from "node:path";
import { exists, writeAtomic } from "../../base/files.ts";
import { BILL_FILE, TRANSCRIPTS_FOLDER, transcriptFile } from "./layout.ts";
import type { Bill, Prices, Usage } from "./record.ts";
import { type Charge, chargeSchema, type RunHeader, type StoredAttempt } from "./schema.ts";
import { listFiles, readLines, readMessages } from "./stored-files.ts";
import { addUsage, costOf, NO_USAGE, totalTokens } from "./usage.ts";

/** Each charge of a run, once. */
export async function readCharges(
  folder: string,
  header: RunHeader,
  attempts: readonly StoredAttempt[],
): Promise<Charge[]> {
  if (!(await exists(join(folder, BILL_FILE)))) return chargesOfTries(folder, header, attempts);
  const charges = await readLines(folder, BILL_FILE, chargeSchema);
  return [...new Map(charges.map((charge, index) => [charge.id ?? index, charge])).values()];
}

export function writeBill(folder: string, charges: readonly Charge[]): Promise<void> {
  return writeAtomic(join(folder, BILL_FILE), charges.map((charge) => `${JSON.stringify(charge)}\n`).join(""));
}

/** Charges that add up to `bill`. */
export function chargesOfBill({ usage, usageUnknown, costUsd, brokenReplies = 0 }: Bill): Charge[] {
  const broken = Array.from({ length: brokenReplies }, (): Charge => ({ usage: NO_USAGE, gap: "broken" }));
  return [{ usage, costUsd: costUsd ?? undefined, gap: usageUnknown ? "unreported" : undefined }, ...broken];
}

export function billOf(charges: readonly Charge[]): Bill {
  const usageUnknown = charges.some(({ gap }) => gap === "unreported");
  const isPriced =
    charges.some(({ costUsd }) => costUsd !== undefined) &&
    charges.every(({ costUsd, usage }) => costUsd !== undefined || totalTokens(usage) === 0);
  return {
    usage: charges.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    usageUnknown,
    costUsd: isPriced && !usageUnknown ? charges.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0) : null,
    brokenReplies: charges.filter(({ gap }) => gap === "broken").length,
  };
}

/** A run of version 1, or an imported one, has no bill. Its records and the transcripts of its other tries tell. */
async function chargesOfTries(folder: string, { info }: RunHeader, attempts: readonly StoredAttempt[]) {
  const prices = info.settings.prices as Prices | undefined;
  // Version 1 stored zeros for a reply that came without usage.
  const chargeOf = (usage: Usage): Charge =>
    totalTokens(usage) === 0 ? { usage, gap: "unreported" } : { usage, costUsd: prices && costOf(usage, prices) };
  const charges = attempts.map(({ usage, usageUnknown, costUsd, stopReason }): Charge => {
    const isSilent = info.subject.kind === "model" && stopReason !== "errored" && totalTokens(usage) === 0;
    return { usage, costUsd, gap: usageUnknown || isSilent ? "unreported" : undefined };
  });
  const recorded = new Set(attempts.map((attempt) => transcriptFile(attempt, attempt.tryNumber)));
  for (const name of await listFiles(folder, TRANSCRIPTS_FOLDER, ".jsonl")) {
    if (recorded.has(name)) continue;
    for (const message of await readMessages(folder, name)) {
      if (message.role === "assistant" && message.usage) charges.push(chargeOf(message.usage));
    }
  }
  return charges;
}
