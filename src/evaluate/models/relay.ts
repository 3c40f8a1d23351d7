import type { JSONObject, LanguageModelV3Content } from "@ai-sdk/provider";
import { isObject } from "./protocols/json.ts";
import type { Protocol } from "./protocols/protocol.ts";

/** A request that a program has written, with what is needed to send it and to read its response. */
export interface Forwarded {
  /** Below the base URL. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  readonly protocol: Protocol;
  keyHeader(key: string): Record<string, string>;
  contentOf(response: JSONObject): LanguageModelV3Content[];
}

export interface StreamEvent {
  /** As a stream spells it, with its empty line. */
  readonly text: string;
  readonly json?: JSONObject;
  /** It brings output, and does not end the reply or a part of it. */
  readonly isMidReply: boolean;
}

/** Gets a response as it is read, to pass it on. */
export interface Relay {
  onWhole(status: number, text: string): void;
  onEvent(event: StreamEvent): void;
  /** Called whenever all that has arrived is read, and more is to come. Reading waits for the promise, if there is one. */
  flush(): Promise<void> | undefined;
}

const OUTPUT_FIELDS = /^(text|content|delta|thinking|reasoning(_content)?|partial_json|arguments)$/;

export function eventText(name: string | undefined, data: string): string {
  return `${name ? `event: ${name}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
}

export function endsSomething(protocol: Protocol, event: JSONObject): boolean {
  const alone = protocol.assembler();
  alone.add(event);
  const { reason, error } = protocol.outcomeOf(alone.body());
  return Boolean(reason || error) || String(event.type).endsWith(".done");
}

/** Takes the model's output out of an event, and gives it. What is left still says how the reply ended and what it used. */
export function takeOutput(value: unknown): string {
  if (Array.isArray(value)) return value.map(takeOutput).join("");
  if (!isObject(value)) return "";
  let output = "";
  for (const [name, field] of Object.entries(value)) {
    const isOutput = typeof field === "string" && OUTPUT_FIELDS.test(name);
    output += isOutput ? field : takeOutput(field);
    if (isOutput) value[name] = "";
  }
  return output;
}
