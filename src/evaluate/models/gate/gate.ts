import { WorkError } from "../../../base/errors.ts";
import { describeTime, withJitter } from "../../../base/waiting.ts";
import type { Failure } from "../failures/failures.ts";

/** So many failures with no answer between them are an outage, and not bad luck. */
const FAILURES_OF_AN_OUTAGE = 3;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15_000;
/** After a slow-down, one more request may be under way for every four answers, and for every five seconds. */
const GROWTH_FOR_AN_ANSWER = 0.25;
const GROWTH_INTERVAL_MS = 5000;
/** A wait is told once it is this long, and then again at this interval. */
const SHORTEST_WAIT_TOLD_MS = 2000;
const NOTICE_INTERVAL_MS = 300_000;

/** One who sends requests through a gate. */
export interface Caller {
  readonly signal: AbortSignal;
  /** How long the endpoint may go without an answer before the caller is turned away. */
  readonly waitLimitMs: number;
  notify(text: string): void;
}

/** Leave to send one request. The first call of `answered`, `failed` or `abandoned` gives it back. */
export interface Permit {
  answered(): void;
  /** A failure that its caller will not send again holds nobody up. */
  failed(failure: Failure, willRetry: boolean): void;
  abandoned(): void;
}

type Waiter = Readonly<{ caller: Caller; admit(): void; refuse(error: unknown): void }>;
type Trouble = { readonly since: number; description: string; failures: number; pauses: number; toldAt?: number };

/**
 * The health of one endpoint, which all its requests share. A rate limit lowers how many may be under way. In an outage
 * they wait here, and one at a time is let through to see whether it has ended. It knows nothing of conversations.
 */
