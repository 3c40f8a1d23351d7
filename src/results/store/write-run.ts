import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { causeOf, codeOf, InputError, WorkError } from "../../base/errors.ts";
import { exists, writeAtomic, writeJsonAtomic } from "../../base/files.ts";
import { acquireLock, type Lock } from "../../base/lock.ts";
import { readUserJson } from "../../base/user-files.ts";
import { keepTrying, type Patience } from "../../base/waiting.ts";
import { AppendLog } from "./append-log.ts";
import { chargesOfBill, readCharges, writeBill } from "./bill.ts";
import { claimFolder, LOCK_FOLDER, type RunPlan } from "./claim-folder.ts";
import {
  attemptFile,
  BILL_FILE,
  HEADER_FILES,
  pausedFile,
  pausedTranscriptFile,
  retriedFile,
  type Slot,
  slotName,
  TRANSCRIPTS_FOLDER,
  transcriptFile,
} from "./layout.ts";
import { atPrices, pricesOf, reprice } from "./prices.ts";
import type { Attempt, Message, Run, RunInfo, StopReason } from "./record.ts";
import { RunningBill } from "./running-bill.ts";
import { type Charge, type RunHeader, type StoredAttempt, storedAttemptSchema } from "./schema.ts";
import { ownFile, readAttempts } from "./stored-files.ts";

export type Outcome = Omit<Attempt, keyof Slot | "tryNumber">;

/** One try at an attempt. If it is never finished, its transcript stays and the attempt is still to do. */
export interface Try {
  /** On disk when this returns, unless the disk is full, so that a kill loses nothing. */
  append(message: Message): void;
  /** Resolves once its messages and the run's charges are on disk. */
  stored(): Promise<void>;
  finish(outcome: Outcome): Promise<void>;
  /** Keeps what a later try needs to go on from here. That one takes this try's number. */
  pause(steps: unknown): Promise<void>;
  close(): Promise<void>;
}

type Recorded = Readonly<{ stopReason: StopReason; tryNumber: number; costUsd?: number }>;

const NO_PATIENCE: Patience = { limitMs: 0, onWait() {} };

/** The one writer of a run folder. When the disk is full it waits for room, as what it holds has been paid for. */
export class RunWriter {
  /** All that the run has been billed for, once `openBill` has been called. */
  billed = new RunningBill();
  private readonly recorded: Map<string, Recorded>;
  private readonly sampleIds: ReadonlySet<string>;
  private headerWritten: Promise<void> = Promise.resolve();
  private bill: AppendLog | undefined;

  private constructor(
    readonly folder: string,
    private readonly headerFile: string,
    private stored: RunHeader,
    attempts: readonly StoredAttempt[],
    private readonly lock: Lock,
    private readonly patience: Patience,
  ) {
    this.sampleIds = new Set(stored.samples.map(({ id }) => id));
    this.recorded = new Map(attempts.map((attempt) => [slotName(attempt), summaryOf(attempt)]));
  }

