import { setMaxListeners } from "node:events";
import { InputError, WorkError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import type { Slot } from "../../results/store/layout.ts";
import type { StopReason } from "../../results/store/record.ts";
import type { Charge } from "../../results/store/schema.ts";
import type { RunWriter } from "../../results/store/write-run.ts";
import type { TryLog } from "../attempt/attempter.ts";
import type { TryResult } from "../attempt/run-try.ts";
import type { Tasks } from "../task/tasks.ts";
import type { Budget } from "./budget.ts";

interface RunProgressOptions {
  readonly budget: Budget;
  readonly reporter: Reporter;
  readonly signal: AbortSignal | undefined;
}

export const STOPPED = "The run has stopped. Its finished attempts are kept, and the same command resumes it.";
const TOKEN_FORMAT = new Intl.NumberFormat("en");

/** What a run has left to do, what it has spent, and whether it must stop: the same for a local pool and a queue. */
export class RunProgress {
  /** By epoch, so that a run that is cut short has covered every sample evenly. */
  readonly pending: readonly Slot[];
  readonly reporter: Reporter;
  private readonly controller = new AbortController();
  private readonly total: number;
  private done = 0;
  private readonly endings = new Map<StopReason, number>();
  private readonly forwardAbort = () => this.stop(this.options.signal?.reason);

  private constructor(
    readonly writer: RunWriter,
    private readonly options: RunProgressOptions,
  ) {
    const { info, samples } = writer.header;
    const epochs = Array.from({ length: info.epochs }, (_, index) => index + 1);
    const slots = epochs.flatMap((epoch) => samples.map(({ id }) => ({ sampleId: id, epoch })));
    this.pending = slots.filter((slot) => !writer.isFinished(slot));
    this.total = slots.length;
    for (const ending of slots.flatMap((slot) => writer.endingOf(slot) ?? [])) this.addEnding(ending);
    options.budget.update(writer.folder, writer.tokensBilled);
    this.reporter = options.reporter;
    setMaxListeners(0, this.signal);
    options.signal?.addEventListener("abort", this.forwardAbort);
    if (options.signal?.aborted) this.forwardAbort();
  }

  static async open(writer: RunWriter, options: RunProgressOptions): Promise<RunProgress> {
    await writer.openBill();
    const progress = new RunProgress(writer, options);
    if (progress.done > 0)
      options.reporter.info(`Resuming ${writer.folder}: ${progress.done} of ${progress.total} attempts are finished.`);
    progress.showProgress();
    return progress;
  }

  /** Aborted when the user stops the run, or when no attempt can succeed. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Attempts that are under way when the run's tokens are spent may finish: they are partly paid for. */
  get mayStartMore(): boolean {
    return !this.signal.aborted && !this.options.budget.isSpent;
  }

  stop(reason: unknown): void {
    this.controller.abort(reason);
  }

  charge(charge: Charge): void {
    this.writer.charge(charge);
    this.options.budget.update(this.writer.folder, this.writer.tokensBilled);
    this.showProgress();
  }

  /** Begins a try's transcript. A try that stops the run gets no record, so that its attempt stays unfinished. */
  async beginTry(slot: Slot, tasks: Tasks): Promise<TryLog> {
    const current = await this.writer.begin(slot);
    const servedModels = new Set<string>();
    return {
      ...current,
      append(message) {
        if (message.role === "assistant" && message.servedModel) servedModels.add(message.servedModel);
        current.append(message);
      },
      charge: (charge) => this.charge(charge),
      finish: async ({ outcome, blocker, isUnbuildable }) => {
        if (isUnbuildable) await this.writer.noteUnbuildable(slot.sampleId);
        for (const servedModel of servedModels) await this.noteEnvironment({ servedModel });
        if (blocker !== undefined) return current.stored();
        const originalNames = outcome.answer === null ? [] : await tasks.originalNames(slot.sampleId);
        await current.finish({ ...outcome, ...(originalNames.length > 0 && { originalNames }) });
      },
    };
  }

  /** Counts an attempt's last try. */
  count({ sampleId, epoch }: Slot, { outcome, blocker }: TryResult): void {
    if (blocker !== undefined) {
      const Fault = blocker === "input" ? InputError : WorkError;
      this.stop(new Fault(`${outcome.problem}\n${STOPPED}`));
      return;
    }
    this.addEnding(outcome.stopReason);
    if (outcome.stopReason === "errored")
      this.reporter.warn(`${sampleId}, epoch ${epoch}, errored: ${outcome.problem}`);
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
    const { tokens, tokenLimit } = this.options.budget;
    this.reporter.warn(
      `${tokens} tokens have been used, and the limit is ${tokenLimit}. ` +
        `${this.total - this.done} attempts were not started. Raise --run-token-limit to go on.`,
    );
  }

  private addEnding(stopReason: StopReason): void {
    this.done++;
    this.endings.set(stopReason, (this.endings.get(stopReason) ?? 0) + 1);
  }

  private showProgress(): void {
    const unusual = [...this.endings].filter(([ending]) => ending !== "submitted" && ending !== "errored");
    const detail = [
      ...unusual.map(([ending, count]) => `${count} ${ending}`),
      `${this.endings.get("errored") ?? 0} errored`,
      `${TOKEN_FORMAT.format(this.writer.tokensBilled)} tokens`,
    ].join(", ");
    this.reporter.progress("Evaluating", this.done, this.total, detail);
  }
}
