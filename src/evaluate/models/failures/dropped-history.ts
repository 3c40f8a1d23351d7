import type { JSONObject, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Reply } from "../../agents/agent.ts";
import { asObject, asText } from "../protocols/json.ts";

/** No server's context is smaller, so a shorter conversation gives it no cause to drop anything. */
const SMALLEST_CONTEXT = 2000;
/** Servers behind one address may count the same text a little differently. */
const SHARE_THAT_MUST_STAY = 0.9;
/** Tokenizers make at least one token of nearly every word. */
const TOKENS_PER_WORD = 0.75;

/**
 * Notices a server that drops old messages to make a conversation fit, as Ollama does. The only sign is the count of
 * input tokens, so we keep a floor under what an honest count could be.
 */
export class HistoryWatch {
  private floor = 0;
  private messageCount = 0;
  private counts: number[] = [];
  private lastOutputTokens = 0;
  private upstream = "";
  /** For each reply so far, the most tokens that its reasoning can take up. */
  private readonly reasoning: number[] = [];

  /** Takes note of a reply to `messages`. If the model cannot have seen them all, says so instead. */
  check(messages: readonly LanguageModelV3Message[], reply: Reply, body: JSONObject): string | undefined {
    const { usage } = reply;
    const isOllama = body.system_fingerprint === "fp_ollama";
    const upstream = `${reply.servedModel} ${asText(body.provider)}`;
    // Another model or host has another tokenizer and template.
    const [counts, before] = upstream === this.upstream ? [this.counts, this.floor] : [[], 0];
    const added = messages.slice(this.messageCount);
    // Templates drop all reasoning at a new user message, and some keep only that of the last reply.
    const dropped = added.some(({ role }) => role === "user") ? this.reasoning : this.reasoning.slice(-2, -1);
    const text = added.flatMap(textsIn).join(" ");
    const floor = Math.max(0, before - sum(dropped)) + TOKENS_PER_WORD * (text.match(/\S+/g)?.length ?? 0);
    const mayBeFull = Math.max(0, ...counts) + this.lastOutputTokens + text.length >= SMALLEST_CONTEXT;

    const tokens = usage?.inputTokens ?? 0;
    // Cached tokens may have been reported apart.
    const isTooLow = usage !== undefined && tokens + usage.cacheReadTokens < floor;
    if (isTooLow && (isOllama || (mayBeFull && hasStoppedGrowing(counts, tokens)))) {
      const earlier = counts.length > 0 ? `, after ${counts.at(-1)} for a shorter conversation` : "";
      return `The server is dropping old messages: it counted ${tokens} input tokens${earlier}. Give it a larger context. \
For Ollama, set OLLAMA_CONTEXT_LENGTH, or num_ctx in the Modelfile.`;
    }
    this.floor = Math.max(floor, tokens * (isOllama ? 1 : SHARE_THAT_MUST_STAY));
    this.counts = usage ? [...counts, tokens] : counts;
    this.messageCount = messages.length;
    this.lastOutputTokens = usage?.outputTokens ?? 0;
    this.upstream = upstream;
    const hasReasoned = reply.reasoning || usage?.reasoningTokens || reply.text.includes("</think>");
    this.reasoning.push(hasReasoned ? Math.max(usage?.outputTokens ?? 0, (reply.reasoning ?? "").length / 2) : 0);
    return undefined;
  }
}

/** A count that has never changed is a made-up one, unless it is the size of a context. */
function hasStoppedGrowing(counts: readonly number[], tokens: number): boolean {
  if (tokens > (counts.at(-1) ?? 0) || counts.every((count) => count < SMALLEST_CONTEXT / 2)) return false;
  const isContextSize = tokens > SMALLEST_CONTEXT && Math.abs(tokens - 2 ** Math.round(Math.log2(tokens))) <= 4;
  return isContextSize || counts.some((count) => count !== tokens);
}

function textsIn({ role, content }: LanguageModelV3Message): string[] {
  if (role === "assistant" || role === "system") return [];
  return content.map(asObject).map((part) => asText(part.text ?? asObject(part.output).value));
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
