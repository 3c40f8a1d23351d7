import { randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { type Job, WaitingError, Worker } from "bullmq";
import { z } from "zod";
import { InputError, messageOf } from "../../../base/errors.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../../../base/reporter.ts";
import { unlessAborted } from "../../../base/waiting.ts";
import type { Message } from "../../../results/store/record.ts";
import type { SandboxChoice } from "../../../sandbox/sandbox.ts";
import type { Agent } from "../../agents/agent.ts";
import { Attempter, MachineDown, type TryLog } from "../../attempt/attempter.ts";
import { CostLimitReached } from "../../attempt/journal.ts";
import { erroredOutcome } from "../../attempt/run-try.ts";
import { loadProgram, openModel } from "../../attempt/setup.ts";
import { parseOptions } from "../../options.ts";
import type { Spec } from "../../settings.ts";
import { openSandboxFactory, type SandboxFactory } from "../../task/sandbox-factory.ts";
import { MODEL_CONCURRENCY } from "../local-pool.ts";
import { briefly, type Connection, connect } from "./connection.ts";
import { type Allowances, loadPermissions } from "./permissions.ts";
import {
  decode,
  type Envelope,
  encode,
  envelopeSchema,
  KEEP_SECONDS,
  keysOf,
  type Order,
  orderSchema,
  QUEUE_NAME,
  type Report,
  type ReportedTry,
  reportSchema,
} from "./protocol.ts";
import { hasMoney } from "./shared-budget.ts";

export interface WorkerOptions extends Allowances, WorkOptions {
  /** The URL of the Redis or Valkey server. */
  readonly queue: string;
  readonly sandbox?: SandboxChoice;
  /** How many attempts this worker makes at once. */
  readonly concurrency?: number;
}

/** A dead worker's attempts go to another after 20 to 30 seconds. BullMQ's default gives a job up on its second death. */
const LIVENESS = {
  lockDuration: 20_000,
  lockRenewTime: 4000,
  stalledInterval: 5000,
  maxStalledCount: 5,
  runRetryDelay: 1000,
};

const BUDGET_WAIT_MS = 2000;

const STORE_RESULT = `
if redis.call("SADD", KEYS[2], ARGV[1]) == 1 then redis.call("HSET", KEYS[1], ARGV[1], ARGV[2]) end
redis.call("EXPIRE", KEYS[1], ARGV[3])
redis.call("EXPIRE", KEYS[2], ARGV[3])`;

const STORE_CHARGE = `redis.call("HSET", KEYS[1], ARGV[1], ARGV[2]) redis.call("EXPIRE", KEYS[1], ARGV[3])`;

/**
 * Makes attempts from the queue until the signal is aborted, and then hands the unfinished ones back. It does the same,
 * and rejects, if its machine can no longer make attempts.
 */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { reporter = silentReporter } = options;
  const breakdown = new AbortController();
  const signal = AbortSignal.any([breakdown.signal, ...(options.signal ? [options.signal] : [])]);
  const { concurrency } = parseOptions(
    z.object({ concurrency: z.int().positive().default(MODEL_CONCURRENCY) }),
    options,
  );
  const permit = await loadPermissions(options);
  const sandboxes = await openSandboxFactory({
    sandbox: options.sandbox ?? "auto",
    needsLinker: true,
    reporter,
    signal,
  });
  try {
    const connection = await connect(options.queue, reporter);
    setMaxListeners(0, signal);
    const desk = new Desk({ ...connection, permit, sandboxes, reporter, signal, breakdown });
    const worker = new Worker(QUEUE_NAME, (job) => desk.take(job), {
      ...LIVENESS,
      connection: connection.redis,
      concurrency,
    });
    worker.on("error", (error) => reporter.debug(`Queue: ${error.message}`));
    worker.on("failed", (job, error) => reporter.warn(`${job?.id} failed: ${error.message}`));
    reporter.info(`Taking attempts from ${connection.address}, ${concurrency} at once.`);
    if (!signal.aborted) await once(signal, "abort");
    await worker.pause(true);
    await desk.idle();
    await briefly(worker.close(connection.redis.status !== "ready"));
    connection.redis.disconnect();
    breakdown.signal.throwIfAborted();
  } finally {
    await sandboxes.close();
  }
}

type Parts = Connection &
  Readonly<{
    permit: (spec: Spec) => Agent | undefined;
    sandboxes: SandboxFactory;
    reporter: Reporter;
    signal: AbortSignal;
    breakdown: AbortController;
  }>;

/** Turns jobs into stored results. */
class Desk {
  /** By job id. After an outage the server may hand us a job that we are still making. */
  private readonly underWay = new Map<string, Promise<void>>();
  /** The latest run's, which remembers the warnings that it has given. */
  private latest: Readonly<{ submission: string; attempter: Promise<Attempter> }> | undefined;

