import { setMaxListeners } from "node:events";
import type { Message, StopReason } from "../../results/store/record.ts";
import type { Charge } from "../../results/store/schema.ts";
import { addUsage, NO_USAGE, totalTokens } from "../../results/store/usage.ts";
import type { Settings } from "../settings.ts";
import { Clock } from "./clock.ts";
import { CostLimitReached, Journal, type Steps } from "./journal.ts";

/** Why no further attempt should start: the user must mend their "input", or wait until the "work" can be done. */
export type Blocker = "input" | "work";

/** Where an attempt's messages and charges go as they happen. */
export interface AttemptLog {
  append(message: Message): void;
  charge(charge: Charge): void;
  /** Is awaited before each request. Resolves once all so far is stored, and rejects at the cost limit. */
  stored(): Promise<void>;
  /** What the attempt had done when a cost limit paused it. */
  readonly earlierSteps?: Steps;
}

export type Ending =
  | Readonly<{ kind: "stopped"; stopReason: StopReason; problem?: string }>
  /** The sandbox failed. Another try may well succeed. */
  | Readonly<{ kind: "machine-fault"; problem: string }>
  | Readonly<{ kind: "blocked"; blocker: Blocker; problem: string }>
  /** The run was stopped, or its log cannot be written. Nothing is recorded. */
  | Readonly<{ kind: "abandoned"; error: unknown }>;

/** The state of one attempt. Every step of an agent passes through it, so that no agent can outrun a limit. */
export class Session {
  readonly clock: Clock;
  readonly journal: Journal;
  usage = NO_USAGE;
  usageUnknown = false;
  cutReplies = 0;
  deniedRequests = 0;
  messageCount = 0;
  /** Whether there has been a reply or a command. Until then nothing depends on the sample, or on the model's work. */
  hasBegun = false;
  /** Gives another ending than "time-limit", if the time was not lost by the model. */
  endingAtTimeLimit: (() => Ending | undefined) | undefined;
  private readonly controller = new AbortController();
  private readonly requestController = new AbortController();
  private readonly steps = new Set<Promise<unknown>>();
  private readonly ending: Promise<Ending>;
  private settle: (ending: Ending) => void = () => {};
  private agentWasTold = false;
  private repliesAwaited = 0;

  constructor(
    readonly settings: Settings,
    readonly log: AttemptLog,
  ) {
    this.ending = new Promise((resolve) => {
      this.settle = resolve;
    });
    this.clock = new Clock(settings.timeLimit * 1000, () =>
      this.end(this.endingAtTimeLimit?.() ?? { kind: "stopped", stopReason: "time-limit" }, true),
    );
    this.journal = new Journal(log.earlierSteps);
    setMaxListeners(0, this.signal, this.requestSignal);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Cuts the requests that have been sent. Most endings let them finish, since the provider bills them anyway. */
  get requestSignal(): AbortSignal {
    return this.requestController.signal;
  }

  get messagesLeft(): number {
    return this.settings.messageLimit - this.messageCount - this.repliesAwaited;
  }

  /** Ends the attempt, and gives the error that unwinds the agent. The first ending stands. */
  end(ending: Ending, cutsRequests = isUrgent(ending)): unknown {
    this.settle(ending);
    this.controller.abort(new Error("The attempt has ended."));
    if (cutsRequests) this.requestController.abort(this.signal.reason);
    return this.signal.reason;
  }

  stop(stopReason: StopReason, problem?: string): unknown {
    return this.end({ kind: "stopped", stopReason, problem });
  }

  /** Resolves once the attempt has ended and nothing of it still runs. */
  async ended(): Promise<Ending> {
    const ending = await this.ending;
    await Promise.allSettled(this.steps);
    return ending;
  }

  /** A message past the limit is never shown to the model, so it is not logged either. */
  record(message: Message): void {
    if (this.signal.aborted || this.messagesLeft <= 0) return;
    this.messageCount++;
    this.hasBegun ||= message.role === "assistant";
    if (message.role === "assistant" && message.cut) this.cutReplies++;
    this.log.append(message);
  }

  /** Logs what the model is never shown, and so takes no place in the limit. */
  note(message: Message): void {
    this.log.append(message);
  }

  /** Counts a reply towards the attempt's own usage. Failed requests are on the run's bill alone. */
  use({ usage, gap }: Charge): void {
    this.usage = addUsage(this.usage, usage);
    this.usageUnknown ||= gap !== undefined;
  }

  requireMessage(): void {
    if (this.messagesLeft <= 0) throw this.stop("message-limit");
  }

  /** Holds a message's place while the model is asked, so that requests made side by side cannot pass the limit. */
  async awaitReply<T>(ask: () => Promise<T>): Promise<T> {
    this.requireMessage();
    if (totalTokens(this.usage) >= (this.settings.tokenLimit ?? Infinity)) throw this.stop("token-limit");
    this.repliesAwaited++;
    try {
      return await ask();
    } finally {
      this.repliesAwaited--;
    }
  }

  /** Runs one step for the agent. */
  step<T>(work: () => Promise<T>): Promise<T> {
    // An agent that swallows errors and loops would otherwise spin for ever.
    if (this.agentWasTold) return new Promise(() => {});
    const step = this.signal.aborted ? Promise.reject(this.signal.reason) : work();
    this.steps.add(step);
    const forget = () => this.steps.delete(step);
    step.then(forget, () => {
      forget();
      this.agentWasTold = this.signal.aborted;
    });
    return step;
  }
}

function isUrgent(ending: Ending): boolean {
  return ending.kind === "abandoned" ? !(ending.error instanceof CostLimitReached) : ending.kind !== "stopped";
}
