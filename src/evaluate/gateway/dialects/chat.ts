import type { JSONObject } from "@ai-sdk/provider";
import { z } from "zod";
import type { Message } from "../../../results/store/record.ts";
import { toReply } from "../../models/conversation.ts";
import { decodeCompletion } from "../../models/protocols/chat-codec.ts";
import { chatCompletions, readContent } from "../../models/protocols/chat-completions.ts";
import { asObject, asObjects, asText } from "../../models/protocols/json.ts";
import type { Dialect } from "./dialect.ts";
import { dataUrl, jsonSchema, labels, one, oneOf, only, requestFor, textOr, texts, tier, typed } from "./fields.ts";

const text = typed("text refusal", "text refusal", { cache_control: only("type ttl") });
const part = oneOf(
  text,
  typed("thinking", "signature", { thinking: textOr(z.array(text)) }),
  typed("image_url", "", { image_url: only("detail", { url: dataUrl }) }),
  typed("file", "", { file: only("filename", { file_data: dataUrl }) }),
);
const signed = { extra_content: only("", { google: only("thought_signature") }) };
const message = only("role name tool_call_id refusal reasoning reasoning_content audio function_call", {
  ...signed,
  content: textOr(z.array(part)),
  tool_calls: z.array(only("id index", { ...signed, type: z.literal("function"), function: only("name arguments") })),
  reasoning_details: z.array(only("type id index format text summary data signature")),
  annotations: z.array(z.never()),
});
const request = only(
  `stream temperature top_p top_k min_p seed max_tokens max_completion_tokens frequency_penalty presence_penalty
   repetition_penalty logprobs top_logprobs parallel_tool_calls reasoning_effort verbosity user
   prompt_cache_key safety_identifier`,
  {
    messages: z.array(message),
    tools: z.array(typed("function", "", { function: only("name description strict", { parameters: jsonSchema }) })),
    tool_choice: z.union([z.enum(["auto", "none", "required"]), typed("function", "", { function: only("name") })]),
    response_format: only("type", { json_schema: only("name description strict", { schema: jsonSchema }) }),
    stream_options: only("include_usage include_obfuscation"),
    reasoning: only("effort max_tokens enabled exclude"),
    chat_template_kwargs: only("enable_thinking thinking reasoning_effort"),
    stop: textOr(texts),
    logit_bias: z.record(z.string(), z.number()),
    metadata: labels,
    service_tier: tier,
    store: z.literal(false),
    n: one,
  },
);

export const chatDialect: Dialect = {
  protocol: chatCompletions,
  pathsFor: () => ({ replies: ["/chat/completions"] }),
  schemaFor: (model) => requestFor(model, request),
  headers: [],
  keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
  messagesOf: ({ messages }) => asObjects(messages).map(messageOf),
  toolNamesOf: ({ tools }) => asObjects(tools).map((tool) => asText(asObject(tool.function).name)),
  contentOf: (response) => [...decodeCompletion(response).content],
  askForUsage(body) {
    const options = asObject(body.stream_options);
    if (!body.stream || options.include_usage) return undefined;
    return {
      request: { ...body, stream_options: { ...options, include_usage: true } },
      isExtra: ({ usage, choices }) => Boolean(usage) && asObjects(choices).length === 0,
    };
  },
};

function messageOf(given: JSONObject): Message {
  const { role, content, tool_call_id } = given;
  if (role === "assistant") return toReply(decodeCompletion({ choices: [{ message: given }] }).content);
  const { text } = readContent(content);
  if (role === "tool") return { role, callId: asText(tool_call_id), name: "", text };
  return { role: role === "system" || role === "developer" ? "system" : "user", text };
}
