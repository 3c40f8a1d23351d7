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
import { type HttpRequest, type HttpResponse, openTransport, type Transport } from "./transport.ts";

export type { Exchange };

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
const LONGEST_DESCRIPTION = 4000;
/** With one of these options, the user has asked the server to shorten the history. */
const SHORTENING_OPTIONS = ["contextManagement", "truncation", "transforms"];

type Failed = Extract<Exchange, { kind: "failure" }>;
type Answered = Received & Readonly<{ kind: "answered"; body: JSONObject }>;

interface Parts {
  readonly provider: Provider;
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
    const [codec, transport] = await Promise.all([provider.load(name, { baseURL, apiKey }), openTransport(baseURL)]);
    if (Object.keys(own).length > 0) await checkOptions(own, provider, codec);
    const providerOptions = { ...provider.options(name, options.settings.reasoningEffort), ...own };
    return new Client(id, baseURL, { provider, codec, transport, providerOptions, apiKey }, options);
  }

  /** One HTTP request. It leaves the conversation as it is, and rejects only if `signal` aborts. */
  async request(conversation: Conversation, options: RequestOptions): Promise<Exchange> {
    options.signal.throwIfAborted();
    const exchange = await this.exchange(conversation, options);
    if (exchange.kind === "reply") return exchange;
    options.signal.throwIfAborted();
    const description = this.redact(exchange.failure.description).slice(0, LONGEST_DESCRIPTION);
    return { ...exchange, failure: { ...exchange.failure, description } };
  }

  private async exchange(conversation: Conversation, options: RequestOptions): Promise<Exchange> {
    const { codec, provider } = this.parts;
    let result = undefined as Answered | Failed | undefined;
    let decoded: Decoded;
    try {
      decoded = await codec(this.callFor(conversation), async (request) => {
        result = await this.send(request, options);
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
    const answered = result as Answered;
    const exchange = judge(answered, decoded, provider.protocol);
    if (exchange.kind === "failure") return exchange;
    const description = this.watchOf(conversation)?.check(conversation.messages, exchange.reply, answered.body);
    return description ? failed({ kind: "history-dropped", description }, answered.usage) : exchange;
  }

  private async send(request: HttpRequest, { signal, onTokens, onUsage }: RequestOptions): Promise<Answered | Failed> {
    const { stream, requestTimeLimit } = this.options.connection;
    const { protocol } = this.parts.provider;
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
      const response = await this.parts.transport(stream ? protocol.askForStream(request) : request, controller.signal);
      const body = await readBody(response.body, protocol, {
        onTokens() {
          idleTimer.refresh();
          onTokens?.();
        },
        onUsage(soFar) {
          usage = usageOf(protocol, soFar) ?? usage;
          if (usage !== undefined) onUsage?.(usage);
        },
      });
      if (body.kind === "whole") return this.readWhole(response, body.text);
      if (response.status >= 300) return this.readWhole(response, JSON.stringify(body.json));
      const result = this.read(response, body.json, usage);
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

  private readWhole(response: HttpResponse, text: string): Answered | Failed {
    const { status, headers } = response;
    if (status >= 300) {
      const verdict = classifyResponse(status, headers, this.redactReply(text));
      if (verdict.kind !== "malformed-call") return failed(verdict);
      return { kind: "answered", body: {}, outcome: {}, malformed: verdict, unbilled: true };
    }
    const json = parseJson(text);
    if (isObject(json)) return this.read(response, json);
    if (!Array.isArray(json)) return failed({ kind: "transient", description: `HTTP ${status}, but no JSON: ${text}` });
    // Google streams a list, if a gateway drops the query that asks for events.
    const assembler = this.parts.provider.protocol.assembler();
    for (const event of asObjects(json)) assembler.add(event);
    return this.read(response, assembler.body());
  }

  /** The key is hidden only now, since a stream may bring it in pieces. */
  private read({ headers }: HttpResponse, json: JSONObject, streamedUsage?: Usage): Answered | Failed {
    const { protocol } = this.parts.provider;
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
