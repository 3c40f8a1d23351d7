import type { Message, StopReason, ToolCall, Usage } from "../../store/record.ts";
import { totalTokens } from "../../store/usage.ts";

type Reply = Extract<Message, { role: "assistant" }>;
type ToolResult = Extract<Message, { role: "tool" }>;
/** What every event carries. */
export type Moment = Readonly<{ timestamp: string; working_start: number }>;

/** Inspect's words for the endings that a provider reports. */
const STOP_REASONS: Partial<Record<StopReason, string>> = {
  refusal: "content_filter",
  recitation: "content_filter",
  "context-overflow": "model_length",
};

export function logMessage(message: Message, index: number): object {
  const { thread } = message;
  const metadata = thread === undefined ? undefined : { rustmizan: { thread } };
  const common = { id: `message-${index}`, role: message.role, content: message.text, metadata };
  if (message.role === "tool") {
    return { ...common, tool_call_id: message.callId, function: message.name, error: errorOf(message) };
  }
  if (message.role !== "assistant") return common;
  const { reasoning, text, calls, finishReason, servedModel, cut } = message;
  const content = [
    ...(reasoning ? [{ type: "reasoning", reasoning, redacted: false }] : []),
    ...(text ? [{ type: "text", text }] : []),
  ];
  return {
    ...common,
    content,
    tool_calls: calls.length > 0 ? calls.map(logCall) : undefined,
    model: servedModel,
    metadata: { rustmizan: { finish_reason: finishReason, cut, usage: replyUsage(message), thread } },
  };
}

export function logUsage(usage: Usage, costUsd?: number): object {
  return {
    // Inspect counts cached input apart.
    input_tokens: Math.max(0, usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens),
    output_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    input_tokens_cache_read: usage.cacheReadTokens,
    input_tokens_cache_write: usage.cacheWriteTokens,
    reasoning_tokens: usage.reasoningTokens,
    total_cost: costUsd,
  };
}

/** The model's last reply, or an empty output if it gave none. */
export function lastOutput(messages: readonly Message[], model: string, ending: StopReason): object {
  const index = messages.findLastIndex(({ role, thread }) => role === "assistant" && thread === undefined);
  const reply = messages[index];
  return reply?.role === "assistant"
    ? logOutput(reply, index, model, STOP_REASONS[ending])
    : { model, choices: [], completion: "" };
}

/** A model event for each reply and a tool event for each result: the viewer draws its transcript from these. */
export function conversationEvents(messages: readonly Message[], model: string, moment: Moment): object[] {
  const calls = new Map<string, ToolCall>();
  return messages.flatMap((message, index): object[] => {
    if (message.role === "tool") return [toolEvent(message, index, calls.get(message.callId), moment)];
    if (message.role !== "assistant") return [];
    for (const call of message.calls) calls.set(call.id, call);
    // The input is a range of the sample's message pool. Written out, it would grow with the square of the turns.
    const request = {
      input: [],
      input_refs: threadBefore(messages, index),
      tools: [],
      tool_choice: "auto",
      config: {},
    };
    return [{ ...moment, event: "model", model, ...request, output: logOutput(message, index, model) }];
  });
}

/** The ranges of the earlier messages that are in the same thread as the one at `end`. */
function threadBefore(messages: readonly Message[], end: number): [number, number][] {
  const ranges: [number, number][] = [];
  for (let index = 0; index < end; index++) {
    if (messages[index]?.thread !== messages[end]?.thread) continue;
    const last = ranges.at(-1);
    if (last?.[1] === index) last[1]++;
    else ranges.push([index, index + 1]);
  }
  return ranges;
}

function toolEvent(result: ToolResult, index: number, call: ToolCall | undefined, moment: Moment): object {
  return {
    ...moment,
    event: "tool",
    type: "function",
    id: result.callId,
    function: result.name,
    arguments: call === undefined ? {} : logCall(call).arguments,
    result: result.text,
    error: errorOf(result),
    events: [],
    message_id: `message-${index}`,
  };
}

function logOutput(reply: Reply, index: number, model: string, stopReason?: string): object {
  const ordinary = reply.calls.length > 0 ? "tool_calls" : "stop";
  const choice = {
    message: logMessage(reply, index),
    stop_reason: stopReason ?? (reply.cut ? "max_tokens" : ordinary),
  };
  return { model, choices: [choice], completion: reply.text, usage: replyUsage(reply) };
}

/** Zeros stand for a usage that the server did not report. */
function replyUsage({ usage }: Reply): object | undefined {
  return usage && totalTokens(usage) > 0 ? logUsage(usage) : undefined;
}

function logCall({ id, name, input }: ToolCall) {
  const call = { id, function: name, type: "function" };
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  if (isObject) return { ...call, arguments: input };
  return { ...call, arguments: { malformed: input }, parse_error: "The arguments are not a JSON object." };
}

function errorOf({ isError, text }: ToolResult): object | undefined {
  return isError ? { type: "unknown", message: text } : undefined;
}
