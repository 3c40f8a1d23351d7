import { once, setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { type Job, WaitingError, Worker } from "bullmq";
import { z } from "zod";
import { unlessAborted } from "../../base/abort.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import { type Reporter, silentReporter, type WorkOptions } from "../../base/reporter.ts";
import type { Agent } from "../../evaluation/agent.ts";
import type { Model } from "../../evaluation/models/model.ts";
import { erroredOutcome, runAttempt } from "../../evaluation/run-attempt.ts";
import type { Spec } from "../../evaluation/settings.ts";
import { environmentOf, openModel } from "../../evaluation/setup.ts";
import type { Message } from "../../records/record.ts";
import type { SandboxChoice } from "../../sandbox/sandbox.ts";
import { openWorkbench, type Workbench } from "../../task/workbench.ts";
import { MODEL_CONCURRENCY } from "../local-pool.ts";
import { parseOptions } from "../options.ts";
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
  reportSchema,
} from "./protocol.ts";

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

const STORE_RESULT = `
if redis.call("SADD", KEYS[2], ARGV[1]) == 1 then redis.call("HSET", KEYS[1], ARGV[1], ARGV[2]) end
redis.call("EXPIRE", KEYS[1], ARGV[3])
redis.call("EXPIRE", KEYS[2], ARGV[3])`;

/** Makes attempts from the queue until the signal is aborted, and then hands the unfinished ones back. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { reporter = silentReporter, signal = new AbortController().signal } = options;
  const { concurrency } = parseOptions(
    z.object({ concurrency: z.int().positive().default(MODEL_CONCURRENCY) }),
    options,
  );
  const permit = await loadPermissions(options);
  const workbench = await openWorkbench({ sandbox: options.sandbox ?? "auto", reporter, signal });
  try {
    const connection = await connect(options.queue, reporter);
    setMaxListeners(0, signal);
    const desk = new Desk({ ...connection, permit, workbench, reporter, signal });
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
  } finally {
    await workbench.close();
  }
}

type Parts = Connection &
  Readonly<{ permit: (spec: Spec) => Agent; workbench: Workbench; reporter: Reporter; signal: AbortSignal }>;

/** Turns jobs into stored results. */
class Desk {
  /** By job id. After an outage the server may hand us a job that we are still making. */
  private readonly underWay = new Map<string, Promise<void>>();
  /** The latest run's model, which remembers the warnings that it has given. */
  private latest: Readonly<{ submission: string; model: Model | undefined }> | undefined;

  constructor(private readonly parts: Parts) {}

  async take(job: Job): Promise<void> {
    const jobId = String(job.id);
    const work = this.underWay.get(jobId) ?? this.complete(jobId, envelopeSchema.parse(job.data));
    this.underWay.set(jobId, work);
    try {
      await work;
    } catch (error) {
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
    const report = { submission, ...(await this.attempt(submission, payload)) };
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
    if (stopReason === "errored") reporter.warn(`${jobId} errored: ${problem}`);
    else reporter.info(`${jobId}: ${stopReason}`);
  }

  private async attempt(submission: string, payload: string): Promise<Omit<Report, "submission">> {
    const { workbench, signal } = this.parts;
    const messages: Message[] = [];
    try {
      const { spec, task, agent, model } = await this.accept(submission, payload);
      const result = await runAttempt({
        agent,
        model,
        prompt: spec.prompt,
        settings: spec.settings,
        signal,
        openSandbox: () => workbench.open(task, { signal, checksFirst: model === undefined }),
        log: (message) => messages.push(message),
      });
      return { ...result, messages, environment: environmentOf(workbench.environment, model) };
    } catch (error) {
      if (!(error instanceof InputError) || signal.aborted) throw error;
      const outcome = erroredOutcome(`The worker on ${hostname()} refused the run. ${messageOf(error)}`);
      return { outcome, blocker: "input", messages, environment: {} };
    }
  }

  private async accept(
    submission: string,
    payload: string,
  ): Promise<Order & { agent: Agent; model: Model | undefined }> {
    const order = await decode(orderSchema, payload, "The job");
    const agent = this.parts.permit(order.spec);
    const latest =
      this.latest?.submission === submission
        ? this.latest
        : { submission, model: await openModel(order.spec, this.parts.reporter) };
    this.latest = latest;
    return { ...order, agent, model: latest.model };
  }
}
