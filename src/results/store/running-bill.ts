import type { Charge } from "./schema.ts";
import { totalTokens } from "./usage.ts";

/** The totals of a run's bill, kept up as its charges come in. */
export class RunningBill {
  tokens = 0;
  /** Of the replies whose usage and price are known. */
  knownUsd = 0;
  private isPriced: boolean | undefined;
  private gaps = 0;
  private isUsageUnknown = false;
  private dearestUsd = 0;
  private readonly ids = new Set<string>();

  constructor(charges: readonly Charge[] = []) {
    for (const charge of charges) this.add(charge);
  }

  get isEmpty(): boolean {
    return this.tokens + this.gaps === 0;
  }

  /** Null without prices, or if some usage is unknown. */
  get usd(): number | null {
    return this.isPriced && !this.isUsageUnknown ? this.knownUsd : null;
  }

  /** What a cost limit is held against. A reply that was cut off before its usage came counts as the dearest so far. */
  get usdAgainstLimit(): number {
    return this.knownUsd + this.gaps * this.dearestUsd;
  }

  add({ id, usage, costUsd, gap }: Charge): void {
    if (id !== undefined && this.ids.has(id)) return;
    if (id !== undefined) this.ids.add(id);
    this.tokens += totalTokens(usage);
    this.knownUsd += costUsd ?? 0;
    this.dearestUsd = Math.max(this.dearestUsd, costUsd ?? 0);
    if (costUsd !== undefined) this.isPriced ??= true;
    else if (totalTokens(usage) > 0) this.isPriced = false;
    if (gap !== undefined) this.gaps++;
    this.isUsageUnknown ||= gap === "unreported";
  }
}
