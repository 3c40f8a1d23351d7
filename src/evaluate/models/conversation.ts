import { randomBytes } from "node:crypto";
import type { JSONObject, LanguageModelV3Content, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Message } from "../../results/store/record.ts";
import type { Reply, Tool } from "../agents/agent.ts";
import { isObject } from "./protocols/json.ts";

export type AssistantMessage = Extract<LanguageModelV3Message, { role: "assistant" }> &
  /** A call of the reply that must not be run, and what the model is to be told of it. */
  Readonly<{ faultyCall?: Readonly<{ id: string; problem: string }> }>;

/** The messages as the provider must get them back, with the signatures that a transcript leaves out. */
export class Conversation {
  readonly messages: LanguageModelV3Message[] = [];
  lastReply?: AssistantMessage;

  constructor(readonly tools: readonly Tool[]) {}

  add(message: Exclude<Message, Reply>): void {
    // Half of a surrogate pair is not valid in a request's JSON.
    const text = Buffer.from(message.text).toString();
    if (message.role !== "tool" || this.isLeftOut(message.callId)) {
      const role = message.role === "system" ? "system" : "user";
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

  addReply(reply: AssistantMessage): void {
    this.lastReply = reply;
    const { faultyCall, ...message } = reply;
    if (message.content.some(({ type }) => type !== "reasoning")) {
      this.messages.push(message);
      return;
    }
    // Providers refuse a message that says nothing or only thinks, and Mistral a user message straight after a tool's.
    const text = faultyCall ? "(a malformed tool call)" : "(no reply)";
    // Signed reasoning may have been cut, but DeepSeek asks for its plain one in every message.
    const { reasoning_content } = message.providerOptions?.openaiCompatible ?? {};
    const providerOptions = { openaiCompatible: { reasoning_content } };
    this.messages.push({ role: "assistant", content: [{ type: "text", text }], providerOptions });
  }

  /** Why this call of the last reply must not be run, if that is so. */
  problemWith(callId: string): string | undefined {
    return this.lastReply?.faultyCall?.id === callId ? this.lastReply.faultyCall.problem : undefined;
  }

  /** A call that the server could not read is not in the history, so its result cannot be a tool's message. */
  private isLeftOut(callId: string): boolean {
    return this.problemWith(callId) !== undefined && !this.lastReply?.content.some(({ type }) => type === "tool-call");
  }
}

/** A reply in the form in which it is sent back. */
export function toAssistantMessage(content: readonly LanguageModelV3Content[], fields?: JSONObject): AssistantMessage {
  const parts = content.flatMap((part): AssistantMessage["content"] => {
    const providerOptions = part.providerMetadata;
    if (part.type === "reasoning" || (part.type === "text" && part.text.trim() !== "")) {
      return [{ type: part.type, text: part.text, providerOptions }];
    }
    if (part.type !== "tool-call") return [];
    const input = parseArguments(part.input);
    // Servers refuse a history with malformed arguments, though their own model wrote them.
    const safeInput = isObject(input) ? input : {};
    return [
      { type: part.type, toolCallId: part.toolCallId, toolName: part.toolName, input: safeInput, providerOptions },
    ];
  });
  return { role: "assistant", content: parts, providerOptions: fields && { openaiCompatible: fields } };
}

/** A reply in the form in which it is logged. */
export function toReply(content: readonly LanguageModelV3Content[]): Reply {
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

/** Nine letters or digits, which is the only form that Mistral takes. */
export function newCallId(): string {
  return randomBytes(5).toString("hex").slice(1);
}
