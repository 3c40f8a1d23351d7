import type { JSONObject, JSONValue } from "@ai-sdk/provider";
import { asCount, asObject, asObjects, assignPresent, asText, parseJson } from "./json.ts";
import { type Assembler, finishReasons, type Protocol, withFields } from "./protocol.ts";

const FINISH_REASONS = finishReasons({
  complete: ["end_turn", "tool_use", "stop_sequence"],
  cut: ["max_tokens"],
  refusal: ["refusal"],
  "context-overflow": ["model_context_window_exceeded"],
});

/** The fields of a block that a stream sends in pieces. */
const GROWING_FIELDS = ["text", "thinking", "signature", "partial_json"];

export const anthropicMessages: Protocol = {
  askForStream: (request) => withFields(request, { stream: true }),
  assembler,
  lastEvents: ["message_stop"],
  hasUsage: ({ type }) => type === "message_start" || type === "message_delta",
  closesCutCalls: true,
  outcomeOf(body) {
    const reason = asText(body.stop_reason);
    const detail = asText(asObject(body.stop_details).category);
    return { reason, finish: FINISH_REASONS.get(reason), detail, error: body.error, servedModel: asText(body.model) };
  },
  usageOf(body) {
    const usage = asObject(body.usage);
    // The top-level counts leave out a compaction, which is billed too.
    const billed = [usage, ...asObjects(usage.iterations).filter(({ type }) => type === "compaction")];
    const sum = (name: string) => billed.reduce((total, part) => total + asCount(part[name]), 0);
    const [cacheReadTokens, cacheWriteTokens] = [sum("cache_read_input_tokens"), sum("cache_creation_input_tokens")];
    return {
      inputTokens: sum("input_tokens") + cacheReadTokens + cacheWriteTokens,
      outputTokens: sum("output_tokens"),
      cacheReadTokens,
      cacheWriteTokens,
      reasoningTokens: asCount(asObject(usage.output_tokens_details).thinking_tokens),
    };
  },
};

function assembler(): Assembler {
  const message: JSONObject = { type: "message" };
  const usage: JSONObject = {};
  const blocks = new Map<unknown, JSONObject>();
  return {
    add(event) {
      const delta = asObject(event.delta);
      if (event.type === "error") message.error = event.error ?? event;
      if (event.type === "message_start" || event.type === "message_delta") {
        assignPresent(message, asObject(event.message ?? delta));
        assignPresent(usage, asObject(event.usage ?? asObject(event.message).usage));
      }
      if (event.type === "content_block_start") {
        const block = asObject(event.content_block);
        blocks.set(event.index, block);
        return asText(block.name) + asText(block.text) + asText(block.data);
      }
      const block = event.type === "content_block_delta" ? blocks.get(event.index) : undefined;
      const field = GROWING_FIELDS.find((name) => name in delta);
      if (block === undefined || field === undefined) return "";
      block[field] = asText(block[field]) + asText(delta[field]);
      return asText(delta[field]);
    },
    body: () => ({ ...message, usage, content: [...blocks.values()].map(closeBlock) }),
  };
}

function closeBlock({ partial_json, ...block }: JSONObject): JSONObject {
  if (block.type === "thinking") return { signature: "", ...block };
  const text = asText(partial_json);
  return text === "" ? block : { ...block, input: (parseJson(text) as JSONValue | undefined) ?? text };
}

/** The SDK refuses a message without usage, which other servers of this protocol leave out. */
export function messageForSdk(body: JSONObject): JSONObject {
  return { type: "message", content: asObjects(body.content), usage: { input_tokens: 0, output_tokens: 0 } };
}
