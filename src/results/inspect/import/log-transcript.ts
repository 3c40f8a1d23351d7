import type { Message } from "../../store/record.ts";
import { type LogMessage, type LogSample, modelEventSchema } from "../log-schema.ts";
import { usageFrom } from "../log-usage.ts";
import { fromPool } from "./log-samples.ts";

const ATTACHMENT = /^(?:attachment|tc):\/\/(.*)$/s;

export function transcriptOf(sample: LogSample): Message[] {
  const stopReasons = stopReasonsOf(sample);
  return withAttachments(conversationOf(sample), sample).map((message) => {
    const thread = message.metadata?.rustmizan?.thread;
    return { ...messageFrom(message, stopReasons.get(message.id ?? "")), ...(thread && { thread }) };
  });
}

/** Why each reply ended, by its id. Inspect keeps that in the event of the model's call. */
function stopReasonsOf({ events }: LogSample): Map<string, string> {
  const choices = (events ?? []).flatMap((event) => modelEventSchema.safeParse(event).data?.output?.choices ?? []);
  return new Map(choices.flatMap(({ message: { id }, stop_reason }) => (id && stop_reason ? [[id, stop_reason]] : [])));
}

export function promptOf(sample: LogSample): string {
  const input = withAttachments(sample.input, sample);
  return typeof input === "string" ? input : input.map(textOf).join("\n\n");
}

/** A sample that crashed may have no final conversation; its last model call still holds one. */
function conversationOf(sample: LogSample): readonly LogMessage[] {
  if (sample.messages?.some(({ role }) => role === "assistant")) return sample.messages;
  const { data: call } = modelEventSchema.safeParse(sample.events?.findLast(({ event }) => event === "model"));
  if (call === undefined) return sample.messages ?? [];
  const input = call.input_refs ? fromPool(sample.events_data?.messages ?? [], call.input_refs) : (call.input ?? []);
  return [...input, ...(call.output?.choices ?? []).slice(0, 1).map(({ message }) => message)];
}

/** Inspect moves long strings out of a sample, and leaves references in their place. */
function withAttachments<T>(value: T, { attachments }: LogSample): T {
  if (!attachments) return value;
  return JSON.parse(JSON.stringify(value), (_, part: unknown) => {
    const key = typeof part === "string" ? ATTACHMENT.exec(part)?.[1] : undefined;
    return key !== undefined && Object.hasOwn(attachments, key) ? attachments[key] : part;
  }) as T;
}

function messageFrom(message: LogMessage, stopReason: string | undefined): Message {
  const { role, error } = message;
  const text = textOf(message);
  if (role === "system" || role === "user") return { role, text };
  if (role === "tool") {
    const result = { role, callId: String(message.tool_call_id ?? ""), name: message.function ?? "" };
    return error ? { ...result, text: text || error.message, isError: true } : { ...result, text };
  }
  const reasoning = reasoningOf(message);
  const calls = (message.tool_calls ?? []).map(({ id, function: name, arguments: input }) => {
    // Older releases of Inspect call the bash tool's argument `cmd`.
    const isOldBash = name === "bash" && typeof input === "object" && input !== null && "cmd" in input;
    return { id, name, input: isOldBash ? { command: input.cmd } : input };
  });
  const { finish_reason, cut, usage } = message.metadata?.rustmizan ?? {
    finish_reason: stopReason,
    cut: stopReason === "max_tokens",
  };
  return {
    role,
    text,
    ...(reasoning && { reasoning }),
    calls,
    ...(usage && { usage: usageFrom(usage) }),
    ...(finish_reason && { finishReason: finish_reason }),
    ...(message.model && { servedModel: message.model }),
    ...(cut && { cut }),
  };
}

function textOf({ content }: LogMessage): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "reasoning" ? [] : [text ?? `[${type}]`])).join("\n");
}

function reasoningOf({ content }: LogMessage): string {
  if (typeof content === "string") return "";
  // Redacted reasoning is ciphertext; only its summary can be read.
  const parts = content.map(({ reasoning, summary, redacted }) => (redacted ? summary : reasoning || summary));
  return parts.filter(Boolean).join("\n");
}
