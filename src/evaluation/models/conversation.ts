import type { LanguageModelV3Content, LanguageModelV3Message, LanguageModelV3Usage } from "@ai-sdk/provider";
import type { Message, Usage } from "../../records/record.ts";
import type { Reply, Tool } from "../agent.ts";

export type AssistantMessage = Extract<LanguageModelV3Message, { role: "assistant" }>;

/** The messages as the provider must get them back, with the signatures that a transcript leaves out. */
export class Conversation {
  readonly messages: LanguageModelV3Message[] = [];

  constructor(readonly tools: readonly Tool[]) {}

  add(message: Exclude<Message, Reply>): void {
    // Half of a surrogate pair is not valid in a request's JSON.
    const text = Buffer.from(message.text).toString();
    if (message.role !== "tool") {
      const { role } = message;
      this.messages.push(role === "system" ? { role, content: text } : { role, content: [{ type: "text", text }] });
      return;
    }
    const output = { type: message.isError ? "error-text" : "text", value: text } as const;
    const result = { type: "tool-result", toolCallId: message.callId, toolName: message.name, output } as const;
    const last = this.messages.at(-1);
    // Google wants the results of one reply's calls in one message.
    if (last?.role === "tool") last.content.push(result);
    else this.messages.push({ role: "tool", content: [result] });
  }

  addReply(message: AssistantMessage): void {
    // Providers refuse a message that says nothing, or that only thinks.
    if (message.content.some(({ type }) => type !== "reasoning")) this.messages.push(message);
  }
}

/** A reply in the form in which it is sent back. */
export function toAssistantMessage(content: readonly LanguageModelV3Content[]): AssistantMessage {
  const parts = content.flatMap((part): AssistantMessage["content"] => {
    const providerOptions = part.providerMetadata;
    if (part.type === "reasoning" || (part.type === "text" && part.text.trim() !== "")) {
      return [{ type: part.type, text: part.text, providerOptions }];
    }
    if (part.type !== "tool-call") return [];
    const input = parseArguments(part.input);
    // Servers refuse a history with malformed arguments, though their own model wrote them.
    const safeInput = typeof input === "object" && input !== null && !Array.isArray(input) ? input : {};
    return [
      { type: part.type, toolCallId: part.toolCallId, toolName: part.toolName, input: safeInput, providerOptions },
    ];
  });
  return { role: "assistant", content: parts };
}

/** A reply in the form in which it is logged. */
export function toReply(content: readonly LanguageModelV3Content[], usage: LanguageModelV3Usage): Reply {
  const textOf = (type: "text" | "reasoning") =>
    content.flatMap((part) => (part.type === type && part.text !== "" ? [part.text] : [])).join("\n\n");
  const calls = content.flatMap((part) =>
    part.type === "tool-call" ? [{ id: part.toolCallId, name: part.toolName, input: parseArguments(part.input) }] : [],
  );
  return {
    role: "assistant",
    text: textOf("text"),
    reasoning: textOf("reasoning") || undefined,
    calls,
    usage: toUsage(usage),
  };
}

/** Arguments that are not JSON stay text. */
function parseArguments(text: string): unknown {
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    return text;
  }
}

function toUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage {
  const count = (tokens = 0) => (Number.isSafeInteger(Math.round(tokens)) ? Math.max(0, Math.round(tokens)) : 0);
  return {
    inputTokens: count(inputTokens.total),
    outputTokens: count(outputTokens.total),
    cacheReadTokens: count(inputTokens.cacheRead),
    cacheWriteTokens: count(inputTokens.cacheWrite),
    reasoningTokens: count(outputTokens.reasoning),
  };
}
