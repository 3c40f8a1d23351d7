import { text as textOf } from "node:stream/consumers";
import type { JSONObject, LanguageModelV3CallOptions, SharedV3Warning } from "@ai-sdk/provider";
import type { Reporter } from "../../base/reporter.ts";
import type { Usage } from "../../results/store/record.ts";
import type { Connection, Settings } from "../settings.ts";
import { checkKey, keyFor, redactJson, redactor, serverFor } from "./access.ts";
import type { Conversation } from "./conversation.ts";
import { type Exchange, judge, type Received } from "./exchange.ts";
import { HistoryWatch } from "./failures/dropped-history.ts";
import { classifyEmbedded, classifyResponse, classifyThrown, type Failure } from "./failures/failures.ts";
import type { Codec, Decoded } from "./protocols/codec.ts";
import { asObjects, isObject, parseJson } from "./protocols/json.ts";
import type { Protocol } from "./protocols/protocol.ts";
import { checkOptions, describeSdkError, flattenOptions } from "./provider-options.ts";
import { findProvider, type Provider } from "./providers.ts";
import { readBody } from "./read-body.ts";
import type { Forwarded, Relay } from "./relay.ts";
import { type HttpRequest, type HttpResponse, openTransport, type Transport } from "./transport.ts";

export type { Exchange };

export interface RequestOptions {
  readonly signal: AbortSignal;
  /** Called whenever a stream brings text, reasoning or a part of a call. */
  onTokens?(): void;
  /** Called with the request's usage so far, whenever a stream reports some. */
  onUsage?(usage: Usage): void;
  readonly relay?: Relay;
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
const LONGEST_DESCRIPTION = 4000;
const TOKEN_COUNT_TIMEOUT_MS = 10_000;
/** With one of these options, the user has asked the server to shorten the history. */
const SHORTENING_OPTIONS = ["contextManagement", "truncation", "transforms"];

type Failed = Extract<Exchange, { kind: "failure" }>;
type Answered = Received & Readonly<{ kind: "answered"; body: JSONObject }>;

interface Parts {
  readonly provider: Provider;
  readonly root: string;
  readonly codec: Codec;
  readonly transport: Transport;
  readonly providerOptions: JSONObject;
  readonly apiKey: string | undefined;
}

/** Makes single requests to a model, and says what each response means. */
export class Client {
  readonly keyVariable: string;
  /** Hides the key in a text that is about to be logged. */
  readonly redact: (text: string) => string;
  private readonly redactReply: (text: string) => string;
  private readonly warnings = new Set<string>();
  private readonly watches = new WeakMap<Conversation, HistoryWatch>();

  private constructor(
    private readonly id: string,
    readonly server: string,
    private readonly parts: Parts,
    private readonly options: ClientOptions,
  ) {
    this.keyVariable = parts.provider.keyVariables[0];
    this.redact = redactor(parts.apiKey, SHORTEST_KEY_HIDDEN_IN_ERRORS);
    this.redactReply = redactor(parts.apiKey, SHORTEST_KEY_HIDDEN_IN_REPLIES);
  }

  /** Sends nothing yet. */
  static async open(id: string, options: ClientOptions): Promise<Client> {
    const { provider, name } = findProvider(id);
    const baseURL = serverFor(id, options.connection.baseUrl);
    const apiKey = options.apiKey?.trim() || keyFor(provider);
    checkKey(id, apiKey);
    const own = flattenOptions(options.settings.providerOptions ?? {}, provider);
    const root = provider.rootOf?.(baseURL) ?? baseURL;
    const [codec, transport] = await Promise.all([
      provider.load(name, { baseURL: root, apiKey }),
      openTransport(baseURL),
    ]);
    if (Object.keys(own).length > 0) await checkOptions(own, provider, codec);
    const providerOptions = { ...provider.options(name, options.settings.reasoningEffort), ...own };
    return new Client(id, baseURL, { provider, root, codec, transport, providerOptions, apiKey }, options);
  }

  /** One HTTP request. It leaves the conversation as it is, and rejects only if `signal` aborts. */
  async request(conversation: Conversation, options: RequestOptions): Promise<Exchange> {
    options.signal.throwIfAborted();
    return this.tidy(await this.exchange(conversation, options), options.signal);
  }

