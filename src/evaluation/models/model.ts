import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3, LanguageModelV3CallOptions, SharedV3Warning } from "@ai-sdk/provider";
import type { Reporter } from "../../base/reporter.ts";
import type { StopReason } from "../../records/record.ts";
import type { Reply } from "../agent.ts";
import type { Blocker, Session } from "../session.ts";
import type { Connection, Settings } from "../settings.ts";
import { checkKey, keyFor, redactor, serverFor } from "./access.ts";
import { type Conversation, toAssistantMessage, toReply } from "./conversation.ts";
import { classify, type Failure } from "./failures.ts";
import { type Generated, generate } from "./generate.ts";
import { findProvider, type Provider } from "./providers.ts";
import { createTransport } from "./transport.ts";

export type Turn =
  /** With a `stopReason`, this reply is the attempt's last. */
  | Readonly<{ kind: "replied"; reply: Reply; stopReason?: StopReason }>
  | Readonly<{ kind: "failed"; stopReason: StopReason; problem?: string; blocker?: Blocker }>;

export interface ModelOptions {
  readonly settings: Settings;
  readonly connection: Connection;
  /** Taken from the provider's environment variable if left out. */
  readonly apiKey?: string;
  readonly reporter: Reporter;
}

/** Local servers are given keys such as "test", and hiding that word would change what the model said. */
const SHORTEST_KEY_HIDDEN_IN_REPLIES = 12;
const SHORTEST_KEY_HIDDEN_IN_ERRORS = 3;
const LONGEST_BACK_OFF_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
const LONGEST_DESCRIPTION = 1000;

/** A model behind its provider's API, shared by a run's attempts. */
export class Model {
  private readonly warnings = new Set<string>();
  private hasReplied = false;

  private constructor(
    private readonly id: string,
    readonly server: string,
    private readonly sdk: LanguageModelV3,
    private readonly provider: Provider,
    private readonly options: ModelOptions,
    /** Hides the key in a text that is about to be logged. */
    readonly redact: (text: string) => string,
  ) {}

  /** Sends nothing yet. */
  static async open(id: string, options: ModelOptions): Promise<Model> {
    const { provider, name } = findProvider(id);
    const baseURL = serverFor(id, options.connection.baseUrl);
    const apiKey = options.apiKey?.trim() || keyFor(provider);
    checkKey(id, apiKey);
    const fetch = createTransport(redactor(apiKey, SHORTEST_KEY_HIDDEN_IN_REPLIES));
    const sdk = await provider.load(name, { baseURL, apiKey, fetch });
    return new Model(id, baseURL, sdk, provider, options, redactor(apiKey, SHORTEST_KEY_HIDDEN_IN_ERRORS));
  }

  /** Gets the next reply and adds it to the conversation, waiting out failures that may pass. */
  async ask(conversation: Conversation, { signal, clock, hasBegun }: Session): Promise<Turn> {
    const { connection, reporter } = this.options;
    for (let retries = 0; ; retries++) {
      const sentAt = performance.now();
      const result = await this.send(conversation, signal);
      if (!("kind" in result)) return this.accept(result, conversation);
      const description = this.redact(result.description).replace(/\s+/g, " ").slice(0, LONGEST_DESCRIPTION);
      const waitMs = retries < connection.retries ? waitBeforeRetry(result, retries) : undefined;
      clock.excuse(sentAt, performance.now() + (waitMs ?? 0));
      if (waitMs === undefined) return this.giveUp({ ...result, description }, retries + 1, hasBegun);
      const notice = `${description} (trying again in ${(waitMs / 1000).toFixed(1)} s)`;
      reporter[waitMs > LONGEST_BACK_OFF_MS ? "info" : "debug"](notice);
      if (retries === 3)
        this.warnOnce(`${this.server} keeps failing, and is being retried: ${description}`, result.kind);
      await sleep(waitMs, undefined, { signal });
    }
  }

  private async send(conversation: Conversation, signal: AbortSignal): Promise<Generated | Failure> {
    const { stream, requestTimeLimit } = this.options.connection;
    const request = new AbortController();
    const abort = () => request.abort();
    const timer = setTimeout(abort, requestTimeLimit * 1000);
    signal.addEventListener("abort", abort);
    try {
      return await generate(this.sdk, { ...this.callFor(conversation), abortSignal: request.signal }, stream);
    } catch (error) {
      signal.throwIfAborted();
      if (request.signal.aborted) return { kind: "transient", description: `No reply within ${requestTimeLimit} s.` };
      return classify(error);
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

  private accept({ content, usage, finishReason, warnings, bodies }: Generated, conversation: Conversation): Turn {
    this.hasReplied = true;
    for (const warning of warnings) this.warnOnce(`${this.id}: ${describeWarning(warning)}`);
    const message = toAssistantMessage(content);
    conversation.addReply(this.provider.afterReceiving?.(message, bodies) ?? message);
    const reply = toReply(content, usage);
    if (finishReason.unified === "content-filter") return { kind: "replied", reply, stopReason: "refusal" };
    const overflowed = finishReason.raw === "model_context_window_exceeded";
    return { kind: "replied", reply, stopReason: overflowed ? "context-overflow" : undefined };
  }

  private giveUp({ kind, description }: Failure, tries: number, hasBegun: boolean): Turn {
    if (hasBegun && (kind === "context-overflow" || kind === "refusal")) return { kind: "failed", stopReason: kind };
    const errored = (problem: string, blocker?: Blocker): Turn => ({
      kind: "failed",
      stopReason: "errored",
      problem,
      blocker,
    });
    const said = `${this.id} at ${this.server}: ${description}`;
    // The first request is the same for every sample, so the fault lies in the run's set-up or the account.
    if (kind === "context-overflow") {
      return errored(`${said}\nNot even the first request fits. Check the server's context and --max-output-tokens.`);
    }
    if (kind === "refusal") return errored(`${said}\nThe first request was blocked. Check the account's access.`);
    if (kind === "bad-setup") {
      return errored(
        `${said}\nCheck the model's name, its options, the base URL and ${this.provider.keyVariables[0]}.`,
        "input",
      );
    }
    // A server that has never answered is more likely a wrong address than an outage.
    const isBlocked = kind === "no-credit" || (kind === "unreachable" && !this.hasReplied);
    return errored(tries > 1 ? `${said} (tried ${tries} times)` : said, isBlocked ? "work" : undefined);
  }

  private warnOnce(text: string, topic = text): void {
    if (!this.warnings.has(topic)) this.options.reporter.warn(text);
    this.warnings.add(topic);
  }
}

/** Undefined if asking again is of no use. */
function waitBeforeRetry({ kind, retryAfterMs }: Failure, retries: number): number | undefined {
  if (kind !== "transient" && kind !== "rate-limit" && kind !== "unreachable") return undefined;
  if (retryAfterMs !== undefined) return retryAfterMs <= LONGEST_RETRY_AFTER_MS ? retryAfterMs : undefined;
  // Rate limits are counted by the minute, so their waits must add up to more than one.
  const backOffMs = Math.min(LONGEST_BACK_OFF_MS, (kind === "rate-limit" ? 2000 : 250) * 2 ** retries);
  // The jitter keeps attempts that failed together from coming back together.
  return backOffMs * (0.5 + Math.random() / 2);
}

function describeWarning(warning: SharedV3Warning): string {
  if (warning.type === "other") return warning.message;
  return warning.details ?? `${warning.feature} is not supported, and is ignored.`;
}
