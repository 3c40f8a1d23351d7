import type { LanguageModelV3, LanguageModelV3CallOptions, SharedV3Warning } from "@ai-sdk/provider";
import type { Reporter } from "../../base/reporter.ts";
import type { Usage } from "../../records/record.ts";
import type { Reply } from "../agent.ts";
import type { Connection, Settings } from "../settings.ts";
import { checkKey, keyFor, redactor, serverFor } from "./access.ts";
import { type AssistantMessage, type Conversation, toAssistantMessage, toReply } from "./conversation.ts";
import { classify, type Failure } from "./failures.ts";
import { type Generated, generate } from "./generate.ts";
import { findProvider, type Provider } from "./providers.ts";
import { createTransport } from "./transport.ts";

export type Exchange =
  | Readonly<{
      kind: "reply";
      reply: Reply;
      /** For `Conversation.addReply`. */
      message: AssistantMessage;
      /** This reply is the attempt's last. */
      ending?: "refusal" | "recitation" | "context-overflow";
      /** The provider's reason for a refusal. */
      category?: string;
      /** The reply came as an HTTP error, so its missing usage is no gap in the bill. */
      unbilled?: true;
    }>
  /** A request that failed after its status of 200 may still be billed. */
  | Readonly<{ kind: "failure"; failure: Failure; usage?: Usage }>;

export interface RequestOptions {
  readonly signal: AbortSignal;
  /** Called whenever a stream brings text, reasoning or a part of a call. */
  onTokens?(): void;
  /** Called with the request's usage so far, whenever a stream reports some. */
  onUsage?(usage: Usage): void;
}

export interface ClientOptions {
  readonly settings: Settings;
  readonly connection: Connection;
  /** Taken from the provider's environment variable if left out. */
  readonly apiKey?: string;
  readonly reporter: Reporter;
}

/** Local servers are given keys such as "test", and hiding that word would change what the model said. */
const SHORTEST_KEY_HIDDEN_IN_REPLIES = 12;
const SHORTEST_KEY_HIDDEN_IN_ERRORS = 3;

/** Makes single requests to a model, and says what each response means. */
export class Client {
  private readonly warnings = new Set<string>();
  readonly keyVariable: string;

  private constructor(
    private readonly id: string,
    readonly server: string,
    private readonly sdk: LanguageModelV3,
    private readonly provider: Provider,
    private readonly options: ClientOptions,
    /** Hides the key in a text that is about to be logged. */
    readonly redact: (text: string) => string,
  ) {
    this.keyVariable = provider.keyVariables[0];
  }

  /** Sends nothing yet. */
  static async open(id: string, options: ClientOptions): Promise<Client> {
    const { provider, name } = findProvider(id);
    const baseURL = serverFor(id, options.connection.baseUrl);
    const apiKey = options.apiKey?.trim() || keyFor(provider);
    checkKey(id, apiKey);
    const fetch = createTransport(redactor(apiKey, SHORTEST_KEY_HIDDEN_IN_REPLIES));
    const sdk = await provider.load(name, { baseURL, apiKey, fetch });
    return new Client(id, baseURL, sdk, provider, options, redactor(apiKey, SHORTEST_KEY_HIDDEN_IN_ERRORS));
  }

  /** One HTTP request. It leaves the conversation as it is, and rejects only if `signal` aborts. */
  async request(conversation: Conversation, { signal }: RequestOptions): Promise<Exchange> {
    signal.throwIfAborted();
    const { stream, requestTimeLimit } = this.options.connection;
    const request = new AbortController();
    const abort = () => request.abort();
    const timer = setTimeout(abort, requestTimeLimit * 1000);
    signal.addEventListener("abort", abort);
    try {
      return this.accept(
        await generate(this.sdk, { ...this.callFor(conversation), abortSignal: request.signal }, stream),
      );
    } catch (error) {
      signal.throwIfAborted();
      const silence = { kind: "transient", description: `No reply within ${requestTimeLimit} s.` } as const;
      return { kind: "failure", failure: request.signal.aborted ? silence : classify(error) };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  private callFor({ messages, tools }: Conversation): LanguageModelV3CallOptions {
    const { temperature, maxOutputTokens, reasoningEffort, providerOptions } = this.options.settings;
    const options = { ...this.provider.options(this.sdk.modelId, reasoningEffort), ...providerOptions };
    return {
      prompt: this.provider.beforeSending?.(messages) ?? messages,
      tools: tools.map(({ name, description, parameters }) => ({
        type: "function",
        name,
        description,
        inputSchema: parameters,
      })),
      temperature,
      maxOutputTokens,
      providerOptions: { [this.provider.optionsKey]: options },
    };
  }

  private accept({ content, usage, finishReason, warnings, bodies }: Generated): Exchange {
    for (const text of warnings.map(describeWarning)) {
      if (!this.warnings.has(text)) this.options.reporter.warn(`${this.id}: ${text}`);
      this.warnings.add(text);
    }
    const plain = toAssistantMessage(content);
    const message = this.provider.afterReceiving?.(plain, bodies) ?? plain;
    const reply = { ...toReply(content, usage), finishReason: finishReason.raw };
    if (finishReason.unified === "content-filter") return { kind: "reply", reply, message, ending: "refusal" };
    const overflowed = finishReason.raw === "model_context_window_exceeded";
    return { kind: "reply", reply, message, ending: overflowed ? "context-overflow" : undefined };
  }
}

function describeWarning(warning: SharedV3Warning): string {
  if (warning.type === "other") return warning.message;
  return warning.details ?? `${warning.feature} is not supported, and is ignored.`;
}
