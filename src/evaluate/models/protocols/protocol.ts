import type { JSONObject } from "@ai-sdk/provider";
import type { Usage } from "../../../results/store/record.ts";
import type { HttpRequest } from "../transport.ts";

/** What a known finish reason says that the model did. */
export type Finish = "complete" | "cut" | "malformed-call" | "refusal" | "recitation" | "context-overflow";

export interface Outcome {
  /** The finish reason, in the provider's word. */
  readonly reason?: string;
  /** Left out if the reason is missing, or not on the protocol's list. */
  readonly finish?: Finish;
  /** What the provider adds to the reason, such as the category of a refusal. */
  readonly detail?: string;
  /** An error that came with the status 200. */
  readonly error?: unknown;
  readonly servedModel?: string;
}

/** Joins a stream's events into the body that the server would have sent whole, so that one reader serves both. */
export interface Assembler {
  /** Gives the model's output that is new with this event. */
  add(event: JSONObject): string;
  body(): JSONObject;
}

/** How an API streams, and how it says that a reply ended. */
export interface Protocol {
  askForStream(request: HttpRequest): HttpRequest;
  assembler(): Assembler;
  /** The types of the events that end a stream. */
  readonly lastEvents?: readonly string[];
  /** Whether this event of a stream reports usage. */
  hasUsage(event: JSONObject): boolean;
  outcomeOf(body: JSONObject): Outcome;
  usageOf(body: JSONObject): Usage;
  /** The server closes the arguments of a call that was cut, so that it looks whole. */
  readonly closesCutCalls?: true;
}

export function finishReasons(reasons: Partial<Record<Finish, readonly string[]>>): ReadonlyMap<string, Finish> {
  return new Map(Object.entries(reasons).flatMap(([finish, names]) => names.map((name) => [name, finish as Finish])));
}

/** Adds fields to a request's JSON, without parsing a long conversation again. A field that it has already wins. */
export function withFields(request: HttpRequest, fields: JSONObject): HttpRequest {
  return { ...request, body: `${JSON.stringify(fields).slice(0, -1)},${request.body.slice(1)}` };
}
