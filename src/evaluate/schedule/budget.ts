import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { sumOf } from "../../base/collections.ts";
import { dollars } from "../../results/format/wording.ts";
import type { RunningBill } from "../../results/store/running-bill.ts";

export type Limits = Readonly<{ runTokenLimit?: number; costLimit?: number }>;

/** A sum of prices may fall a rounding error short of a limit that it has reached. */
const ROUNDING_USD = 1e-9;

/** What the runs of one command have been billed for, against the command's limits. */
export class Budget {
  readonly id = randomUUID();
  private readonly bills = new Map<string, RunningBill>();
  private readonly reserved = new Map<string, number>();
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(readonly limits: Limits) {}

  /** Infinite without a cost limit. */
  get usdLeft(): number {
    const spent = sumOf([...this.bills.values()], (bill) => bill.usdAgainstLimit);
    return (this.limits.costLimit ?? Infinity) - spent - ROUNDING_USD;
  }

  /** No further request is sent. */
  get isOutOfMoney(): boolean {
    return this.usdLeft <= 0;
  }

  /** No further attempt starts. */
  get isSpent(): boolean {
    return this.isOutOfMoney || this.tokens >= (this.limits.runTokenLimit ?? Infinity);
  }

  /** Follows the bill of the run in `folder`, in place of any earlier one. */
  follow(folder: string, bill: RunningBill): void {
    this.bills.set(folder, bill);
  }

  /** Near the limit fewer attempts run at once, so that the money finishes some and does not leave all half done. */
  hasRoomFor(expectedUsd: number): boolean {
    return this.reserved.size === 0 || sumOf([expectedUsd, ...this.reserved.values()], (usd) => usd) <= this.usdLeft;
  }

  reserve(attempt: string, expectedUsd: number): void {
    if (expectedUsd > 0) this.reserved.set(attempt, expectedUsd);
  }

  release(attempt: string): void {
    if (this.reserved.delete(attempt)) this.events.emit("release");
  }

  /** Also resolves if the signal is aborted. */
  async nextRelease(signal: AbortSignal): Promise<void> {
    await once(this.events, "release", { signal }).catch(() => {});
  }

  /** Why `left` attempts were not made, if a limit is the cause. */
  describeStop(left: number): string | undefined {
    if (left === 0 || !this.isSpent) return undefined;
    const { costLimit = Infinity, runTokenLimit } = this.limits;
    if (!this.isOutOfMoney) {
      const used = `${this.tokens} tokens have been used, and the limit is ${runTokenLimit}.`;
      return `${used} ${left} attempts were not started. Raise --run-token-limit to go on.`;
    }
    const known = sumOf([...this.bills.values()], (bill) => bill.knownUsd);
    const assumed = costLimit - this.usdLeft - known;
    const beside = assumed > 2 * ROUNDING_USD ? `, with up to ${dollars(assumed)} more for replies that broke off` : "";
    return (
      `${dollars(known)} has been billed${beside}, and the limit is ${dollars(costLimit)}. ${left} attempts are left. ` +
      "Raise --cost-limit to go on: those that were under way go on where they stopped."
    );
  }

  private get tokens(): number {
    return sumOf([...this.bills.values()], (bill) => bill.tokens);
  }
}
