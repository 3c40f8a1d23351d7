const RECHECK_MS = 100;

type Interval = Readonly<{ from: number; until: number }>;

/**
 * The time that an attempt has used, in readings of `performance.now()`. It stands still for our own preparations and
 * while a model is asked; a request is charged afterwards, and only if it gave a reply.
 */
export class Clock {
  private readonly startedAt = performance.now();
  private pauses = 0;
  private pausedAt = 0;
  private pausedMs = 0;
  /** In order, and apart: two conversations of one attempt may wait for replies at the same time. */
  private charged: readonly Interval[] = [];
  private timer: NodeJS.Timeout;

  constructor(
    private readonly limitMs: number,
    private readonly onExpiry: () => void,
  ) {
    this.timer = setTimeout(() => this.watch(), limitMs);
  }

  async pauseFor<T>(work: () => Promise<T>): Promise<T> {
    if (this.pauses++ === 0) this.pausedAt = performance.now();
    try {
      return await work();
    } finally {
      if (--this.pauses === 0) this.pausedMs += performance.now() - this.pausedAt;
    }
  }

  /** Counts the time since `from`, although the clock was paused. */
  charge(from: number): void {
    this.charged = this.chargedWith(from);
    this.watch();
  }

  get elapsedMs(): number {
    return this.usedMs(this.charged);
  }

  /** Counts what a step took before the attempt was paused. */
  add(ms: number): void {
    this.pausedMs -= ms;
    this.watch();
  }

  /** Whether the time would be up after `charge(from)`. */
  wouldExpire(from: number): boolean {
    return this.usedMs(this.chargedWith(from)) >= this.limitMs;
  }

  /** Stops the clock, and gives the time used. */
  stop(): number {
    clearTimeout(this.timer);
    return Math.round(this.usedMs(this.charged));
  }

  private chargedWith(from: number): Interval[] {
    const overlapping = this.charged.find(({ until }) => until > from);
    const merged = { from: Math.min(from, overlapping?.from ?? from), until: performance.now() };
    return [...this.charged.filter(({ until }) => until <= from), merged];
  }

  private usedMs(charged: readonly Interval[]): number {
    const runningMs = (this.pauses > 0 ? this.pausedAt : performance.now()) - this.startedAt - this.pausedMs;
    return charged.reduce((ms, { from, until }) => ms + until - from, runningMs);
  }

  private watch(): void {
    clearTimeout(this.timer);
    const leftMs = this.limitMs - this.usedMs(this.charged);
    if (leftMs <= 0) this.onExpiry();
    else this.timer = setTimeout(() => this.watch(), this.pauses > 0 ? Math.max(leftMs, RECHECK_MS) : leftMs);
  }
}
