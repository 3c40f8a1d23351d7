// The parts of Inspect's log that we read. Inspect leaves out or nulls whatever is empty.
import { z } from "zod";
import { evidenceSchema } from "../../dataset/triggers/evidence.ts";

export const SCORER = "rustmizan_scorer";
/** The version of what we add to a log, under the key `rustmizan`. */
export const EXTRAS_VERSION = 1;

const count = z.number().nonnegative().nullish();
const text = z.string().nullish();

export const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  input_tokens_cache_read: count,
  input_tokens_cache_write: count,
  reasoning_tokens: count,
  total_cost: count,
});

const contentSchema = z.object({
  type: z.string(),
  text,
  reasoning: text,
  summary: text,
  redacted: z.boolean().nullish(),
});

const replyExtrasSchema = z.object({
  finish_reason: text,
  cut: z.boolean().nullish(),
  usage: usageSchema.nullish(),
  thread: text,
});

export const messageSchema = z.object({
  id: text,
  model: text,
  metadata: z.object({ rustmizan: replyExtrasSchema.optional() }).nullish(),
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.union([z.string(), z.array(contentSchema)]),
  tool_calls: z.array(z.object({ id: z.string(), function: z.string(), arguments: z.unknown() })).nullish(),
  tool_call_id: z.union([z.string(), z.array(z.string())]).nullish(),
  function: text,
  error: z.object({ message: z.string() }).nullish(),
});

const outputSchema = z.object({ choices: z.array(z.object({ message: messageSchema, stop_reason: text })).nullish() });
const rangesSchema = z.array(z.tuple([z.int().nonnegative(), z.int().nonnegative()]));

export const modelEventSchema = z.object({
  event: z.literal("model"),
  input: z.array(messageSchema).nullish(),
  input_refs: rangesSchema.nullish(),
  output: outputSchema.nullish(),
});

export const labelsSchema = z.object({
  sample_id: z.string().min(1),
  vuln_id: z.string(),
  crate_name: z.string(),
  granularity: z.string(),
  year: z.int(),
  is_vulnerable: z.boolean(),
  cwe_type: z.array(z.string()),
  vulnerable_functions: z.record(z.string(), z.array(z.string())),
  vulnerable_lines: z.record(z.string(), z.array(z.int())),
  advisory_ids: z.array(z.string()).nullish(),
  label_origin: z.enum(["draft", "model-labelled"]).nullish(),
  cwe_unknown: z.boolean().nullish(),
  published: z.iso.date().nullish(),
  also_public_as: text,
  evidence: evidenceSchema.extend({ checker: evidenceSchema.shape.checker.default(null) }).nullish(),
});

const scoreSchema = z.object({
  answer: text,
  explanation: text,
  metadata: z.object({ artifacts: z.object({ "results.json": text }).nullish() }).nullish(),
});

const attemptExtrasSchema = z.object({
  stop_reason: z.string(),
  problem: text,
  usage_unknown: z.boolean().nullish(),
  cut_replies: z.int().nonnegative().nullish(),
  denied_requests: z.int().nonnegative().nullish(),
  try_number: z.int().positive().nullish(),
  message_count: z.int().nonnegative().nullish(),
});

export const sampleSchema = z.object({
  id: z.union([z.string(), z.number()]),
  epoch: z.int().positive(),
  input: z.union([z.string(), z.array(messageSchema)]),
  metadata: z.unknown().optional(),
  messages: z.array(messageSchema).nullish(),
  message_refs: rangesSchema.nullish(),
  output: outputSchema.nullish(),
  events: z.array(z.looseObject({ event: z.string() })).nullish(),
  events_data: z.object({ messages: z.array(messageSchema).nullish() }).nullish(),
  attachments: z.record(z.string(), z.string()).nullish(),
  scores: z.looseObject({ [SCORER]: scoreSchema.optional() }).nullish(),
  store: z.object({ rustmizan: attemptExtrasSchema.optional() }).nullish(),
  model_usage: z.record(z.string(), usageSchema).nullish(),
  limit: z.object({ type: z.string() }).nullish(),
  error: z.object({ message: z.string() }).nullish(),
  invalidation: z.object({ reason: text }).nullish(),
  started_at: text,
  total_time: count,
});

const mutationsSchema = z.object({
  mutations_applied: z.array(z.string()).nullish(),
  seed: z.int().nullish(),
  placement: z.enum(["blind", "targeted"]).nullish(),
});

const billSchema = z.object({
  usage: usageSchema,
  usage_unknown: z.boolean(),
  broken_replies: z.int().nonnegative().max(10_000_000).nullish(),
});

export const headerSchema = z.object({
  eval: z.object({
    created: z.string(),
    task: z.string(),
    model: z.string(),
    dataset: z.object({ sample_ids: z.array(z.union([z.string(), z.number()])).nullish() }),
    config: z.looseObject({
      epochs: z.int().positive().nullish(),
      message_limit: count,
      time_limit: count,
      token_limit: count,
    }),
    packages: z.record(z.string(), z.string()).nullish(),
    metadata: z
      .object({
        benchmark_name: text,
        dataset_version: text,
        rust_version: text,
        tag: text,
        mutations_metadata: mutationsSchema.nullish(),
        rustmizan: z.object({ version: z.int(), run: z.unknown(), bill: billSchema.optional() }).optional(),
      })
      .nullish(),
  }),
  plan: z
    .object({
      steps: z.array(z.object({ solver: z.string() })).nullish(),
      config: z.object({ temperature: count, max_tokens: count, reasoning_effort: text }).nullish(),
    })
    .nullish(),
});

export type LogHeader = z.infer<typeof headerSchema>;
export type LogSample = z.infer<typeof sampleSchema>;
export type LogMessage = z.infer<typeof messageSchema>;
export type LogUsage = z.infer<typeof usageSchema>;
