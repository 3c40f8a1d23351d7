import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { messageOf } from "../../../base/errors.ts";
import { digestOf } from "../../../base/hash.ts";
import type { Reporter } from "../../../base/reporter.ts";
import { parseUserJson } from "../../../base/user-files.ts";
import { unlessAborted } from "../../../base/waiting.ts";
import { type Slot, slotName } from "../../../results/store/layout.ts";
import { chargeSchema } from "../../../results/store/schema.ts";
import { stepsSchema } from "../../attempt/journal.ts";
import { erroredOutcome } from "../../attempt/run-try.ts";
import { serverFor } from "../../models/access.ts";
import type { Setup } from "../../options.ts";
import type { Spec } from "../../settings.ts";
import type { AnonymisedTask } from "../../task/anonymise/anonymised-task.ts";
import { Tasks } from "../../task/tasks.ts";
import type { Executor } from "../executor.ts";
import type { RunProgress } from "../run-progress.ts";
import { briefly, type Connection, connect } from "./connection.ts";
import {
  decode,
  type Envelope,
  encode,
  keysOf,
  orderSchema,
  QUEUE_NAME,
  type Report,
  reportSchema,
} from "./protocol.ts";
import { publishBudget } from "./shared-budget.ts";

/** Jobs on the server at once. Each holds a crate, so this bounds the server's memory. */
const DEFAULT_WINDOW = 256;
const POLL_MS = 100;
const REVIEW_MS = 5000;
const TIMES_LOST_ALLOWED = 3;

/** Makes attempts by sending them to workers. */
export async function openSubmitter(url: string, setup: Setup, reporter: Reporter): Promise<Executor> {
  const { spec, concurrency = DEFAULT_WINDOW } = setup;
  if (spec.model !== undefined) serverFor(spec.model, spec.connection.baseUrl);
  const connection = await connect(url, reporter);
  const queue = new Queue<Envelope>(QUEUE_NAME, { connection: connection.redis });
  queue.on("error", (error) => reporter.debug(`Queue: ${error.message}`));
  return {
    execute: (pack, progress) =>
      new Submission({ ...connection, queue, spec, tasks: new Tasks(pack), progress }).run(concurrency),
    async close() {
      await briefly(queue.close());
      connection.redis.disconnect();
    },
  };
}

type Parts = Connection & Readonly<{ queue: Queue<Envelope>; spec: Spec; tasks: Tasks; progress: RunProgress }>;

/** One start of the submitter. Its state lies in the run folder and on the server, so it can be killed at any moment. */
class Submission {
  private readonly id = randomUUID();
  private readonly keys: ReturnType<typeof keysOf>;
  /** The attempts that lack a record, by job id. */
  private readonly wanted = new Map<string, Slot>();
  private readonly unsent = new Set<string>();
  private readonly sent = new Set<string>();
  private readonly timesLost = new Map<string, number>();
  private hadWorkers = true;

  constructor(private readonly parts: Parts) {
    this.keys = keysOf(parts.progress.writer.header.id);
    for (const slot of parts.progress.pending) this.want(slot);
  }

  async run(window: number): Promise<void> {
    const { progress } = this.parts;
    try {
      let reviewedAt = Date.now();
      do {
        await this.collect();
        if (!progress.mayStartMore) await this.wait(this.withdraw());
        else await this.fill(window);
        if (Date.now() - reviewedAt > REVIEW_MS) {
          await this.review();
          reviewedAt = Date.now();
        }
        if (this.sent.size + this.unsent.size > 0) await sleep(POLL_MS, undefined, { signal: progress.signal });
      } while (this.sent.size > 0 || (this.unsent.size > 0 && progress.mayStartMore));
    } finally {
      // Attempts that workers have begun go on, and are collected when the run is resumed.
      await briefly(this.withdraw());
    }
  }

  /** The id is the same after a restart, so that no job is added twice, and new for each retry of an errored attempt. */
  private want(slot: Slot): void {
    const { writer } = this.parts.progress;
    const jobId = digestOf(writer.header.id, slotName(slot), String(writer.recordedTry(slot))).slice(0, 40);
    this.wanted.set(`job-${jobId}`, slot);
    this.unsent.add(`job-${jobId}`);
  }

  private async fill(window: number): Promise<void> {
    const { progress } = this.parts;
    for (const jobId of this.unsent) {
      const slot = this.wanted.get(jobId);
      if (slot === undefined || this.sent.size >= window || !progress.hasRoom) return;
      progress.start(slot);
      this.unsent.delete(jobId);
      this.sent.add(jobId);
      await this.send(jobId, slot);
    }
  }

  private async send(jobId: string, slot: Slot): Promise<void> {
    const { redis, queue, spec, progress } = this.parts;
    const earlierSteps = await progress.writer.pausedSteps(slot, stepsSchema);
    const hasCostLimit = progress.budget.limits.costLimit !== undefined;
    let payload: string;
    try {
      payload = await encode(orderSchema, { spec, task: await this.taskFor(slot), hasCostLimit, earlierSteps });
    } catch (error) {
      return this.recordError(jobId, slot, `The sample could not be prepared: ${messageOf(error)}`);
    }
    // Done, but with no result left: it was collected into a record that is gone, and must be made again.
    await this.wait(redis.eval(FORGET_IF_COLLECTED, 2, this.keys.results, this.keys.done, jobId));
    const envelope = { runId: progress.writer.header.id, submission: this.id, payload };
    await this.wait(queue.add("attempt", envelope, { jobId, removeOnComplete: true, removeOnFail: true }));
  }

