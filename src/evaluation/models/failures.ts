import { AISDKError, APICallError } from "@ai-sdk/provider";
import { codeOf, messageOf } from "../../base/errors.ts";

export type FailureKind =
  | "context-overflow"
  | "refusal"
  /** A key, model name or option that no attempt will get past. */
  | "bad-setup"
  | "no-credit"
  | "rate-limit"
  | "unreachable"
  | "transient"
  /** The server refuses this request, and would again. */
  | "rejected";

export type Failure = Readonly<{ kind: FailureKind; description: string; retryAfterMs?: number }>;

// Providers tell these cases apart only in words, and often share one status between them.
const OVERFLOW =
  /context[_ ](length|window|size|limit)|prompt is too long|input is too long|input token count.*exceeds|maximum (model|prompt) length|request_too_large/i;
const REFUSAL = /content[_ ](filter|policy|management)|cyber_policy|usage polic|was flagged/i;
const NO_CREDIT =
  /insufficient_quota|credit balance is too low|billing_(error|hard_limit)|reached your specified API usage/i;
const BAD_SETUP =
  /api[_ ]key|model_not_found|(invalid|unknown|not a valid|no such) model|\bmodel\b[^\n]{0,120}?(does not exist|not found)|unsupported_(parameter|value)|must be verified/i;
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
  const description = (error instanceof Error ? error.message : JSON.stringify(error)) || String(codeOf(cause));
  if (UNREACHABLE.includes(codeOf(cause) ?? "")) return { kind: "unreachable", description };
  return { kind: kindInWords(description) ?? "transient", description };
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
    return typeof error === "object" && error !== null ? JSON.stringify(error) : body;
  } catch {
    return body;
  }
}

function kindOf(status: number, words: string): FailureKind {
  if (status === 402 || NO_CREDIT.test(words)) return "no-credit";
  if (status === 429) return "rate-limit";
  if (status === 401 || status === 404 || (status >= 300 && status < 400)) return "bad-setup";
  if (OVERFLOW.test(words)) return "context-overflow";
  // A refusal is scored against the model, so an error page or a closed account that cites a policy is not one.
  if (status === 403 ? /was flagged/.test(words) : status < 500 && REFUSAL.test(words)) return "refusal";
  if (status < 300 || status >= 500 || status === 408 || status === 409 || /server_error|rate_limit/.test(words)) {
    return "transient";
  }
  return status === 403 || BAD_SETUP.test(words) ? "bad-setup" : "rejected";
}

function kindInWords(words: string): FailureKind | undefined {
  if (NO_CREDIT.test(words)) return "no-credit";
  if (OVERFLOW.test(words)) return "context-overflow";
  return REFUSAL.test(words) ? "refusal" : undefined;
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