  /** Starts or resumes the planned run. Refuses a folder that holds anything else, or that a live process has. */
  static async open(folder: string, plan: RunPlan, patience = NO_PATIENCE): Promise<RunWriter> {
    await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
      const why = codeOf(cause) === "EEXIST" ? "it is a file" : causeOf(cause);
      throw new InputError(`Cannot use ${folder} as a run folder: ${why}.`, { cause });
    });
    const lock = await acquireLock(join(folder, LOCK_FOLDER), `The run folder ${folder}`);
    try {
      const header = await claimFolder(folder, plan);
      await mkdir(join(folder, TRANSCRIPTS_FOLDER), { recursive: true });
      const attempts = await readAttempts(folder, header);
      return new RunWriter(
        folder,
        HEADER_FILES[plan.kind ?? "run"],
        header,
        plan.hasSameTask ? await reprice(folder, header, attempts) : attempts,
        lock,
        patience,
      );
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  get header(): RunHeader {
    return this.stored;
  }

  /** How the attempt ended, if it is finished. An errored one is not: it is tried again. */
  endingOf(slot: Slot): StopReason | undefined {
    const stopReason = this.recorded.get(slotName(slot))?.stopReason;
    return stopReason === "errored" ? undefined : stopReason;
  }

  isFinished(slot: Slot): boolean {
    return this.endingOf(slot) !== undefined;
  }

  /** What the recorded attempt cost, if that is known. */
  costOf(slot: Slot): number | undefined {
    return this.recorded.get(slotName(slot))?.costUsd;
  }

  /** What the attempt was paused with, if it was. */
  async pausedSteps<T>(slot: Slot, schema: z.ZodType<T>): Promise<T | undefined> {
    if (!(await exists(join(this.folder, pausedFile(slot))))) return undefined;
    return readUserJson(await ownFile(this.folder, pausedFile(slot)), schema);
  }

  async forgetPause(slot: Slot): Promise<void> {
    for (const name of [pausedFile(slot), pausedTranscriptFile(slot)])
      await rm(join(this.folder, name), { force: true });
  }

  /** The number of the try whose record stands, or 0 if there is none. */
  recordedTry(slot: Slot): number {
    return this.recorded.get(slotName(slot))?.tryNumber ?? 0;
  }

  /** For a run that makes requests. One that began without a bill gets one for its tries so far. */
  async openBill(): Promise<void> {
    const path = join(this.folder, BILL_FILE);
    const hasBill = await exists(path);
    const charges = await readCharges(
      this.folder,
      this.stored,
      hasBill ? [] : await readAttempts(this.folder, this.stored),
    );
    if (!hasBill) await writeBill(this.folder, charges);
    this.billed = new RunningBill(charges);
    this.bill = new AppendLog(path, "a");
  }

  /** A queue may deliver what was made at earlier prices, so the run's own are applied. */
  charge(given: Charge): void {
    const charge = atPrices(given, pricesOf(this.stored));
    this.billed.add(charge);
    this.bill?.append(charge);
  }

  /** Resolves once all charges so far are on disk. */
  storeBill(): Promise<void> {
    return this.withRoom(() => this.bill?.flush());
  }

  async begin(slot: Slot, leastTryNumber = 1): Promise<Try> {
    const { transcript, tryNumber } = await this.withRoom(() => this.newTranscript(slot, leastTryNumber));
    return {
      append: (message) => transcript.append(message),
      stored: () => this.storeBill().then(() => this.withRoom(() => transcript.flush())),
      finish: async (outcome) => {
        await this.storeBill();
        await this.withRoom(() => transcript.sync());
        const attempt = { sampleId: slot.sampleId, epoch: slot.epoch, ...outcome, tryNumber };
        // Only a run that makes requests has a bill open. An import keeps the costs that it was given.
        await this.withRoom(() => this.record(this.bill ? atPrices(attempt, pricesOf(this.stored)) : attempt));
      },
      pause: async (steps) => {
        await this.storeBill();
        await this.withRoom(() => transcript.flush());
        await this.withRoom(() => writeAtomic(join(this.folder, pausedFile(slot)), JSON.stringify(steps)));
        await rename(join(this.folder, transcriptFile(slot, tryNumber)), join(this.folder, pausedTranscriptFile(slot)));
      },
      close: async () => transcript.close(),
    };
  }

  /** Stores an attempt that was made elsewhere. */
  async write(attempt: Attempt, messages: readonly Message[]): Promise<void> {
    const current = await this.begin(attempt, attempt.tryNumber);
    try {
      for (const message of messages) current.append(message);
      await current.finish(attempt);
    } finally {
      await current.close();
    }
  }

  /** Adds versions that the run has not met before, and gives a sentence for each that replaces another. */
  async noteEnvironment(environment: Readonly<Record<string, string>>): Promise<string[]> {
    const known = this.stored.info.environment;
    const news = Object.entries(environment).filter(([name, value]) => !known[name]?.split(" | ").includes(value));
    if (news.length === 0) return [];
    const added = news.map(([name, value]) => [name, known[name] ? `${known[name]} | ${value}` : value]);
    await this.changeInfo({ environment: { ...known, ...Object.fromEntries(added) } });
    return news.flatMap(([name, value]) => (known[name] ? [`${name} was ${known[name]}, and is now ${value}`] : []));
  }

  async noteUnbuildable(sampleId: string): Promise<void> {
    const { unbuildableSamples: known = [] } = this.stored.info;
    if (!known.includes(sampleId)) await this.changeInfo({ unbuildableSamples: [...known, sampleId].sort() });
  }

  async close(): Promise<void> {
    try {
      await this.storeBill();
    } finally {
      this.bill?.close();
      await this.lock.release();
    }
  }

  private changeInfo(changes: Partial<RunInfo>): Promise<void> {
    this.stored = { ...this.stored, info: { ...this.stored.info, ...changes } };
    const write = () => writeJsonAtomic(join(this.folder, this.headerFile), this.stored);
    this.headerWritten = this.headerWritten.then(() => this.withRoom(write));
    return this.headerWritten;
  }

  private withRoom<T>(write: () => T | Promise<T>): Promise<T> {
    const isDiskFull = (error: unknown) => codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
    return keepTrying(write, isDiskFull, this.patience).catch((cause: unknown) => {
      throw isDiskFull(cause) ? new WorkError(`Cannot write to ${this.folder}: the disk is full.`, { cause }) : cause;
    });
  }

  private newTranscript(slot: Slot, leastTryNumber: number): { transcript: AppendLog; tryNumber: number } {
    const name = `Epoch ${slot.epoch} of "${slot.sampleId}"`;
    if (slot.epoch < 1 || slot.epoch > this.stored.info.epochs || !this.sampleIds.has(slot.sampleId)) {
      throw new InputError(`${name} is not part of the run in ${this.folder}.`);
    }
    if (this.isFinished(slot)) throw new InputError(`${name} is already recorded in ${this.folder}.`);
    for (let tryNumber = Math.max(leastTryNumber, this.recordedTry(slot) + 1); ; tryNumber++) {
      try {
        return { transcript: new AppendLog(join(this.folder, transcriptFile(slot, tryNumber)), "ax"), tryNumber };
      } catch (error) {
        if (codeOf(error) !== "EEXIST") throw error;
      }
    }
  }

  private async record(attempt: StoredAttempt): Promise<void> {
    const path = join(this.folder, attemptFile(attempt));
    const earlier = this.recorded.get(slotName(attempt));
    if (earlier) await writeAtomic(join(this.folder, retriedFile(attempt, earlier.tryNumber)), await readFile(path));
    // One record that cannot be read back would make the whole run unreadable.
    await writeJsonAtomic(path, storedAttemptSchema.parse(attempt));
    this.recorded.set(slotName(attempt), summaryOf(attempt));
  }
}

function summaryOf({ stopReason, tryNumber, costUsd }: StoredAttempt): Recorded {
  return { stopReason, tryNumber, costUsd };
}

type Entry = Readonly<{ attempt: Attempt; messages: readonly Message[] }>;

/** Writes a run whose attempts were made elsewhere. After an interruption, the same call adds what is missing. */
export async function writeRun(
  folder: string,
  plan: RunPlan & Pick<Run, "readBill">,
  entries: Iterable<Entry> | AsyncIterable<Entry>,
): Promise<void> {
  const writer = await RunWriter.open(folder, plan);
  try {
    if (writer.header.info.createdAt !== plan.info.createdAt) {
      throw new InputError(`${folder} holds a different run, made at another time. Choose another folder.`);
    }
    if (plan.readBill) await writeBill(folder, chargesOfBill(await plan.readBill()));
    for await (const { attempt, messages } of entries) {
      if (!writer.isFinished(attempt)) await writer.write(attempt, messages);
    }
  } finally {
    await writer.close();
  }
}
