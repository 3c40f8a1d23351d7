import type {
  JSONObject,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3Message,
} from "@ai-sdk/provider";
import { newCallId } from "../conversation.ts";
import { argumentsText, readContent, writeContent } from "./chat-completions.ts";
import type { Access, Codec, Decoded } from "./codec.ts";
import { asObject, asObjects, asText, without } from "./json.ts";

/** We write these ourselves, or servers refuse them in a request. Any other field may be a token, and goes back. */
const MESSAGE_FIELDS = [
  "role",
  "content",
  "tool_calls",
  "refusal",
  "annotations",
  "audio",
  "index",
  "channel",
  "token_id",
];
const CALL_FIELDS = ["id", "type", "index", "function"];
const FUNCTION_FIELDS = ["name", "arguments"];

/**
 * Chat completions, without the AI SDK: it drops the fields that it does not know, and a server may attach a token to a
 * reply or a call, and refuse the next turn without it.
 */
export function chatCodec(model: string, { baseURL, apiKey }: Access): Codec {
  const url = `${baseURL}/chat/completions`;
  const headers = {
    "content-type": "application/json",
    "user-agent": "rustmizan",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  return async (call, send) =>
    decodeCompletion(await send({ url, headers, body: JSON.stringify(encode(model, call)) }));
}

function encode(
  model: string,
  { prompt, tools = [], temperature, maxOutputTokens, providerOptions }: LanguageModelV3CallOptions,
) {
  const { reasoningEffort, textVerbosity, ...options } = providerOptions?.openaiCompatible ?? {};
  const functions = tools
    .filter((tool) => tool.type === "function")
    .map(({ type, name, description, inputSchema }) => ({
      type,
      function: { name, description, parameters: inputSchema },
    }));
  return {
    model,
    max_tokens: maxOutputTokens,
    temperature,
    reasoning_effort: reasoningEffort,
    verbosity: textVerbosity,
    ...options,
    messages: prompt.flatMap(encodeMessage),
    tools: functions.length > 0 ? functions : undefined,
  };
}

function encodeMessage(message: LanguageModelV3Message): JSONObject[] {
  const { role } = message;
  if (role === "system") return [{ role, content: message.content }];
  if (role === "tool") {
    return message.content
      .filter((part) => part.type === "tool-result")
      .map(({ toolCallId, output }) => ({ role, tool_call_id: toolCallId, content: asText(asObject(output).value) }));
  }
  let [text, thinking] = ["", ""];
  const calls: JSONObject[] = [];
  for (const part of message.content) {
    const kept = part.providerOptions?.openaiCompatible ?? {};
    if (part.type === "text") text += part.text;
    if (part.type === "reasoning" && kept.inContent) thinking += part.text;
    if (part.type !== "tool-call") continue;
    const called = { ...asObject(kept.function), name: part.toolName, arguments: JSON.stringify(part.input) };
    calls.push({ id: part.toolCallId, type: "function", ...kept, function: called });
  }
  const content = writeContent(text, thinking);
  const body = calls.length > 0 ? { content: content || null, tool_calls: calls } : { content };
  return [{ role, ...body, ...message.providerOptions?.openaiCompatible }];
}

export function decodeCompletion(body: JSONObject): Decoded {
  const message = asObject(asObjects(body.choices)[0]?.message);
  const { text, thinking } = readContent(message.content);
  const details = asObjects(message.reasoning_details).map((detail) => asText(detail.text ?? detail.summary));
  const reasoning = asText(message.reasoning_content) || asText(message.reasoning) || details.join("");
  const content: LanguageModelV3Content[] = [];
  if (reasoning) content.push({ type: "reasoning", text: reasoning });
  if (thinking)
    content.push({ type: "reasoning", text: thinking, providerMetadata: { openaiCompatible: { inContent: true } } });
  content.push({ type: "text", text }, { type: "text", text: asText(message.refusal) });
  for (const call of asObjects(message.tool_calls)) {
    const called = asObject(call.function);
    content.push({
      type: "tool-call",
      toolCallId: asText(call.id) || newCallId(),
      // Servers refuse a history in which a call has no name.
      toolName: asText(called.name) || "unnamed",
      input: argumentsText(called.arguments),
      providerMetadata: {
        openaiCompatible: { ...without(call, CALL_FIELDS), function: without(called, FUNCTION_FIELDS) },
      },
    });
  }
  return { content, fields: without(message, MESSAGE_FIELDS), warnings: [] };
}
