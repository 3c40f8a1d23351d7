import { InputError } from "../../../base/errors.ts";
import type { Attempt, Message, StopReason } from "../../store/record.ts";
import { outcomeSchema } from "../../store/schema.ts";
import { addUsage, NO_USAGE } from "../../store/usage.ts";
import { type LogSample, SCORER } from "../log-schema.ts";
import { usageFrom } from "../log-usage.ts";

const LIMITS: ReadonlyMap<string, StopReason> = new Map([
  ["message", "message-limit"],
  ["turn", "message-limit"],
  ["time", "time-limit"],
  ["working", "time-limit"],
  ["token", "token-limit"],
  ["cost", "token-limit"],
  ["context", "context-overflow"],
]);

type Known = Readonly<{ sampleId: string; messages: readonly Message[]; createdAt: string; place: string }>;

/** Takes the raw answer and nothing else from the log's score, so that it is scored afresh. */
export function attemptOf(sample: LogSample, { sampleId, messages, createdAt, place }: Known): Attempt {
  const fault = faultOf(sample);
  const extras = sample.store?.rustmizan;
  const problem = fault ?? extras?.problem;
  const cutReplies = extras?.cut_replies ?? messages.filter((message) => "cut" in message).length;
  const usages = Object.values(sample.model_usage ?? {});
  const costs = usages.flatMap(({ total_cost }) => total_cost ?? []);
  const startedAt = Date.parse(sample.started_at ?? "");
  return {
    sampleId,
    epoch: sample.epoch,
    stopReason: fault === undefined ? stopReasonOf(sample, messages) : "errored",
    answer: fault === undefined ? answerOf(sample, place) : null,
    ...(problem && { problem }),
    usage: usages.map(usageFrom).reduce(addUsage, NO_USAGE),
    ...(costs.length > 0 && { costUsd: costs.reduce((sum, cost) => sum + cost) }),
    ...(extras?.usage_unknown && { usageUnknown: true }),
    ...(cutReplies > 0 && { cutReplies }),
    ...(extras?.denied_requests && { deniedRequests: extras.denied_requests }),
    ...(extras?.try_number && { tryNumber: extras.try_number }),
    messageCount: extras?.message_count ?? messages.length,
    startedAt: Number.isNaN(startedAt) ? createdAt : new Date(startedAt).toISOString(),
    durationMs: Math.round((sample.total_time ?? 0) * 1000),
  };
}

/** Why the attempt cannot be held against the model. */
function faultOf({ error, invalidation, limit, scores }: LogSample): string | undefined {
  if (error) return error.message;
  if (invalidation) return `It was invalidated in Inspect: ${invalidation.reason ?? "no reason was given"}.`;
  if (limit?.type === "operator") return "An operator stopped it.";
  return Object.keys(scores ?? {}).length === 0 ? "It was not scored, so the log holds no answer." : undefined;
}

function answerOf({ scores }: LogSample, place: string): string | null {
  const score = scores?.[SCORER];
  const answer = score?.metadata?.artifacts?.["results.json"];
  if (typeof answer === "string") return answer;
  if (score?.answer === "no_file") return null;
  throw new InputError(`${place} has no raw results.json under scores.${SCORER}, so it cannot be scored afresh.`);
}

function stopReasonOf(sample: LogSample, messages: readonly Message[]): StopReason {
  const { data: recorded } = outcomeSchema.shape.stopReason.safeParse(sample.store?.rustmizan?.stop_reason);
  const limit = recorded ?? LIMITS.get(sample.limit?.type ?? "");
  if (limit !== undefined) return limit;
  const choice = sample.output?.choices?.[0];
  if (choice?.stop_reason === "model_length") return "context-overflow";
  if (choice?.stop_reason === "content_filter") return "refusal";
  // Inspect's agent takes the call to `submit` out of the conversation, but not out of the events.
  const submitted =
    sample.events?.some((event) => event.event === "tool" && event.function === "submit") ||
    messages.some((message) => message.role === "tool" && message.name === "submit");
  return submitted || choice?.stop_reason === "tool_calls" ? "submitted" : "no-tool-call";
}
