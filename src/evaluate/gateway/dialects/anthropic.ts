import type { JSONObject, LanguageModelV3Content } from "@ai-sdk/provider";
import { z } from "zod";
import type { Message } from "../../../results/store/record.ts";
import { toReply } from "../../models/conversation.ts";
import { anthropicMessages } from "../../models/protocols/anthropic-messages.ts";
import { argumentsText } from "../../models/protocols/chat-completions.ts";
import { asObjects, asText } from "../../models/protocols/json.ts";
import { type Dialect, HIDDEN_REASONING } from "./dialect.ts";
import { data, jsonSchema, oneOf, only, requestFor, textOr, texts, tier, typed } from "./fields.ts";

/** Without their dates. */
const BETAS = `advanced-tool-use claude-code compact context-1m context-management effort extended-cache-ttl
  fine-grained-tool-streaming interleaved-thinking mid-conversation-system mid-conversation-system-clear-at
  mid-conversation-tool-changes output-128k output-300k pdfs per-turn-control prompt-caching prompt-caching-scope
  redact-thinking structured-outputs task-budgets thinking-binding-controls thinking-display-updates
  thinking-token-count token-counting token-efficient-tools tool-search-tool`.split(/\s+/);

const cached = { cache_control: only("type ttl scope") };
const source = typed("base64 text", "media_type data");
const shown = [
  typed("text", "text", { ...cached, citations: z.array(z.never()) }),
  typed("image document", "title context", { ...cached, source, citations: only("enabled") }),
  typed("tool_reference", "tool_name", cached),
] as const;
const block = oneOf(
  ...shown,
  typed("thinking redacted_thinking compaction", "thinking signature data content encrypted_content", cached),
  typed("tool_use", "id name", { ...cached, input: data, caller: typed("direct") }),
  typed("tool_result", "tool_use_id is_error", { ...cached, content: textOr(z.array(oneOf(...shown))) }),
  typed("tool_addition tool_removal", "", { ...cached, tool: typed("tool_reference", "name") }),
);
const tool = only("name description strict defer_loading eager_input_streaming max_characters", {
  ...cached,
  // The client runs these too.
  type: z.string().regex(/^(custom|(bash|text_editor|memory)_\d{8})$/),
  input_schema: jsonSchema,
  input_examples: data,
});
const outputFormat = typed("json_schema", "", { schema: jsonSchema });
const outputConfig = only("effort", { format: outputFormat, task_budget: only("type total remaining") });
const amount = textOr(only("type value"));
const edit = only("instructions pause_after_compaction clear_tool_inputs", {
  type: z.string().regex(/^(clear_thinking|clear_tool_uses|compact)_\d{8}$/),
  ...{ keep: amount, trigger: amount, clear_at_least: amount, exclude_tools: texts },
});
const request = only("max_tokens stream temperature top_k top_p", {
  ...cached,
  service_tier: tier,
  system: textOr(z.array(shown[0])),
  messages: z.array(only("role clear_at", { content: textOr(z.array(block)), output_config: outputConfig })),
  tools: z.array(tool),
  tool_choice: only("type name disable_parallel_tool_use"),
  thinking: only("type budget_tokens display", { block_binding: only("prefix_mismatch_behavior") }),
  output_config: outputConfig,
  output_format: outputFormat,
  context_management: only("", { edits: z.array(edit) }),
  metadata: only("user_id"),
  stop_sequences: texts,
});

export const anthropicDialect: Dialect = {
  protocol: anthropicMessages,
  pathsFor: () => ({ replies: ["/messages"], tokenCount: "/messages/count_tokens" }),
  query: "beta=true",
  schemaFor: (model) => requestFor(model, request),
  headers: ["anthropic-version", "x-app", "x-claude-code-session-id"],
  listedHeader: { name: "anthropic-beta", allows: (beta) => BETAS.includes(beta.replace(/-\d{4}-?\d\d-?\d\d$/, "")) },
  keyHeader: (key) => ({ "anthropic-version": "2023-06-01", "x-api-key": key }),
  messagesOf: ({ system, messages }) =>
    [{ role: "system", content: system }, ...asObjects(messages)].flatMap(({ role, content }): Message[] => {
      if (role === "assistant") return [toReply(contentOf(blocksOf(content)))];
      return blocksOf(content).flatMap((part) => messageOf(role === "system" ? "system" : "user", part));
    }),
  toolNamesOf: ({ tools }) => asObjects(tools).map(({ name }) => asText(name)),
  contentOf: ({ content }) => contentOf(asObjects(content)),
};

function blocksOf(content: unknown): JSONObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : asObjects(content);
}

function messageOf(role: "system" | "user", part: JSONObject): Message[] {
  if (part.type === "tool_result") {
    const text = blocksOf(part.content).map(textOf).join("\n");
    return [
      { role: "tool", callId: asText(part.tool_use_id), name: "", text, isError: part.is_error ? true : undefined },
    ];
  }
  // Claude Code's note to the provider, which changes from one request to the next.
  const isBillingNote = role === "system" && asText(part.text).startsWith("x-anthropic-billing-header:");
  return isBillingNote ? [] : [{ role, text: textOf(part) }];
}

function textOf({ type, text }: JSONObject): string {
  return type === "text" ? asText(text) : `[${type}]`;
}

function contentOf(blocks: readonly JSONObject[]): LanguageModelV3Content[] {
  return blocks.map(({ type, text, content, thinking, id, name, input }): LanguageModelV3Content => {
    if (type === "tool_use")
      return { type: "tool-call", toolCallId: asText(id), toolName: asText(name), input: argumentsText(input) };
    if (type !== "thinking" && type !== "redacted_thinking") return { type: "text", text: asText(text ?? content) };
    return thinking ? { type: "reasoning", text: asText(thinking) } : HIDDEN_REASONING;
  });
}