  constructor(private readonly parts: Parts) {}

  async take(job: Job): Promise<void> {
    const jobId = String(job.id);
    const work = this.underWay.get(jobId) ?? this.complete(jobId, envelopeSchema.parse(job.data));
    this.underWay.set(jobId, work);
    try {
      await work;
    } catch (error) {
      if (error instanceof MachineDown) this.parts.breakdown.abort(error);
      if (!this.parts.signal.aborted) throw error;
      await briefly(job.moveToWait(job.token));
      throw new WaitingError();
    } finally {
      this.underWay.delete(jobId);
    }
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
  }

  private async complete(jobId: string, { runId, submission, payload }: Envelope): Promise<void> {
    const { redis, reporter, signal } = this.parts;
    const keys = keysOf(runId);
    if (await unlessAborted(redis.sismember(keys.done, jobId), signal)) return;
    const report = { submission, ...(await this.attempt({ runId, submission, payload })) };
    const stored = redis.eval(
      STORE_RESULT,
      2,
      keys.results,
      keys.done,
      jobId,
      await encode(reportSchema, report),
      KEEP_SECONDS,
    );
    // A finished attempt is worth a short wait, even when we are told to stop.
    await unlessAborted(stored, signal).catch((error: unknown) =>
      signal.aborted ? briefly(stored) : Promise.reject(error),
    );
    const { stopReason, problem } = report.outcome;
    if (report.paused !== undefined) reporter.info(`${jobId}: paused at the cost limit`);
    else if (stopReason === "errored") reporter.warn(`${jobId} errored: ${problem}`);
    else reporter.info(`${jobId}: ${stopReason}`);
  }

  private async attempt({ runId, submission, payload }: Envelope): Promise<Omit<Report, "submission">> {
    const { signal } = this.parts;
    const tries: ReportedTry[] = [];
    try {
      const order = await decode(orderSchema, payload, "The job");
      const { spec, task } = order;
      const attempter = await this.attempterFor(submission, spec);
      const beginTry = async () => this.logTo(tries, runId, order);
      const result = await attempter.attempt({ signal, loadTask: async () => task, beginTry });
      return {
        ...result,
        messages: tries.pop()?.messages ?? [],
        earlierTries: tries,
        environment: attempter.environment,
      };
    } catch (error) {
      if (!(error instanceof InputError) || signal.aborted) throw error;
      const outcome = erroredOutcome(`The worker on ${hostname()} refused the run. ${messageOf(error)}`);
      return { outcome, blocker: "input", messages: [], earlierTries: [], environment: {} };
    }
  }

  private async attempterFor(submission: string, spec: Spec): Promise<Attempter> {
    const scaffold = this.parts.permit(spec);
    if (this.latest?.submission !== submission) this.latest = { submission, attempter: this.open(spec, scaffold) };
    return this.latest.attempter;
  }

  private async open(spec: Spec, scaffold: Agent | undefined): Promise<Attempter> {
    const { sandboxes, reporter, signal } = this.parts;
    const model = await openModel(spec, reporter);
    const refuse = (cause: unknown) => Promise.reject(new InputError(messageOf(cause), { cause }));
    const agent = scaffold ?? (await loadProgram(spec, model, { reporter, signal }).catch(refuse));
    return new Attempter({ spec, agent, model, sandboxes, reporter });
  }

  /** With a limit, nothing is sent without the server's word. A job from a start without one does not wait for the server. */
  private async checkMoney(runId: string, hasCostLimit: boolean): Promise<void> {
    const { redis, signal } = this.parts;
    if (!hasCostLimit && redis.status !== "ready") return;
    const answer = hasCostLimit
      ? await unlessAborted(hasMoney(redis, runId), signal)
      : await unlessAborted(hasMoney(redis, runId), AbortSignal.timeout(BUDGET_WAIT_MS)).catch(() => undefined);
    if (!(answer ?? !hasCostLimit)) throw new CostLimitReached();
  }

  /** Commands wait in order while the server is down, so the attempt goes on, and its charges precede its result. */
  private logTo(tries: ReportedTry[], runId: string, { earlierSteps, hasCostLimit = false }: Order): TryLog {
    const { redis, reporter } = this.parts;
    const messages: Message[] = [];
    return {
      append: (message) => messages.push(message),
      charge(charge) {
        const id = randomUUID();
        redis
          .eval(STORE_CHARGE, 1, keysOf(runId).charges, id, JSON.stringify({ ...charge, id }), KEEP_SECONDS)
          .catch((error: unknown) => reporter.warn(`A reply's usage could not be stored: ${messageOf(error)}`));
      },
      earlierSteps,
      stored: () => this.checkMoney(runId, hasCostLimit),
      finish: async (result) => void tries.push({ ...result, messages }),
      close: async () => {},
    };
  }
}
