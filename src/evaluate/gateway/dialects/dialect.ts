import type { JSONObject, LanguageModelV3Content } from "@ai-sdk/provider";
import type { z } from "zod";
import type { Message } from "../../../results/store/record.ts";
import type { Protocol } from "../../models/protocols/protocol.ts";

/** What the gateway knows of one provider's API: what a program may send, and how to read it. */
export interface Dialect {
  readonly protocol: Protocol;
  /** The paths below the base URL. */
  pathsFor(model: string): Readonly<{ replies: readonly string[]; tokenCount?: string }>;
  /** The one query that a path may have, such as `alt=sse`. */
  readonly query?: string;
  /** All that a request may hold. What it gives is sent, and never the program's own bytes. */
  schemaFor(model: string): z.ZodType<JSONObject>;
  /** The program's headers that go on, beside those that every dialect passes. */
  readonly headers: readonly string[];
  /** A header that lists features to switch on. Those that are not allowed are left out. */
  readonly listedHeader?: Readonly<{ name: string; allows(item: string): boolean }>;
  keyHeader(key: string): Record<string, string>;
  /** A request's conversation, with a message for each text and result. */
  messagesOf(request: JSONObject): Message[];
  toolNamesOf(request: JSONObject): string[];
  contentOf(response: JSONObject): LanguageModelV3Content[];
  /** For an API that reports usage only if asked: the request that asks, and the event that the program then must not get. */
  askForUsage?(request: JSONObject): Readonly<{ request: JSONObject; isExtra(event: JSONObject): boolean }> | undefined;
}

/** Reasoning that the provider has encrypted. It shows that the model worked, and has no text. */
export const HIDDEN_REASONING: LanguageModelV3Content = { type: "reasoning", text: "", providerMetadata: {} };
