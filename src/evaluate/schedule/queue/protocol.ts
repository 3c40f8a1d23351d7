import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { z } from "zod";
import { InputError, messageOf } from "../../../base/errors.ts";
import { parseUserJson } from "../../../base/user-files.ts";
import { cleanRelativePath } from "../../../dataset/relative-path.ts";
import { messageSchema, outcomeSchema } from "../../../results/store/schema.ts";
import { stepsSchema } from "../../attempt/journal.ts";
import { specSchema } from "../../settings.ts";
import type { AnonymisedTask } from "../../task/anonymise/anonymised-task.ts";

const PROTOCOL_VERSION = 2;
const MAX_PAYLOAD_BYTES = 400 * 2 ** 20;

export const QUEUE_NAME = "mizan";

/** How long a server keeps results that nobody collects. */
export const KEEP_SECONDS = 30 * 24 * 3600;

/**
 * Results are kept beside the queue, not in it: BullMQ refuses the result of a worker whose lock ran out while the server
 * was down, and that attempt has been paid for. `results` holds those not yet collected. `done` outlives them, so that a
 * job that is handed out again is not run again. `charges` has each reply's usage at once, so that a worker's death
 * loses none. `budget` leads to the cost limit, if there is one.
 */
export function keysOf(runId: string): Readonly<Record<"results" | "done" | "charges" | "budget", string>> {
  const key = (name: string): string => `mizan:${runId}:${name}`;
  return { results: key("results"), done: key("done"), charges: key("charges"), budget: key("budget") };
}

/** A job's data. Only `payload` changes between versions, so that any worker can say that it is too old. */
export const envelopeSchema = z.object({ runId: z.string(), submission: z.string(), payload: z.string() });
export type Envelope = z.infer<typeof envelopeSchema>;

const bytes = z.codec(z.string(), z.instanceof(Uint8Array), {
  decode: (text) => Buffer.from(text, "base64"),
  encode: (content) => Buffer.from(content).toString("base64"),
});

const filesSchema = z.array(
  z.object({
    path: z.string().refine((path) => cleanRelativePath(path) !== undefined),
    content: bytes,
    executable: z.boolean().optional(),
  }),
);

const taskSchema: z.ZodType<AnonymisedTask> = z.object({
  files: filesSchema,
  dependencyFiles: filesSchema,
  packageNames: z.array(z.string().regex(/^[\w-]+$/)),
  needsDownloads: z.boolean(),
  faults: z.array(z.string()),
});

/** What a worker is sent: the crate as the agent sees it, with no label, sample id or key. */
export const orderSchema = z.object({
  spec: specSchema,
  task: taskSchema,
  hasCostLimit: z.boolean().optional(),
  earlierSteps: stepsSchema.optional(),
});

const trySchema = z.object({
  outcome: outcomeSchema,
  blocker: z.enum(["input", "work"]).optional(),
  paused: stepsSchema.optional(),
  isUnbuildable: z.boolean().optional(),
  messages: z.array(messageSchema),
});

export const reportSchema = trySchema.extend({
  /** Which start of the submitter asked for this. */
  submission: z.string(),
  /** Tries that the worker's machine spoiled. A result that version 1 left on the server has none, and no charges. */
  earlierTries: z.array(trySchema).optional(),
  environment: z.record(z.string(), z.string()),
});

export type ReportedTry = z.infer<typeof trySchema>;
export type Order = z.infer<typeof orderSchema>;
export type Report = z.infer<typeof reportSchema>;

export async function encode<T>(schema: z.ZodType<T>, value: T): Promise<string> {
  const packed = await promisify(gzip)(JSON.stringify(z.encode(schema, value)));
  return `${PROTOCOL_VERSION}:${packed.toString("base64")}`;
}

/** `what` names the payload in messages. */
export async function decode<T>(schema: z.ZodType<T>, payload: string, what: string): Promise<T> {
  const [, version] = /^(\d+):/.exec(payload) ?? [];
  if (Number(version) > PROTOCOL_VERSION) {
    throw new InputError(`${what} has version ${version}, and this mizan reads ${PROTOCOL_VERSION}. Upgrade mizan.`);
  }
  const packed = Buffer.from(payload.slice(payload.indexOf(":") + 1), "base64");
  const text = await promisify(gunzip)(packed, { maxOutputLength: MAX_PAYLOAD_BYTES }).catch((cause: unknown) => {
    throw new InputError(`${what} is damaged: ${messageOf(cause)}.`, { cause });
  });
  return parseUserJson(text.toString(), schema, what);
}