  private async taskFor({ sampleId, epoch }: Slot): Promise<AnonymisedTask> {
    const { tasks, progress } = this.parts;
    const task = await tasks.load(sampleId);
    if (task.faults.length === 0) return task;
    // A fault may quote the sample's own paths, so it is told here and not to the worker.
    if (epoch === 1) progress.reporter.warn(`${sampleId} does not build as packed.\n${task.faults.join("\n")}`);
    return { ...task, faults: ["Something that it needs is missing or unreadable."] };
  }

  private async collect(): Promise<void> {
    const { redis, address } = this.parts;
    const jobIds = await this.wait(redis.hkeys(this.keys.results));
    // After that list, so that no attempt is recorded before its charges.
    await this.collectCharges();
    for (const jobId of jobIds) {
      const slot = this.wanted.get(jobId);
      const payload = slot && (await this.wait(redis.hget(this.keys.results, jobId)));
      if (slot && payload)
        await this.record(jobId, slot, await decode(reportSchema, payload, `A result on ${address}`));
      // Only now that its record is on disk.
      await this.wait(redis.hdel(this.keys.results, jobId));
    }
  }

  private async collectCharges(): Promise<void> {
    const { redis, address, progress } = this.parts;
    const charges = await this.wait(redis.hgetall(this.keys.charges));
    const ids = Object.keys(charges);
    for (const text of Object.values(charges))
      progress.charge(parseUserJson(text, chargeSchema, `A charge on ${address}`));
    await progress.writer.storeBill();
    // At every turn, since the server may have lost its data.
    await this.wait(publishBudget(redis, progress.writer.header.id, progress.budget));
    if (ids.length > 0) await this.wait(redis.hdel(this.keys.charges, ...ids));
  }

  private async record(jobId: string, slot: Slot, report: Report): Promise<void> {
    const { progress } = this.parts;
    const { earlierTries, outcome } = report;
    await progress.noteEnvironment(report.environment);
    if (earlierTries === undefined) progress.charge({ id: jobId, usage: outcome.usage, costUsd: outcome.costUsd });
    for (const tried of [...(earlierTries ?? []), report]) {
      const log = await progress.beginTry(slot, this.parts.tasks);
      for (const message of tried.messages) log.append(message);
      await log.finish(tried).finally(log.close);
    }
    for (const jobs of [this.wanted, this.unsent, this.sent]) jobs.delete(jobId);
    // An error from before this start is retried, like every errored attempt of a resumed run.
    const isStale = outcome.stopReason === "errored" && report.submission !== this.id;
    if (!isStale && report.paused === undefined) return progress.count(slot, report);
    progress.end(slot);
    this.want(slot);
  }

  private recordError(jobId: string, slot: Slot, problem: string): Promise<void> {
    const outcome = erroredOutcome(problem);
    return this.record(jobId, slot, { submission: this.id, outcome, messages: [], earlierTries: [], environment: {} });
  }

  /** Takes back the jobs that no worker has begun. */
  private async withdraw(): Promise<void> {
    const { queue, progress } = this.parts;
    const takeBack = async (jobId: string) => {
      const wasWaiting = (await queue.getJobState(jobId)) === "waiting" && (await queue.remove(jobId)) === 1;
      if (!wasWaiting || (await this.hasResult(jobId))) return;
      this.sent.delete(jobId);
      const slot = this.wanted.get(jobId);
      if (slot !== undefined) progress.end(slot);
    };
    await Promise.all([...this.sent].map(takeBack));
  }

  /** Sends again what the server has lost, and tells the user if nobody is working. */
  private async review(): Promise<void> {
    const { queue, progress, address } = this.parts;
    const isLost = async (jobId: string) =>
      (await queue.getJobState(jobId)) === "unknown" && !(await this.hasResult(jobId));
    const jobIds = [...this.sent];
    const lost = await this.wait(Promise.all(jobIds.map(isLost)));
    for (const jobId of jobIds.filter((_, index) => lost[index])) await this.sendAgain(jobId);
    // Some hosted servers do not list their clients.
    const hasWorkers = (await this.wait(queue.getWorkersCount().catch(() => 1))) > 0;
    if (this.hadWorkers && !hasWorkers) progress.reporter.info(`Waiting for a worker: mizan worker --queue ${address}`);
    this.hadWorkers = hasWorkers;
  }

  private async sendAgain(jobId: string): Promise<void> {
    const slot = this.wanted.get(jobId);
    const timesLost = (this.timesLost.get(jobId) ?? 0) + 1;
    this.timesLost.set(jobId, timesLost);
    if (slot === undefined) return;
    if (timesLost <= TIMES_LOST_ALLOWED) return this.send(jobId, slot);
    await this.recordError(jobId, slot, "The queue lost this attempt again and again. Do workers die while making it?");
  }

  private async hasResult(jobId: string): Promise<boolean> {
    return (await this.parts.redis.hexists(this.keys.results, jobId)) === 1;
  }

  /** A command waits for ever while the server is down; the user who stops us must not. */
  private wait<T>(command: Promise<T>): Promise<T> {
    return unlessAborted(command, this.parts.progress.signal);
  }
}

const FORGET_IF_COLLECTED = `if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then redis.call("SREM", KEYS[2], ARGV[1]) end`;
