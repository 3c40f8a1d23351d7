import type { Message, ToolCall } from "../../results/store/record.ts";
import type { CommandResult } from "../../sandbox/sandbox.ts";

/**
 * A scaffold: it works on one crate, and leaves its answer in `results.json`. It is told nothing about the sample.
 * Returning ends the attempt. When a limit ends it first, the context's calls reject, and need not be caught.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: an agent with no `return` statement must fit.
export type Agent = (context: AgentContext) => Promise<"submitted" | "no-tool-call" | void>;

export interface AgentContext {
  /** The task, with the format of the answer. */
  readonly prompt: string;
  /** Aborted when the attempt ends. */
  readonly signal: AbortSignal;
  /** How many more messages the attempt may hold. */
  messagesLeft(): number;
  /** Runs a command in the sandbox. The command and its output are logged, as two messages. */
  bash(command: string): Promise<CommandResult>;
  /** Writes `results.json`: text as it is, anything else as JSON. It works even when no message is left. */
  writeAnswer(answer: unknown): Promise<void>;
  /** Starts a conversation with the run's model. An attempt may hold several; they share its limits. */
  chat(options?: ChatOptions): Chat;
}

export interface ChatOptions {
  readonly system?: string;
  /** `bash` and `submit` if left out. A name stands for that built-in tool. */
  readonly tools?: readonly ("bash" | "submit" | Tool)[];
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema for the arguments. */
  readonly parameters: Readonly<Record<string, unknown>>;
}

export type Reply = Extract<Message, { role: "assistant" }>;

export interface Chat {
  /** Adds a user message. */
  say(text: string): void;
  /** Asks the model. Every call in its reply needs `runTool` or `respond` before the next one. */
  reply(): Promise<Reply>;
  /** Carries out a call of a built-in tool, or tells the model what was wrong with it. `note` follows the result. */
  runTool(call: ToolCall, note?: string): Promise<"submitted" | "continue">;
  /** Gives the result of a call of your own tool. */
  respond(call: ToolCall, text: string): void;
}
