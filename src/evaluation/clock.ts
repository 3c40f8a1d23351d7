const RECHECK_MS = 100;

/** The time that an attempt has used. Time lost to a provider's failures or to our own preparations is given back. */
export class Clock {
  private readonly startedAt = performance.now();
  private excusedMs = 0;
  private excusedUntil = 0;
  private pauses = 0;
  private timer: NodeJS.Timeout;

  constructor(
    private readonly limitMs: number,
    private readonly onExpiry: () => void,
  ) {
    this.timer = setTimeout(() => this.check(), limitMs);
  }

  /** Gives back the time between two readings of `performance.now()`. The second may lie in the future. */
  excuse(from: number, until: number): void {
    // Two conversations of one attempt may wait out the same outage.
    this.excusedMs += Math.max(0, until - Math.max(from, this.excusedUntil));
    this.excusedUntil = Math.max(this.excusedUntil, until);
  }

  /** Gives back the time that `work` takes. */
  async pauseFor(work: Promise<void>): Promise<void> {
    const from = performance.now();
    this.pauses++;
    try {
      await work;
    } finally {
      this.pauses--;
      this.excuse(from, performance.now());
    }
  }

  /** Stops the clock, and gives the time used. */
  stop(): number {
    clearTimeout(this.timer);
    return Math.max(0, Math.round(this.usedMs()));
  }

  private usedMs(): number {
    return Math.max(performance.now(), this.excusedUntil) - this.startedAt - this.excusedMs;
  }

  private check(): void {
    const leftMs = this.pauses > 0 ? RECHECK_MS : this.limitMs - this.usedMs();
    if (leftMs <= 0) this.onExpiry();
    else this.timer = setTimeout(() => this.check(), Math.max(leftMs, this.excusedUntil - performance.now()));
  }
}
