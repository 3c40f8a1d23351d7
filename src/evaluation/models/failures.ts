import { AISDKError, APICallError } from "@ai-sdk/provider";
import { codeOf, messageOf } from "../../base/errors.ts";

export type FailureKind =
  | "context-overflow"
  | "refusal"
  | "recitation"
  /** A key, model name or option that no attempt will get past. */
  | "bad-setup"
  | "no-credit"
  /** The account is closed or deactivated. */
  | "suspended"
  /** A daily limit. `retryAfterMs` is the time until it is reset. */
  | "quota"
  | "rate-limit"
  /** A 404 or a redirect that is not the API's own: a wrong address, or a proxy whose server is away. */
  | "not-found"
  /** A response with the status 200 that is no evidence of what the model did. */
  | "unusable"
  /** The server left out old messages, and did not say so. */
  | "history-dropped"
  | "unreachable"
  | "transient"
  /** The server refuses this request, and would again. */
  | "rejected";

export type Failure = Readonly<{ kind: FailureKind; description: string; status?: number; retryAfterMs?: number }>;

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

// A code holds under any status: the SDKs make one up for an error inside a stream.
const OVERFLOW_CODE = /context_length_exceeded|exceed_context_size_error|request_too_large/;
const REFUSAL_CODE = /"(content_filter|content_policy_violation|cyber_policy|bio_policy)"/;
// Providers tell the other cases apart only in words, and often share one status between them.
const OVERFLOW = anyOf(
  "context[_ ](length|window|size|limit)",
  "(prompt|input) (is )?too (long|large)",
  "(input|prompt) token count.*exceeds",
  "maximum (model|prompt|allowed input) length",
  "reduce the length of the messages",
  "exceeded model token limit",
  "max_new_tokens` must be <=",
  "max_tokens must be at least 1",
);
const REFUSAL = /content[_ ](filter|policy|management)|usage polic|was flagged/i;
const NO_CREDIT = anyOf(
  "insufficient_quota",
  "billing_(error|hard_limit)",
  "credit_balance_exhausted|credit balance is too low|credits are depleted",
  "spend_limit_(exceeded|reached)|organization_usage_limit_exceeded",
  "reached your (specified )?(workspace )?API usage limit",
  // Google's quota for a model that the account's plan does not include.
  String.raw`quota.*limit: 0(?![\d.])`,
);
const BAD_SETUP = anyOf(
  "api[_ ]key",
  "model_not_found|(invalid|unknown|not a valid|no such) model",
  String.raw`\bmodel\b[^\n]{0,120}?not (exist|found)`,
  "unsupported_(parameter|value)",
  "must be verified",
);
/** Fields of an error that repeat the conversation, whose words say nothing about the failure. */
const QUOTING_FIELDS = ["failed_generation", "flagged_input", "data"];
const BAD_OPTIONS = ["AI_InvalidArgumentError", "AI_UnsupportedFunctionalityError"];
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EHOSTUNREACH", "ENETUNREACH", "EAI_AGAIN"];

export function classify(error: unknown): Failure {
  if (APICallError.isInstance(error) && error.statusCode !== undefined)
    return classifyResponse(error, error.statusCode);
  const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
  if (AISDKError.isInstance(error) && BAD_OPTIONS.includes(error.name)) {
    return {
      kind: "bad-setup",
      description: cause === error ? error.message : `${error.message}: ${messageOf(cause)}`,
    };
  }
  // An error inside a stream arrives as the server's own object.
  if (!(error instanceof Error)) return { kind: kindOf(200, wordsOf(error)), description: wordsOf(error) };
  const kind = UNREACHABLE.includes(codeOf(cause) ?? "") ? "unreachable" : "transient";
  return { kind, description: error.message || String(codeOf(cause)) };
}

function classifyResponse(error: APICallError, status: number): Failure {
  const body = error.responseBody ?? "";
  // A response that could not be parsed may be a reply, whose words say nothing about the failure.
  const isError = status >= 300 || /^\s*\{\s*"error"/.test(body);
  const said = status >= 300 && error.message !== "" ? error.message : `${error.message} ${body}`.trim();
  const words = isError ? `${error.message} ${errorPartOf(body)}` : "";
  return { kind: kindOf(status, words), description: `HTTP ${status}: ${said}`, retryAfterMs: retryAfterOf(error) };
}

/** OpenAI may put an error inside a whole response object, beside text that is not about it. */
function errorPartOf(body: string): string {
  try {
    const { error } = JSON.parse(body) as { error?: unknown };
    return typeof error === "object" && error !== null ? wordsOf(error) : body;
  } catch {
    return body;
  }
}

function wordsOf(error: unknown): string {
  return JSON.stringify(error, (name, value) => (QUOTING_FIELDS.includes(name) ? undefined : value)) ?? "";
}

/** An overflow and a refusal are scored against the model, so a doubtful case is neither. */
function kindOf(status: number, words: string): FailureKind {
  if (status === 402 || NO_CREDIT.test(words)) return "no-credit";
  if (status === 429) return "rate-limit";
  if (status === 401 || status === 404 || (status >= 300 && status < 400)) return "bad-setup";
  // A closed account cites a policy too.
  if (status === 403) return /was flagged/.test(words) ? "refusal" : "bad-setup";
  if (OVERFLOW_CODE.test(words)) return "context-overflow";
  if (REFUSAL_CODE.test(words)) return "refusal";
  // llama.cpp says "Context size has been exceeded" when all its requests together fill the cache that they share.
  const isServersFault = status >= 500 && !words.includes("invalid_request_error");
  if (isServersFault || /server_error|rate_limit/.test(words)) return "transient";
  if (OVERFLOW.test(words)) return "context-overflow";
  if (REFUSAL.test(words)) return "refusal";
  if (status < 300 || status >= 500 || status === 408 || status === 409) return "transient";
  return BAD_SETUP.test(words) ? "bad-setup" : "rejected";
}

function retryAfterOf({ responseHeaders = {}, responseBody = "" }: APICallError): number | undefined {
  const header = responseHeaders["retry-after"]?.trim() ?? "";
  const candidates = [
    Number.parseFloat(responseHeaders["retry-after-ms"] ?? ""),
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
    // Google gives it in the body.
    Number(/"retryDelay"\s*:\s*"([\d.]+)s"/.exec(responseBody)?.[1]) * 1000,
  ];
  return candidates.find((ms) => ms >= 0);
}
