import { setMaxListeners } from "node:events";
import { InputError, WorkError } from "../../base/errors.ts";
import { type Reporter, warnOnce } from "../../base/reporter.ts";
import { subjectLabel } from "../../results/format/wording.ts";
import { type Slot, slotName } from "../../results/store/layout.ts";
import type { StopReason } from "../../results/store/record.ts";
import { type Charge, FORMATS } from "../../results/store/schema.ts";
import type { RunWriter } from "../../results/store/write-run.ts";
import type { TryLog } from "../attempt/attempter.ts";
import { CostLimitReached, stepsSchema } from "../attempt/journal.ts";
import type { TryResult } from "../attempt/run-try.ts";
import type { Tasks } from "../task/tasks.ts";
import type { Budget } from "./budget.ts";
import type { Schedule } from "./schedule.ts";

interface RunProgressOptions extends Schedule {
  readonly reporter: Reporter;
  readonly signal: AbortSignal | undefined;
}

export const STOPPED = "The run has stopped. Its finished attempts are kept, and the same command resumes it.";

/** What a run has left to do, what it has spent, and whether it must stop: the same for a local pool and a queue. */
export class RunProgress {
  /** By epoch, so that a run that is cut short has covered every sample evenly. */
  readonly pending: readonly Slot[];
  readonly reporter: Reporter;
  readonly budget: Budget;
  readonly lane: Schedule["lane"];
  private readonly controller = new AbortController();
  private readonly total: number;
  private done = 0;
  private started = 0;
  private priced = { attempts: 0, usd: 0 };
  private readonly endings: Record<string, number> = {};
  private readonly underWay = new Map<string, Slot & { startedAt: number; messages: number }>();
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
    for (const slot of slots) {
      const ending = writer.endingOf(slot);
      if (ending !== undefined) this.addEnding(slot, ending);
    }
    this.budget = options.budget;
    this.budget.follow(writer.folder, writer.billed);
    this.lane = options.lane;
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
    return !this.signal.aborted && !this.budget.isSpent;
  }

  /** False while the attempts under way are likely to use up the money. */
  get hasRoom(): boolean {
    return this.budget.hasRoomFor(this.expectedUsd);
  }

  /** The attempt is under way until `count` or `end` is called. */
  start(slot: Slot): void {
    this.underWay.set(slotName(slot), { ...slot, startedAt: Date.now(), messages: 0 });
    this.budget.reserve(`${this.writer.folder}/${slotName(slot)}`, this.expectedUsd);
    if (++this.started === this.pending.length) this.options.onAllStarted?.();
    this.showProgress();
  }

  end(slot: Slot): void {
    this.budget.release(`${this.writer.folder}/${slotName(slot)}`);
    this.underWay.delete(slotName(slot));
    this.showProgress();
  }

  stop(reason: unknown): void {
    this.controller.abort(reason);
  }

  charge(charge: Charge): void {
    this.writer.charge(charge);
    this.showProgress();
  }

  /** Begins a try's transcript. A try that stops the run gets no record, so that its attempt stays unfinished. */
  async beginTry(slot: Slot, tasks: Tasks): Promise<TryLog> {
    const earlierSteps = await this.writer.pausedSteps(slot, stepsSchema);
    const current = await this.writer.begin(slot);
    const shown = this.underWay.get(slotName(slot)) ?? { messages: 0 };
    shown.messages = 0;
    const servedModels = new Set<string>();
    return {
      ...current,
      earlierSteps,
      stored: async () => {
        await current.stored();
        if (this.budget.isOutOfMoney) throw new CostLimitReached();
      },
      append: (message) => {
        shown.messages++;
        if (message.role === "assistant" && message.servedModel) servedModels.add(message.servedModel);
        current.append(message);
        this.showProgress();
      },
      charge: (charge) => this.charge(charge),
      finish: async ({ outcome, blocker, paused, isMachineFault, isUnbuildable }) => {
        if (isUnbuildable) await this.writer.noteUnbuildable(slot.sampleId);
        for (const servedModel of servedModels) await this.noteEnvironment({ servedModel });
        if (paused !== undefined) return current.pause(paused);
        if (blocker !== undefined) return current.stored();
        const originalNames = outcome.answer === null ? [] : await tasks.originalNames(slot.sampleId);
        await current.finish({ ...outcome, ...(originalNames.length > 0 && { originalNames }) });
        if (earlierSteps !== undefined && !isMachineFault) await this.writer.forgetPause(slot);
      },
    };
  }

  /** Counts an attempt's last try. */
  count(slot: Slot, { outcome, blocker, paused }: TryResult): void {
    if (blocker !== undefined) {
      const Fault = blocker === "input" ? InputError : WorkError;
      this.stop(new Fault(`${outcome.problem}\n${STOPPED}`));
    } else if (paused === undefined) {
      this.addEnding(slot, outcome.stopReason);
      if (outcome.stopReason === "errored")
        this.reporter.warn(`${slot.sampleId}, epoch ${slot.epoch}, errored: ${outcome.problem}`);
    }
    this.end(slot);
  }

  async noteEnvironment(environment: Readonly<Record<string, string>>): Promise<void> {
    for (const change of await this.writer.noteEnvironment(environment)) {
      warnOnce(
        this.reporter,
        `This run's attempts were not all made alike: ${change}. Both are recorded.`,
        this.budget,
      );
    }
  }

  /** Throws what stopped the run, if anything did. */
  close(): void {
    this.options.signal?.removeEventListener("abort", this.forwardAbort);
    for (const slot of [...this.underWay.values()]) this.end(slot);
    this.signal.throwIfAborted();
  }

  /** The mean cost of the run's attempts so far, or 0 if there is none. */
  private get expectedUsd(): number {
    return this.priced.usd / Math.max(1, this.priced.attempts);
  }

  private addEnding(slot: Slot, stopReason: StopReason): void {
    this.done++;
    this.endings[stopReason] = (this.endings[stopReason] ?? 0) + 1;
    const usd = this.writer.costOf(slot);
    if (usd === undefined || stopReason === "errored") return;
    this.priced = { attempts: this.priced.attempts + 1, usd: this.priced.usd + usd };
  }

  private showProgress(): void {
    const { folder, header, billed } = this.writer;
    this.options.board.update({
      folder,
      label: `${subjectLabel(header.info)}${header.format === FORMATS.recall ? " (recall)" : ""} on ${header.info.dataset.variant}`,
      done: this.done,
      total: this.total,
      endings: { ...this.endings },
      tokens: billed.tokens,
      usd: billed.usd,
      underWay: [...this.underWay.values()].map((attempt) => ({ ...attempt })),
    });
  }
}
