import type { JSONObject } from "@ai-sdk/provider";
import { asCount, asObject, asObjects, assignPresent, asText } from "./json.ts";
import { type Assembler, finishReasons, type Protocol } from "./protocol.ts";

export const GOOGLE_FINISH_REASONS = finishReasons({
  complete: ["STOP"],
  cut: ["MAX_TOKENS", "CONTINUATION"],
  "malformed-call": ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS"],
  refusal: ["SAFETY", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"],
  recitation: ["RECITATION"],
});

/** Gemini's `generateContent`. */
export const googleContent: Protocol = {
  askForStream: (request) => ({
    ...request,
    url: request.url.replace(/:generateContent$/, ":streamGenerateContent?alt=sse"),
  }),
  assembler,
  hasUsage: (event) => Boolean(event.usageMetadata),
  outcomeOf(body) {
    const [candidate = {}] = asObjects(body.candidates);
    const feedback = asObject(body.promptFeedback);
    const blockReason = asText(feedback.blockReason).replace("BLOCK_REASON_UNSPECIFIED", "");
    const reason = asText(candidate.finishReason) || blockReason;
    const isPromptBlocked = !candidate.finishReason && blockReason !== "";
    const finish = isPromptBlocked ? "refusal" : GOOGLE_FINISH_REASONS.get(reason);
    const blocked = asObjects((isPromptBlocked ? feedback : candidate).safetyRatings).filter(({ blocked }) => blocked);
    const detail =
      finish === "refusal"
        ? [reason, ...blocked.map(({ category }) => asText(category))].join(", ")
        : asText(candidate.finishMessage);
    return { reason, finish, detail, error: body.error, servedModel: asText(body.modelVersion) };
  },
  usageOf(body) {
    const usage = asObject(body.usageMetadata);
    const reasoningTokens = asCount(usage.thoughtsTokenCount);
    const inputTokens = asCount(usage.promptTokenCount) + asCount(usage.toolUsePromptTokenCount);
    const counted = asCount(usage.candidatesTokenCount) + reasoningTokens;
    return {
      inputTokens,
      outputTokens: Math.max(counted, asCount(usage.totalTokenCount) - inputTokens),
      cacheReadTokens: asCount(usage.cachedContentTokenCount),
      cacheWriteTokens: 0,
      reasoningTokens,
    };
  },
};

function assembler(): Assembler {
  const response: JSONObject = {};
  const usageMetadata: JSONObject = {};
  const candidate: JSONObject = {};
  const parts: JSONObject[] = [];
  return {
    add(event) {
      const [piece = {}] = asObjects(event.candidates);
      assignPresent(response, event);
      assignPresent(usageMetadata, asObject(event.usageMetadata));
      assignPresent(candidate, piece);
      let output = "";
      for (const part of asObjects(asObject(piece.content).parts)) {
        output += part.functionCall ? JSON.stringify(part.functionCall) : asText(part.text);
        const last = parts.at(-1);
        const continues = typeof last?.text === "string" && typeof part.text === "string";
        // A signature belongs to the text before it, and two of them must not be joined.
        if (continues && !last.thought === !part.thought && !(last.thoughtSignature && part.thoughtSignature)) {
          assignPresent(last, { ...part, text: asText(last.text) + asText(part.text) });
        } else parts.push(part);
      }
      return output;
    },
    body: () => ({ ...response, usageMetadata, candidates: [{ ...candidate, content: { parts } }] }),
  };
}

/** The SDK gets the content alone: on the finish reason CONTINUATION it would send further requests by itself. */
export function contentForSdk(body: JSONObject): JSONObject {
  const parts = asObjects(asObject(asObjects(body.candidates)[0]?.content).parts);
  return { candidates: [{ content: { role: "model", parts } }] };
}
