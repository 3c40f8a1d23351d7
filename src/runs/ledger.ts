import { setMaxListeners } from "node:events";
import { InputError, WorkError } from "../base/errors.ts";
import type { Reporter } from "../base/reporter.ts";
import type { AttemptResult } from "../evaluation/run-attempt.ts";
import type { Slot } from "../records/layout.ts";
import type { Usage } from "../records/record.ts";
import { totalTokens } from "../records/usage.ts";
import type { RunWriter } from "../records/write-run.ts";

interface LedgerOptions {
  readonly runTokenLimit: number | undefined;
  readonly reporter: Reporter;
  readonly signal: AbortSignal | undefined;
}

/** What a run has left to do, what it has spent, and whether it must stop: the same for a local pool and a queue. */
export class Ledger {
  /** By epoch, so that a run that is cut short has covered every sample evenly. */
  readonly pending: readonly Slot[];
  readonly reporter: Reporter;
  private readonly controller = new AbortController();
  private readonly total: number;
  private done: number;
  private errored = 0;
  private readonly forwardAbort = () => this.stop(this.options.signal?.reason);

  private constructor(
    readonly writer: RunWriter,
    private tokens: number,
    private readonly options: LedgerOptions,
  ) {
    const { info, samples } = writer.header;
    const epochs = Array.from({ length: info.epochs }, (_, index) => index + 1);
    const slots = epochs.flatMap((epoch) => samples.map(({ id }) => ({ sampleId: id, epoch })));
    this.pending = slots.filter((slot) => !writer.isFinished(slot));
    this.total = slots.length;
    this.done = slots.length - this.pending.length;
    this.reporter = options.reporter;
    setMaxListeners(0, this.signal);
    options.signal?.addEventListener("abort", this.forwardAbort);
    if (options.signal?.aborted) this.forwardAbort();
  }

  static async open(writer: RunWriter, options: LedgerOptions): Promise<Ledger> {
    const ledger = new Ledger(writer, await writer.tokensSpent(), options);
    if (ledger.done > 0)
      options.reporter.info(`Resuming ${writer.folder}: ${ledger.done} of ${ledger.total} attempts are finished.`);
    ledger.showProgress();
    return ledger;
  }

  /** Aborted when the user stops the run, or when no attempt can succeed. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Attempts that are under way when the run's tokens are spent may finish: they are partly paid for. */
  get mayStartMore(): boolean {
    return !this.signal.aborted && this.tokens < (this.options.runTokenLimit ?? Infinity);
  }

  stop(reason: unknown): void {
    this.controller.abort(reason);
  }

  spend(usage: Usage): void {
    this.tokens += totalTokens(usage);
    if (totalTokens(usage) > 0) this.showProgress();
  }

  /** Counts an attempt whose record is written. */
  count({ sampleId, epoch }: Slot, { outcome, blocker }: AttemptResult): void {
    this.done++;
    if (outcome.stopReason === "errored") this.errored++;
    if (blocker !== undefined) {
      const Fault = blocker === "input" ? InputError : WorkError;
      this.stop(new Fault(`${outcome.problem}\nThe run has stopped. Its finished attempts are kept.`));
    } else if (outcome.stopReason === "errored") {
      this.reporter.warn(`${sampleId}, epoch ${epoch}, errored: ${outcome.problem}`);
    }
    this.showProgress();
  }

  async noteEnvironment(environment: Readonly<Record<string, string>>): Promise<void> {
    for (const change of await this.writer.noteEnvironment(environment)) {
      this.reporter.warn(`This run's attempts were not all made alike: ${change}. Both are recorded.`);
    }
  }

  /** Throws what stopped the run, if anything did. */
  close(): void {
    this.options.signal?.removeEventListener("abort", this.forwardAbort);
    this.signal.throwIfAborted();
    if (this.done === this.total) return;
    this.reporter.warn(
      `The run has used ${this.tokens} tokens, and its limit is ${this.options.runTokenLimit}. ` +
        `${this.total - this.done} attempts were not started. Raise --run-token-limit to go on.`,
    );
  }

  private showProgress(): void {
    const detail = `${this.errored} errored, ${this.tokens.toLocaleString("en")} tokens`;
    this.reporter.progress("Evaluating", this.done, this.total, detail);
  }
}
