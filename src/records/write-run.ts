import { appendFileSync } from "node:fs";
import { type FileHandle, mkdir, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, codeOf, InputError } from "../base/errors.ts";
import { writeAtomic, writeJsonAtomic } from "../base/files.ts";
import { acquireLock, type Lock } from "../base/lock.ts";
import { claimFolder, LOCK_FOLDER, type RunPlan } from "./claim-folder.ts";
import {
  attemptFile,
  RUN_FILE,
  retriedFile,
  type Slot,
  slotName,
  TRANSCRIPTS_FOLDER,
  transcriptFile,
} from "./layout.ts";
import type { Attempt, Message } from "./record.ts";
import { type RunHeader, type StoredAttempt, storedAttemptSchema } from "./schema.ts";
import { listFiles, readAttempts, readMessages } from "./stored-files.ts";
import { totalTokens, usageOf } from "./usage.ts";

export type Outcome = Omit<Attempt, keyof Slot>;

/** One try at an attempt. If it is never finished, its transcript stays and the attempt is still to do. */
export interface Try {
  /** On disk when this returns, so that a kill loses nothing. */
  append(message: Message): void;
  finish(outcome: Outcome): Promise<void>;
  close(): Promise<void>;
}

type Recorded = Readonly<{ errored: boolean; tryNumber: number; tokens: number }>;

/** The one writer of a run folder. */
export class RunWriter {
  private readonly recorded: Map<string, Recorded>;
  private readonly sampleIds: ReadonlySet<string>;
  private headerWritten: Promise<void> = Promise.resolve();

  private constructor(
    readonly folder: string,
    private stored: RunHeader,
    attempts: readonly StoredAttempt[],
    private readonly lock: Lock,
  ) {
    this.sampleIds = new Set(stored.samples.map(({ id }) => id));
    this.recorded = new Map(attempts.map((attempt) => [slotName(attempt), summaryOf(attempt)]));
  }

  /** Starts or resumes the planned run. Refuses a folder that holds anything else, or that a live process has. */
  static async open(folder: string, plan: RunPlan): Promise<RunWriter> {
    await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
      const why = codeOf(cause) === "EEXIST" ? "it is a file" : causeOf(cause);
      throw new InputError(`Cannot use ${folder} as a run folder: ${why}.`, { cause });
    });
    const lock = await acquireLock(join(folder, LOCK_FOLDER), `The run folder ${folder}`);
    try {
      const header = await claimFolder(folder, plan);
      await mkdir(join(folder, TRANSCRIPTS_FOLDER), { recursive: true });
      return new RunWriter(folder, header, await readAttempts(folder, header), lock);
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  get header(): RunHeader {
    return this.stored;
  }

  /** An errored attempt is not finished: it is tried again. */
  isFinished(slot: Slot): boolean {
    return this.recorded.get(slotName(slot))?.errored === false;
  }

  /** The number of the try whose record stands, or 0 if there is none. */
  recordedTry(slot: Slot): number {
    return this.recorded.get(slotName(slot))?.tryNumber ?? 0;
  }

  async begin(slot: Slot): Promise<Try> {
    const { file, tryNumber } = await this.newTranscript(slot);
    return {
      append: (message) => appendFileSync(file.fd, `${JSON.stringify(message)}\n`),
      finish: async (outcome) => {
        await file.datasync();
        await this.record({ sampleId: slot.sampleId, epoch: slot.epoch, ...outcome, tryNumber });
      },
      close: () => file.close(),
    };
  }

  /** Stores an attempt that was made elsewhere. */
  async write(attempt: Attempt, messages: readonly Message[]): Promise<void> {
    const current = await this.begin(attempt);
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
    this.stored = {
      ...this.stored,
      info: { ...this.stored.info, environment: { ...known, ...Object.fromEntries(added) } },
    };
    this.headerWritten = this.headerWritten.then(() => writeJsonAtomic(join(this.folder, RUN_FILE), this.stored));
    await this.headerWritten;
    return news.flatMap(([name, value]) => (known[name] ? [`${name} was ${known[name]}, and is now ${value}`] : []));
  }

  /** Every token paid for so far, those of errored and interrupted tries included. */
  async tokensSpent(): Promise<number> {
    let tokens = 0;
    for (const name of await listFiles(this.folder, TRANSCRIPTS_FOLDER, ".jsonl")) {
      const [, slot = "", tryNumber] = /\/(.*)\.try(\d+)\.jsonl$/.exec(name) ?? [];
      const record = this.recorded.get(slot);
      if (record?.tryNumber === Number(tryNumber)) tokens += record.tokens;
      else for (const message of await readMessages(this.folder, name)) tokens += totalTokens(usageOf(message));
    }
    return tokens;
  }

  close(): Promise<void> {
    return this.lock.release();
  }

  private async newTranscript(slot: Slot): Promise<{ file: FileHandle; tryNumber: number }> {
    const name = `Epoch ${slot.epoch} of "${slot.sampleId}"`;
    if (slot.epoch < 1 || slot.epoch > this.stored.info.epochs || !this.sampleIds.has(slot.sampleId)) {
      throw new InputError(`${name} is not part of the run in ${this.folder}.`);
    }
    if (this.isFinished(slot)) throw new InputError(`${name} is already recorded in ${this.folder}.`);
    for (let tryNumber = this.recordedTry(slot) + 1; ; tryNumber++) {
      try {
        return { file: await open(join(this.folder, transcriptFile(slot, tryNumber)), "ax"), tryNumber };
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

function summaryOf({ stopReason, tryNumber, usage }: StoredAttempt): Recorded {
  return { errored: stopReason === "errored", tryNumber, tokens: totalTokens(usage) };
}

type Entry = Readonly<{ attempt: Attempt; messages: readonly Message[] }>;

/** Writes a run whose attempts were made elsewhere. After an interruption, the same call adds what is missing. */
export async function writeRun(
  folder: string,
  plan: RunPlan,
  entries: Iterable<Entry> | AsyncIterable<Entry>,
): Promise<void> {
  const writer = await RunWriter.open(folder, plan);
  try {
    if (writer.header.info.createdAt !== plan.info.createdAt) {
      throw new InputError(`${folder} holds a different run, made at another time. Choose another folder.`);
    }
    for await (const { attempt, messages } of entries) {
      if (!writer.isFinished(attempt)) await writer.write(attempt, messages);
    }
  } finally {
    await writer.close();
  }
}
