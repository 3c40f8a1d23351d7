import type { JSONObject, LanguageModelV3Content } from "@ai-sdk/provider";
import { z } from "zod";
import type { Message } from "../../../results/store/record.ts";
import { toReply } from "../../models/conversation.ts";
import { argumentsText } from "../../models/protocols/chat-completions.ts";
import { asObjects, asText } from "../../models/protocols/json.ts";
import { openaiResponses } from "../../models/protocols/openai-responses.ts";
import { type Dialect, HIDDEN_REASONING } from "./dialect.ts";
import { data, dataUrl, jsonSchema, labels, oneOf, only, requestFor, textOr, tier, typed } from "./fields.ts";

const onClient = { execution: z.literal("client") };
const callable = [
  typed("function", "name description strict defer_loading async", {
    parameters: jsonSchema,
    output_schema: jsonSchema,
  }),
  typed("custom", "name description defer_loading async", { format: only("type syntax definition") }),
] as const;
const tools = z.array(
  oneOf(
    ...callable,
    typed("namespace", "name description", { tools: z.array(oneOf(...callable)) }),
    typed("tool_search", "description", { parameters: jsonSchema }).extend(onClient),
    typed("local_shell apply_patch"),
  ),
);
const parts = textOr(
  z.array(
    oneOf(
      typed("input_text text summary_text reasoning_text refusal encrypted_content", "text refusal encrypted_content"),
      typed("output_text", "text", { annotations: z.array(z.never()), logprobs: data }),
      typed("input_image", "detail", { image_url: dataUrl }),
      typed("input_file", "filename", { file_data: dataUrl }),
    ),
  ),
);
const ITEM = "id status call_id";
const item = oneOf(
  only(`${ITEM} phase end_turn`, { content: parts }).extend({
    type: z.literal("message").optional(),
    role: z.string(),
  }),
  typed("agent_message", `${ITEM} author recipient`, { content: parts }),
  typed("reasoning compaction", `${ITEM} encrypted_content`, { summary: parts, content: parts }),
  typed("function_call custom_tool_call", `${ITEM} name namespace arguments input async`, {
    encrypted_function_args: z.array(z.string()),
  }),
  typed("local_shell_call apply_patch_call", ITEM, { action: data, operation: data }),
  typed("function_call_output custom_tool_call_output", `${ITEM} name namespace`, { output: parts }),
  typed("local_shell_call_output apply_patch_call_output", `${ITEM} output`),
  typed("tool_search_call tool_search_output", ITEM, { arguments: data, tools }).extend(onClient),
  typed("additional_tools", `${ITEM} role`, { tools }),
);
const request = only(
  `instructions stream temperature top_p top_logprobs max_output_tokens parallel_tool_calls truncation
   prompt_cache_key prompt_cache_retention safety_identifier user`,
  {
    input: textOr(z.array(item)),
    tools,
    tool_choice: z.union([z.enum(["auto", "none", "required"]), typed("function custom", "name")]),
    reasoning: only("effort summary context"),
    text: only("verbosity", { format: only("type name description strict", { schema: jsonSchema }) }),
    include: z.array(z.enum(["reasoning.encrypted_content", "message.output_text.logprobs"])),
    stream_options: only("include_obfuscation reasoning_summary_delivery"),
    metadata: labels,
    client_metadata: labels,
    service_tier: tier,
  },
).extend({
  // OpenAI stores a response unless it is told not to, and a later request could refer to it.
  store: z.literal(false).default(false),
});

export const responsesDialect: Dialect = {
  protocol: openaiResponses,
  pathsFor: () => ({ replies: ["/responses"] }),
  schemaFor: (model) => requestFor(model, request),
  // The last one says that the tools are declared in `input`.
  headers: ["originator", "session-id", "thread-id", "x-openai-subagent", "x-openai-internal-codex-responses-lite"],
  keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
  messagesOf({ instructions, input }) {
    const items = typeof input === "string" ? [{ role: "user", content: input }] : asObjects(input);
    return [{ role: "system", content: instructions }, ...items].flatMap(messagesOf);
  },
  toolNamesOf: (body) =>
    [body, ...asObjects(body.input)].flatMap((holder) => asObjects(holder.tools)).map(({ name }) => asText(name)),
  contentOf: ({ output }) => asObjects(output).flatMap(contentOf),
};

function messagesOf(given: JSONObject): Message[] {
  const { role, content, output, call_id } = given;
  const type = asText(given.type);
  if (type === "additional_tools") return [];
  if (type.endsWith("_output")) {
    const text =
      textsOf(output).join("") ||
      asObjects(given.tools)
        .map(({ name }) => name)
        .join("\n");
    return [{ role: "tool", callId: asText(call_id), name: "", text }];
  }
  if (role === "assistant" || (role === undefined && type !== "agent_message")) return [toReply(contentOf(given))];
  return textsOf(content).map((text) => ({
    role: role === "system" || role === "developer" ? "system" : "user",
    text,
  }));
}

function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  return asObjects(content).map(({ type, text, refusal }) => asText(text ?? refusal ?? `[${type}]`));
}

function contentOf(given: JSONObject): LanguageModelV3Content[] {
  const type = asText(given.type);
  if (type.endsWith("_call")) {
    const input = argumentsText(given.arguments ?? given.input ?? given.action ?? given.operation);
    const toolName = asText(given.name) || type.slice(0, -"_call".length);
    return [{ type: "tool-call", toolCallId: asText(given.call_id), toolName, input }];
  }
  if (type !== "reasoning" && type !== "compaction") return [{ type: "text", text: textsOf(given.content).join("") }];
  const text = [...textsOf(given.summary), ...textsOf(given.content)].join("\n\n");
  return [text ? { type: "reasoning", text } : HIDDEN_REASONING];
}
