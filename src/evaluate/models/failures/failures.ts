import { codeOf, messageOf } from "../../../base/errors.ts";
import { asObject, asText, parseJson } from "../protocols/json.ts";
import type { HttpHeaders } from "../transport.ts";
import * as wordings from "./error-wordings.ts";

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
  /** A 404, a redirect or a web page that is not the API's own: a wrong address, or a proxy whose server is away. */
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

/** An error that is the model's doing: the server could not read its call. `written` is the call, if the server gave it. */
export type MalformedCall = Readonly<{ kind: "malformed-call"; description: string; written: string }>;

const HOUR_MS = 3_600_000;
/** Limits by the minute ask for less. */
const SHORTEST_QUOTA_WAIT_MS = 600_000;
/** More of an error than this is not searched, which bounds the time that the patterns take. */
const LONGEST_WORDS = 20_000;
const UNREACHABLE =
  /^(ECONNREFUSED|ENOTFOUND|E(HOST|NET)UNREACH|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|^ERR_SSL_WRONG|^UNABLE_TO_/;

/** A request that got no response, or only a part of one. */
export function classifyThrown(error: unknown): Failure {
  const code = codeOf(error) ?? "";
  const description = messageOf(error) || code;
  const isUnreachable = UNREACHABLE.test(code) || /^Proxy (response|Authentication)/.test(description);
  return { kind: isUnreachable ? "unreachable" : "transient", description };
}

/** A response whose status is not 2xx. */
export function classifyResponse(status: number, headers: HttpHeaders, text: string): Failure | MalformedCall {
  // Google wraps some errors in a list, and vLLM and Mistral have sent theirs bare.
  const json = asObject([parseJson(text)].flat()[0]);
  const error =
    json.error || (json.object === "error" || (json.message && (json.type || json.code)) ? json : undefined);
  if ((status === 404 && error === undefined) || status < 400) {
    return { kind: "not-found", status, description: `HTTP ${status}: ${text}` };
  }
  const verdict = classify(status, error ?? text, `HTTP ${status}`, headers);
  // A web page comes from a proxy or a firewall, and its words say nothing of the model or the account.
  if (!/^\s*</.test(text) || status === 429 || verdict.kind === "transient") return verdict;
  const kind = status === 413 ? "rejected" : status < 500 ? "not-found" : "transient";
  return { kind, status, description: `HTTP ${status}: ${text}` };
}

/** An error inside a response whose status was 200. Routers put the status that they mean in its code. */
export function classifyEmbedded(error: unknown, headers: HttpHeaders): Failure | MalformedCall {
  const { code, status_code } = asObject(error);
  const status = [code, status_code].map(Number).find((number) => number >= 400 && number < 600) ?? 200;
  return classify(status, error, status === 200 ? "Error in the response" : `Error ${status} in the response`, headers);
}

function classify(status: number, error: unknown, label: string, headers: HttpHeaders): Failure | MalformedCall {
  const words = wordsOf(error).slice(0, LONGEST_WORDS);
  const { message, code, failed_generation, metadata } = asObject(error);
  const said = asText(message) || (typeof error === "string" ? error : wordsOf(error));
  // This comes first, since such an error quotes the model, whose words could pass for any other kind.
  if ([200, 400, 422, 500, 502].includes(status) && wordings.MALFORMED_CALL.test(words)) {
    const written = asText(failed_generation) || /raw='(.*)', err=/s.exec(said)?.[1] || "";
    return { kind: "malformed-call", description: said, written };
  }
  const kind = kindOf(status, words);
  // OpenRouter gives a refusal's category, and the words of the server behind it, as metadata.
  const { reasons, raw } = asObject(metadata);
  const category = kind === "refusal" ? (wordings.REFUSAL_CODE.exec(words)?.[1] ?? reasons ?? asText(code)) : "";
  const notes = [String(category), asText(raw)].filter(Boolean).map((note) => ` (${note})`);
  const description = `${label}: ${said}${notes.join("")}`;
  const retryAfterMs = retryAfterOf(headers, words);
  if (kind === "rate-limit" && (wordings.DAILY_LIMIT.test(words) || (retryAfterMs ?? 0) >= SHORTEST_QUOTA_WAIT_MS)) {
    return { kind: "quota", description, status, retryAfterMs: untilReset(retryAfterMs, headers, words) };
  }
  return { kind, description, status, retryAfterMs };
}

function wordsOf(error: unknown): string {
  if (typeof error === "string") return error;
  return JSON.stringify(error, (name, value) => (wordings.QUOTING_FIELDS.includes(name) ? undefined : value));
}

/** An overflow and a refusal are scored against the model, so a doubtful case is neither. */
function kindOf(status: number, words: string): FailureKind {
  if (status === 402 || wordings.NO_CREDIT.test(words)) return "no-credit";
  if (status < 500 && wordings.SUSPENDED.test(words)) return "suspended";
  if (status === 429 || (status === 200 && /rate_limit/.test(words))) return "rate-limit";
  if (status === 401 || status === 404 || status === 407 || wordings.SERVER_SETUP.test(words)) return "bad-setup";
  if (status === 403) return /was flagged/.test(words) || wordings.REFUSAL_CODE.test(words) ? "refusal" : "bad-setup";
  if (wordings.OVERFLOW_CODE.test(words)) return "context-overflow";
  if (wordings.REFUSAL_CODE.test(words)) return "refusal";
  // llama.cpp says "Context size has been exceeded" when all its requests together fill the cache that they share.
  const isServersFault = status >= 500 && !words.includes("invalid_request_error");
  if (isServersFault || /server_error|rate_limit/.test(words)) return "transient";
  if (wordings.OVERFLOW.test(words)) return "context-overflow";
  if (wordings.REFUSAL.test(words)) return "refusal";
  const isBadRequest = status === 200 ? /invalid_request_error|model_not_found/.test(words) : status < 500;
  if (!isBadRequest || [408, 409, 425, 498, 499].includes(status)) return "transient";
  return wordings.BAD_SETUP.test(words) ? "bad-setup" : "rejected";
}

function retryAfterOf(headers: HttpHeaders, words: string): number | undefined {
  const header = String(headers["retry-after"] ?? "").trim();
  const candidates = [
    Number.parseFloat(String(headers["retry-after-ms"])),
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
    // Google gives it in the body.
    Number(/"retryDelay"\s*:\s*"([\d.]+)s"/.exec(words)?.[1]) * 1000,
  ];
  return candidates.find((ms) => ms >= 0);
}

/** The time until a daily limit is reset. If nothing says when, it is worth asking again in an hour. */
function untilReset(retryAfterMs: number | undefined, headers: HttpHeaders, words: string): number {
  // Google names a delay of seconds even then. Its day ends at midnight, Pacific time.
  if (wordings.GOOGLE_QUOTA.test(words) && !headers["retry-after"] && (retryAfterMs ?? 0) < SHORTEST_QUOTA_WAIT_MS) {
    const time = new Date().toLocaleTimeString("en-GB", { timeZone: "America/Los_Angeles", hourCycle: "h23" });
    return 24 * HOUR_MS - Date.parse(`1970-01-01T${time}Z`);
  }
  // OpenRouter gives the moment, in milliseconds.
  const resetMs = Number(headers["x-ratelimit-reset"] ?? /x-ratelimit-reset":"?(\d+)/i.exec(words)?.[1]) - Date.now();
  return retryAfterMs ?? (resetMs > 0 ? resetMs : HOUR_MS);
}
