import type { JSONObject } from "@ai-sdk/provider";
import { asCount, asObject, asObjects, assignPresent, asText } from "./json.ts";
import { type Assembler, finishReasons, type Protocol, withFields } from "./protocol.ts";

/** A response's status, or why it is incomplete. */
const FINISH_REASONS = finishReasons({
  complete: ["completed"],
  cut: ["max_output_tokens", "max_tokens"],
  refusal: ["content_filter"],
});

const LAST_EVENTS = ["response.completed", "response.incomplete", "response.failed"];

export const openaiResponses: Protocol = {
  askForStream: (request) => withFields(request, { stream: true }),
  assembler,
  lastEvents: LAST_EVENTS,
  hasUsage: (event) => Boolean(asObject(event.response).usage),
  outcomeOf(body) {
    const items = asObjects(body.output);
    const status = body.status === undefined && "output" in body ? "completed" : asText(body.status);
    const reason = asText(asObject(body.incomplete_details).reason) || status;
    const declines =
      !items.some(({ type }) => type === "function_call") &&
      items.some(({ content }) => asObjects(content).some(({ type }) => type === "refusal"));
    const finish = FINISH_REASONS.get(reason);
    const common = { reason, error: body.error, servedModel: asText(body.model) };
    return finish === "complete" && declines
      ? { ...common, finish: "refusal", detail: "refusal" }
      : { ...common, finish };
  },
  usageOf(body) {
    const usage = asObject(body.usage);
    const inputTokens = asCount(usage.input_tokens);
    const cache = asObject(usage.input_tokens_details);
    return {
      inputTokens,
      outputTokens: Math.max(asCount(usage.output_tokens), asCount(usage.total_tokens) - inputTokens),
      cacheReadTokens: asCount(cache.cached_tokens),
      cacheWriteTokens: asCount(cache.cache_write_tokens),
      reasoningTokens: asCount(asObject(usage.output_tokens_details).reasoning_tokens),
    };
  },
};

/** An item of the output, and the text that has been streamed for it. */
type Item = { fields: JSONObject; text: string; isRefusal?: boolean };

/** OpenAI's last event repeats the whole response. The items serve a stream that is cut, and servers that repeat less. */
function assembler(): Assembler {
  let response: JSONObject = { status: null };
  const items = new Map<unknown, Item>();
  return {
    add(event) {
      const type = asText(event.type);
      if (type === "error" || event.error) response.error = event.error ?? event;
      if (LAST_EVENTS.includes(type))
        response = { status: type.slice("response.".length), ...asObject(event.response) };
      else if (event.response) response.model = asObject(event.response).model;

      const fields = asObject(event.item);
      const id = fields.id ?? event.item_id;
      if (id === undefined) return "";
      const item = items.get(id) ?? { fields: { type: "message", role: "assistant", id }, text: "" };
      items.set(id, item);
      assignPresent(item.fields, fields);
      item.text += asText(event.delta);
      item.isRefusal ||= type === "response.refusal.delta";
      return asText(event.delta ?? fields.name ?? fields.encrypted_content);
    },
    body: () =>
      asObjects(response.output).length > 0 ? response : { ...response, output: [...items.values()].map(closeItem) },
  };
}

function closeItem({ fields, text, isRefusal }: Item): JSONObject {
  if (fields.type === "function_call") return { ...fields, arguments: fields.arguments || text };
  const [name, part] =
    fields.type === "reasoning"
      ? ["summary", { type: "summary_text", text }]
      : ["content", isRefusal ? { type: "refusal", refusal: text } : { type: "output_text", text, annotations: [] }];
  return asObjects(fields[name]).length > 0 ? fields : { ...fields, [name]: [part] };
}

export function responseForSdk(body: JSONObject): JSONObject {
  return { output: asObjects(body.output), usage: { input_tokens: 0, output_tokens: 0 } };
}