  /** `request`, for one that a program has written. With its `conversation`, a server that drops messages is noticed. */
  async forward(
    request: Forwarded,
    conversation: Conversation | undefined,
    options: RequestOptions,
  ): Promise<Exchange> {
    const { protocol, contentOf } = request;
    const result = await this.send(this.addressed(request), protocol, options);
    if (result.kind === "failure") return this.tidy(result, options.signal);
    const decoded = { content: contentOf(result.body), warnings: [] };
    return this.tidy(this.judge(result, decoded, protocol, conversation), options.signal);
  }

  /** Sends a program's request for a count of tokens, which is free and gives no reply. */
  async countTokens(request: Forwarded, signal: AbortSignal): Promise<Readonly<{ status: number; text: string }>> {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(TOKEN_COUNT_TIMEOUT_MS)]);
    const { status, body } = await this.parts.transport(this.addressed(request), limited);
    return { status, text: this.redactFor(status)(await textOf(body)) };
  }

  private addressed({ path, headers, body, keyHeader }: Forwarded): HttpRequest {
    const { root, apiKey } = this.parts;
    return { url: root + path, headers: { ...(apiKey !== undefined && keyHeader(apiKey)), ...headers }, body };
  }

  private redactFor(status: number): (text: string) => string {
    return status >= 300 ? this.redact : this.redactReply;
  }

  private tidy(exchange: Exchange, signal: AbortSignal): Exchange {
    if (exchange.kind === "reply") return exchange;
    signal.throwIfAborted();
    const description = this.redact(exchange.failure.description).slice(0, LONGEST_DESCRIPTION);
    return { ...exchange, failure: { ...exchange.failure, description } };
  }

  private async exchange(conversation: Conversation, options: RequestOptions): Promise<Exchange> {
    const { codec, provider } = this.parts;
    let result = undefined as Answered | Failed | undefined;
    let decoded: Decoded;
    try {
      decoded = await codec(this.callFor(conversation), async (request) => {
        const { protocol } = provider;
        const asked = this.options.connection.stream ? protocol.askForStream(request) : request;
        result = await this.send(asked, protocol, options);
        if (result.kind === "failure") throw new Error(result.failure.description);
        return result.body;
      });
    } catch (error) {
      // The request could not even be written.
      if (result === undefined) return failed({ kind: "bad-setup", description: describeSdkError(error) });
      if (result.kind === "failure") return result;
      return failed({ kind: "unusable", description: describeSdkError(error) }, result.usage);
    }
    for (const text of decoded.warnings.map(describeWarning)) {
      if (!this.warnings.has(text)) this.options.reporter.warn(`${this.id}: ${text}`);
      this.warnings.add(text);
    }
    return this.judge(result as Answered, decoded, provider.protocol, conversation);
  }

  private judge(answered: Answered, decoded: Decoded, protocol: Protocol, conversation?: Conversation): Exchange {
    const exchange = judge(answered, decoded, protocol);
    if (exchange.kind === "failure" || conversation === undefined) return exchange;
    const description = this.watchOf(conversation)?.check(conversation.messages, exchange.reply, answered.body);
    return description ? failed({ kind: "history-dropped", description }, answered.usage) : exchange;
  }

  private async send(request: HttpRequest, protocol: Protocol, options: RequestOptions): Promise<Answered | Failed> {
    const { signal, onTokens, onUsage, relay } = options;
    const { requestTimeLimit } = this.options.connection;
    const controller = new AbortController();
    // undici does not heed a signal while it connects, or waits for a proxy's tunnel.
    let abort = () => {};
    const aborted = new Promise<never>((_, reject) => {
      abort = () => {
        reject(new Error(`No output from the model for ${requestTimeLimit} s.`));
        controller.abort();
      };
    });
    const idleTimer = setTimeout(abort, requestTimeLimit * 1000);
    signal.addEventListener("abort", abort);
    let usage: Usage | undefined;
    const receive = async () => {
      signal.throwIfAborted();
      const response = await this.parts.transport(request, controller.signal);
      const redact = this.redactFor(response.status);
      const body = await readBody(response.body, protocol, {
        relay: relay && {
          onEvent: (event) => relay.onEvent({ ...event, text: redact(event.text) }),
          flush: () => relay.flush(),
        },
        onTokens() {
          idleTimer.refresh();
          onTokens?.();
        },
        onUsage(soFar) {
          usage = usageOf(protocol, soFar) ?? usage;
          if (usage !== undefined) onUsage?.(usage);
        },
      });
      if (body.kind === "whole" || response.status >= 300) {
        const text = body.kind === "whole" ? body.text : JSON.stringify(body.json);
        relay?.onWhole(response.status, redact(text));
        return this.readWhole(response, protocol, text);
      }
      const result = this.read(response, protocol, body.json, usage);
      // What a stream has reported before its end is not its bill, and goes to `onUsage` alone.
      if (result.kind === "failure") return protocol.outcomeOf(body.json).reason ? result : failed(result.failure);
      // The usage so far would be far too low.
      if (body.isEndless)
        return { ...result, usage: undefined, outcome: { ...result.outcome, finish: "cut" as const } };
      if (result.outcome.reason || result.malformed) return result;
      return failed({ kind: "transient", description: "The stream ended before the reply did." });
    };
    try {
      return await Promise.race([receive(), aborted]);
    } catch (error) {
      return failed(classifyThrown(error));
    } finally {
      clearTimeout(idleTimer);
      signal.removeEventListener("abort", abort);
    }
  }

  private readWhole(response: HttpResponse, protocol: Protocol, text: string): Answered | Failed {
    const { status, headers } = response;
    if (status >= 300) {
      const verdict = classifyResponse(status, headers, this.redactReply(text));
      if (verdict.kind !== "malformed-call") return failed(verdict);
      return { kind: "answered", body: {}, outcome: {}, malformed: verdict, unbilled: true };
    }
    const json = parseJson(text);
    if (isObject(json)) return this.read(response, protocol, json);
    if (!Array.isArray(json)) return failed({ kind: "transient", description: `HTTP ${status}, but no JSON: ${text}` });
    // Google streams a list, if a gateway drops the query that asks for events.
    const assembler = protocol.assembler();
    for (const event of asObjects(json)) assembler.add(event);
    return this.read(response, protocol, assembler.body());
  }

  /** The key is hidden only now, since a stream may bring it in pieces. */
  private read(
    { headers }: HttpResponse,
    protocol: Protocol,
    json: JSONObject,
    streamedUsage?: Usage,
  ): Answered | Failed {
    const body = this.parts.apiKey === undefined ? json : redactJson(json, this.redactReply);
    const answered = {
      kind: "answered",
      body,
      outcome: protocol.outcomeOf(body),
      usage: usageOf(protocol, body) ?? streamedUsage,
    } as const;
    const { error, finish } = answered.outcome;
    if (!error || finish === "malformed-call") return answered;
    const verdict = classifyEmbedded(error, headers);
    return verdict.kind === "malformed-call" ? { ...answered, malformed: verdict } : failed(verdict, answered.usage);
  }

  private callFor({ messages, tools }: Conversation): LanguageModelV3CallOptions {
    const { temperature, maxOutputTokens } = this.options.settings;
    const { provider, providerOptions } = this.parts;
    return {
      prompt: provider.beforeSending?.(messages) ?? messages,
      tools: tools.map(({ name, description, parameters }) => ({
        type: "function",
        name,
        description,
        inputSchema: parameters,
      })),
      temperature,
      maxOutputTokens,
      providerOptions: { [provider.optionsKey]: providerOptions },
    };
  }

  /** The providers' own services refuse a conversation that is too long, and need no watching. */
  private watchOf(conversation: Conversation): HistoryWatch | undefined {
    const { provider, providerOptions } = this.parts;
    if (provider.defaultUrl?.startsWith(this.server) || SHORTENING_OPTIONS.some((name) => providerOptions[name]))
      return undefined;
    const watch = this.watches.get(conversation) ?? new HistoryWatch();
    this.watches.set(conversation, watch);
    return watch;
  }
}

function failed(failure: Failure, usage?: Usage): Failed {
  return { kind: "failure", failure, usage };
}

/** No request has no input, so a count of 0 means that the server does not count. */
function usageOf(protocol: Protocol, body: JSONObject): Usage | undefined {
  const usage = protocol.usageOf(body);
  return usage.inputTokens > 0 ? usage : undefined;
}

function describeWarning(warning: SharedV3Warning): string {
  if (warning.type === "other") return warning.message;
  return warning.details ?? `${warning.feature} is not supported, and is ignored.`;
}