export class Gate {
  private static readonly gates = new Map<string, Gate>();
  /** How many requests have been answered. */
  answers = 0;
  /** Whether one has been answered that was not the first of its attempt. */
  hasConversed = false;
  /** When a request that says nothing of any sample was last turned down. */
  blockedAt = -Infinity;
  private readonly waiters = new Set<Waiter>();
  private underWay = 0;
  private slowed: { limit: number; readonly at: number } | undefined;
  private trouble: Trouble | undefined;
  private closedUntil = 0;
  /** Requests that were under way together fail together, and must lengthen the pause only once. */
  private round = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly name: string) {}

  /** This process's gate for an endpoint. Providers count their limits for each account and model. */
  static of(name: string, account: string): Gate {
    const key = JSON.stringify([name, account]);
    const gate = Gate.gates.get(key) ?? new Gate(name);
    Gate.gates.set(key, gate);
    return gate;
  }

  /** Waits for a turn. Rejects with a `WorkError` if the endpoint stays down for longer than the caller can wait. */
  enter(caller: Caller): Promise<Permit> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiters.delete(waiter);
        caller.signal.removeEventListener("abort", abort);
      };
      const abort = (): void => {
        waiter.refuse(caller.signal.reason);
        this.advance();
      };
      const waiter: Waiter = {
        caller,
        admit: () => {
          leave();
          resolve(this.permit(caller));
        },
        refuse(error) {
          leave();
          reject(error);
        },
      };
      caller.signal.throwIfAborted();
      caller.signal.addEventListener("abort", abort);
      this.waiters.add(waiter);
      this.advance();
    });
  }

  /** Leave to send at once, for a request that asks how things stand at this moment. */
  permit(caller: Caller): Permit {
    const { round } = this;
    let isHeld = true;
    this.underWay++;
    const giveBack = (note?: () => void): void => {
      if (!isHeld) return;
      isHeld = false;
      note?.();
      this.underWay--;
      this.advance();
    };
    return {
      answered: () => giveBack(() => this.noteAnswer(caller, round)),
      failed: (failure, willRetry) => giveBack(() => (willRetry ? this.noteFailure(failure, round) : this.reopen())),
      abandoned: () => giveBack(),
    };
  }

  /** A later run in this process does not inherit the time that a trouble has lasted. A pause under way still holds. */
  forgetTroubleIfIdle(): void {
    if (this.waiters.size + this.underWay > 0) return;
    if (this.trouble && this.closedUntil > Date.now())
      this.trouble = { ...this.trouble, since: Date.now(), toldAt: undefined };
    else this.reopen();
  }

  private noteAnswer(caller: Caller, round: number): void {
    this.answers++;
    if (this.slowed) this.slowed.limit += GROWTH_FOR_AN_ANSWER;
    if (this.trouble === undefined) return;
    // The answer to a request from before the pause does not end it, but shows that the endpoint is not dead.
    if (round !== this.round) this.trouble = { ...this.trouble, since: Date.now(), pauses: 1 };
    else {
      if (this.trouble.toldAt !== undefined) caller.notify(`${this.name} answers again.`);
      this.reopen();
    }
  }

  private reopen(): void {
    this.trouble = undefined;
    this.closedUntil = 0;
  }

  private noteFailure({ kind, description, retryAfterMs }: Failure, round: number): void {
    const now = Date.now();
    this.trouble ??= { since: now, description, failures: 0, pauses: 0 };
    const { trouble } = this;
    trouble.description = description;
    if (kind === "suspended" || kind === "rejected") this.blockedAt = now;
    const asksForPause = retryAfterMs !== undefined || ["rate-limit", "quota", "suspended"].includes(kind);
    if (++trouble.failures < FAILURES_OF_AN_OUTAGE && !asksForPause) return;
    // A little later than told, so that other processes do not all come back at one moment.
    if (retryAfterMs !== undefined) this.closeFor(retryAfterMs + Math.random() * Math.min(retryAfterMs / 4, 5000));
    if (round !== this.round) return;
    this.round++;
    if (kind === "rate-limit") this.slowed = { limit: Math.max(1, Math.min(this.limit(), this.underWay) / 2), at: now };
    trouble.pauses++;
    if (retryAfterMs === undefined) this.closeFor(pauseMs(trouble));
  }

  private closeFor(ms: number): void {
    this.closedUntil = Math.max(this.closedUntil, Date.now() + ms);
  }

  /** It grows with time too, so that a request that hangs cannot hold the only place. */
  private limit(): number {
    return this.slowed ? this.slowed.limit + (Date.now() - this.slowed.at) / GROWTH_INTERVAL_MS : Infinity;
  }

  /** Lets waiters in, oldest first, and sets a timer for the next. */
  private advance(): void {
    clearTimeout(this.timer);
    for (const waiter of this.waiters) {
      const { trouble } = this;
      const closedMs = this.closedUntil - Date.now();
      if (trouble?.pauses && Math.max(this.closedUntil, Date.now()) - trouble.since > waiter.caller.waitLimitMs) {
        waiter.refuse(new WorkError(this.describeGivingUp(trouble)));
      } else if (closedMs > 0 || this.underWay + 1 > this.limit()) {
        if (trouble?.pauses) this.tell(waiter.caller, trouble);
        // Looking again soon also keeps a long wait right when the machine has slept.
        this.timer = setTimeout(() => this.advance(), closedMs > 0 ? Math.min(closedMs, 1000) : 1000);
        return;
      } else {
        if (trouble?.pauses) this.closeFor(pauseMs(trouble));
        waiter.admit();
      }
    }
  }

  private tell(caller: Caller, trouble: Trouble): void {
    const now = Date.now();
    if (this.closedUntil - trouble.since < SHORTEST_WAIT_TOLD_MS) return;
    if (now - (trouble.toldAt ?? -Infinity) < NOTICE_INTERVAL_MS) return;
    trouble.toldAt = now;
    const until =
      this.closedUntil - now > LONGEST_PAUSE_MS
        ? `until ${describeTime(this.closedUntil)}`
        : `until it answers, at most until ${describeTime(trouble.since + caller.waitLimitMs)}`;
    caller.notify(`Waiting for ${this.name} ${until}. No attempt is lost. It says: ${trouble.description}`);
  }

  private describeGivingUp({ since, description }: Trouble): string {
    const state =
      this.closedUntil - Date.now() > LONGEST_PAUSE_MS
        ? `takes no request until ${describeTime(this.closedUntil)}`
        : `has not answered since ${describeTime(since)}`;
    return `${this.name} ${state}, which is longer than --wait-limit allows. It says: ${description}`;
  }
}

function pauseMs({ pauses }: Trouble): number {
  return withJitter(Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (pauses - 1)));
}
