import type { JSONObject, LanguageModelV3Message } from "@ai-sdk/provider";
import { InputError } from "../../base/errors.ts";
import type { ReasoningEffort } from "../settings.ts";
import { anthropicMessages, messageForSdk } from "./protocols/anthropic-messages.ts";
import { chatCodec } from "./protocols/chat-codec.ts";
import { chatCompletions } from "./protocols/chat-completions.ts";
import { type Access, type Codec, sdkCodec } from "./protocols/codec.ts";
import { contentForSdk, googleContent } from "./protocols/google-content.ts";
import { openaiResponses, responseForSdk } from "./protocols/openai-responses.ts";
import type { Protocol } from "./protocols/protocol.ts";

/** What differs between providers. Each one's SDK is loaded only when it is used. */
export interface Provider {
  /** The first of these that is set holds the key. */
  readonly keyVariables: readonly [string, ...string[]];
  readonly urlVariable?: string;
  /** A provider without one is the user's own server, which may need no key. */
  readonly defaultUrl?: string;
  /** The name under which its SDK looks for `options`. */
  readonly optionsKey: string;
  readonly protocol: Protocol;
  /** What the API's paths are added to, if that is not the base URL as it was given. */
  rootOf?(baseUrl: string): string;
  load(name: string, access: Access): Promise<Codec>;
  options(name: string, effort: ReasoningEffort | undefined): JSONObject;
  beforeSending?(messages: readonly LanguageModelV3Message[]): LanguageModelV3Message[];
}

/** For models that take a number of thinking tokens, and no effort. */
const THINKING_BUDGETS = {
  none: 0,
  minimal: 1024,
  low: 4096,
  medium: 10_000,
  high: 16_000,
  xhigh: 24_000,
  max: 24_000,
};

const anthropic: Provider = {
  keyVariables: ["ANTHROPIC_API_KEY"],
  urlVariable: "ANTHROPIC_BASE_URL",
  defaultUrl: "https://api.anthropic.com/v1",
  optionsKey: "anthropic",
  protocol: anthropicMessages,
  // Anthropic's own clients take the URL without the version, and so does the manual of many a gateway.
  rootOf: (given) => (/\/v\d\w*$/.test(new URL(given).pathname) ? given : `${given}/v1`),
  async load(name, access) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return sdkCodec((fetch) => createAnthropic({ ...access, fetch })(name), messageForSdk);
  },
  options(name, effort) {
    if (effort === undefined) return {};
    if (effort === "none") return { thinking: { type: "disabled" } };
    if (/claude-(3|(sonnet|opus|haiku)-4(-[015])?(-\d{8}|-latest|$))/.test(name)) {
      return { thinking: { type: "enabled", budgetTokens: THINKING_BUDGETS[effort] } };
    }
    // Newer models return no reasoning text unless it is asked for.
    return { thinking: { type: "adaptive", display: "summarized" }, effort: effort === "minimal" ? "low" : effort };
  },
  /** Anthropic caches only up to a mark. The first mark serves every attempt, and the last one the next turn. */
  beforeSending(messages) {
    const marked = [messages.find(({ role }) => role === "user"), messages.at(-1)];
    const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
    return messages.map((message) => (marked.includes(message) ? { ...message, providerOptions } : message));
  },
};

const openai: Provider = {
  keyVariables: ["OPENAI_API_KEY"],
  urlVariable: "OPENAI_BASE_URL",
  defaultUrl: "https://api.openai.com/v1",
  optionsKey: "openai",
  protocol: openaiResponses,
  async load(name, access) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return sdkCodec((fetch) => createOpenAI({ ...access, fetch }).responses(name), responseForSdk);
  },
  options(name, effort) {
    const reasons = effort !== undefined || /^(o\d|gpt-([5-9]|\d\d)(?!-chat))/.test(name);
    // With nothing stored by OpenAI, reasoning comes back encrypted, and we send it again.
    return {
      store: false,
      ...(reasons && { forceReasoning: true, reasoningEffort: effort, reasoningSummary: "auto" }),
    };
  },
};

const google: Provider = {
  keyVariables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
  defaultUrl: "https://generativelanguage.googleapis.com/v1beta",
  optionsKey: "google",
  protocol: googleContent,
  async load(name, access) {
    const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
    return sdkCodec((fetch) => createGoogleGenerativeAI({ ...access, fetch })(name), contentForSdk);
  },
  options(name, effort) {
    if (effort === "none") return { thinkingConfig: { thinkingBudget: 0 } };
    if (effort === undefined)
      return /gemini-(?!1\.|2\.0)/.test(name) ? { thinkingConfig: { includeThoughts: true } } : {};
    const amount = name.includes("gemini-2.5")
      ? { thinkingBudget: THINKING_BUDGETS[effort] }
      : { thinkingLevel: effort };
    return { thinkingConfig: { includeThoughts: true, ...amount } };
  },
};

const openaiCompatible: Provider = {
  // Not OPENAI_API_KEY: that key must not travel to whatever server is named.
  keyVariables: ["OPENAI_COMPATIBLE_API_KEY"],
  optionsKey: "openaiCompatible",
  protocol: chatCompletions,
  load: async (name, access) => chatCodec(name, access),
  options: (_name, effort) => ({ reasoningEffort: effort }),
};

export const PROVIDERS = new Map(Object.entries({ anthropic, openai, google, "openai-compatible": openaiCompatible }));

/** Splits `provider/name`. The name may hold further slashes. */
export function findProvider(model: string): { provider: Provider; name: string } {
  const [prefix = "", ...rest] = model.split("/");
  const provider = PROVIDERS.get(prefix);
  const name = rest.join("/");
  if (provider !== undefined && name.trim() !== "") return { provider, name };
  const forms = [...PROVIDERS.keys()].map((known) => `${known}/NAME`).join(", ");
  throw new InputError(`Unknown model "${model}". Write it as one of: ${forms}.`);
}
