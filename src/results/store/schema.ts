import { z } from "zod";
import type { PackInfo, Sample } from "../../dataset/sample.ts";
import { evidenceSchema } from "../../dataset/triggers/evidence.ts";
import type { Attempt, Message, RunInfo, Usage } from "./record.ts";

export const FORMATS = { run: "mizan-run", recall: "mizan-recall" } as const;
export const RUN_VERSION = 2;
export const MAX_EPOCHS = 1000;

const count = z.int().nonnegative();

const usageSchema: z.ZodType<Usage> = z.object({
  inputTokens: count,
  outputTokens: count,
  cacheReadTokens: count,
  cacheWriteTokens: count,
  reasoningTokens: count,
});

const thread = z.string().optional();

export const messageSchema: z.ZodType<Message> = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), text: z.string(), thread }),
  z.object({
    role: z.literal("assistant"),
    text: z.string(),
    reasoning: z.string().optional(),
    calls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown().default(null) })),
    usage: usageSchema.optional(),
    finishReason: z.string().optional(),
    servedModel: z.string().optional(),
    cut: z.literal(true).optional(),
    thread,
  }),
  z.object({
    role: z.literal("tool"),
    callId: z.string(),
    name: z.string(),
    text: z.string(),
    isError: z.boolean().optional(),
    thread,
  }),
]);

/** One line of the bill: what one request used, as far as the server said. */
export const chargeSchema = z.object({
  /** A worker's charge can be delivered twice. */
  id: z.string().optional(),
  usage: usageSchema,
  costUsd: z.number().nonnegative().optional(),
  /** Why `usage` is too low: a reply that counts came without it, or one that does not count broke off. */
  gap: z.enum(["unreported", "broken"]).optional(),
  finishReason: z.string().optional(),
  servedModel: z.string().optional(),
});

export type Charge = z.infer<typeof chargeSchema>;

/** How an attempt went, without saying whose it is. */
export const outcomeSchema = z.object({
  stopReason: z.enum([
    "submitted",
    "message-limit",
    "time-limit",
    "token-limit",
    "context-overflow",
    "refusal",
    "recitation",
    "no-tool-call",
    "errored",
  ]),
  answer: z.string().nullable(),
  proof: z.string().optional(),
  proofProblem: z.string().optional(),
  problem: z.string().optional(),
  usage: usageSchema,
  usageUnknown: z.literal(true).optional(),
  costUsd: z.number().nonnegative().optional(),
  cutReplies: count.optional(),
  deniedRequests: count.optional(),
  messageCount: count,
  startedAt: z.string(),
  durationMs: z.number().nonnegative(),
});

/** `tryNumber` says which of the slot's transcripts belongs to the record. */
export type StoredAttempt = Attempt & Readonly<{ tryNumber: number }>;

export const storedAttemptSchema: z.ZodType<StoredAttempt> = outcomeSchema.extend({
  sampleId: z.string(),
  epoch: z.int().positive(),
  tryNumber: z.int().positive(),
  originalNames: z.array(z.tuple([z.string().min(1), z.string()])).optional(),
});

const sampleSchema: z.ZodType<Sample> = z.looseObject({
  id: z.string(),
  vulnId: z.string(),
  crateName: z.string(),
  level: z.string(),
  year: z.int(),
  labels: z.object({
    isVulnerable: z.boolean(),
    cweTypes: z.array(z.string()),
    functions: z.record(z.string(), z.array(z.string())),
    lines: z.record(z.string(), z.array(z.int())),
  }),
  advisoryIds: z.array(z.string()),
  labelOrigin: z.enum(["draft", "model-labelled"]).optional(),
  cweUnknown: z.boolean().optional(),
  published: z.iso.date().optional(),
  alsoPublicAs: z.string().optional(),
  evidence: evidenceSchema.optional(),
});

const packInfoSchema: z.ZodType<PackInfo> = z.looseObject({
  benchmarkName: z.string(),
  datasetVersion: z.string(),
  rustVersion: z.string(),
  tag: z.string(),
  variant: z.string(),
  mutations: z.array(z.string()),
  seed: z.number().optional(),
  placement: z.enum(["blind", "targeted"]).optional(),
  wholeSize: z.int().optional(),
  digest: z.string(),
});

export const infoSchema: z.ZodType<RunInfo> = z.object({
  subject: z.object({
    kind: z.enum(["model", "baseline", "agent"]),
    name: z.string(),
    program: z.string().optional(),
    tools: z.literal("other").optional(),
  }),
  agent: z.string(),
  dataset: packInfoSchema,
  epochs: z.int().positive().max(MAX_EPOCHS),
  prompt: z.string(),
  settings: z.record(z.string(), z.unknown()),
  environment: z.record(z.string(), z.string()),
  createdAt: z.string(),
  cutoff: z.iso.date().optional(),
  absentSamples: z.array(z.string()).optional(),
  unbuildableSamples: z.array(z.string()).optional(),
});

/** Read before the rest, so that a newer format is refused as such and not as a broken file. */
export const versionSchema = z.object({ format: z.enum(FORMATS), version: z.int().positive() });

export const headerSchema = versionSchema.extend({
  /** Tells this run from another one with the same settings. */
  id: z.string().regex(/^[\w-]+$/),
  info: infoSchema,
  samples: z
    .array(sampleSchema)
    .refine((samples) => new Set(samples.map(({ id }) => id)).size === samples.length, "two samples have one id"),
});

export type RunHeader = z.infer<typeof headerSchema>;
