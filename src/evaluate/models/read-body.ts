import type { Readable } from "node:stream";
import type { JSONObject } from "@ai-sdk/provider";
import { createParser } from "eventsource-parser";
import { isObject, parseJson } from "./protocols/json.ts";
import type { Protocol } from "./protocols/protocol.ts";
import { endsSomething, eventText, type Relay, takeOutput } from "./relay.ts";

/** About a million tokens, which is more than any model may write in one reply. */
const MOST_OUTPUT = 4 * 2 ** 20;
const LONGEST_STREAM = 256 * 2 ** 20;
const MOST_WITHOUT_TOKENS = 64 * 2 ** 20;
/** How long a server has to end its response after the last event, so that the connection can be used again. */
const LINGER_MS = 1000;
const STREAM_START = /^(:|data|event|id:|retry:|error:)/;

export interface Listeners {
  onTokens(): void;
  /** Gets the response so far. */
  onUsage(body: JSONObject): void;
  /** With one, a stream is read on past the most output that is kept. */
  readonly relay?: Pick<Relay, "onEvent" | "flush">;
}

export type Body =
  | Readonly<{ kind: "whole"; text: string }>
  /** `isEndless` if we stopped reading because the model did not stop writing. */
  | Readonly<{ kind: "streamed"; json: JSONObject; isEndless: boolean }>;

/** Reads a stream of events or a plain body, by what it begins with: servers do not always send what was asked for. */
export function readBody(source: Readable, protocol: Protocol, listeners: Listeners): Promise<Body> {
  const assembler = protocol.assembler();
  const { relay } = listeners;
  let [text, length, lengthAtTokens, outputLength] = ["", 0, 0, 0];
  let format: "whole" | "streamed" | undefined;
  let isOver = false;

  const onData = (data: string, name?: string): void => {
    if (isOver) return;
    isOver = data.trim() === "[DONE]";
    if (isOver) relay?.onEvent({ text: eventText(name, data), isMidReply: false });
    // What is not an object is a sign of life, such as "ping".
    if (!data.trimStart().startsWith("{")) return;
    const event = parseJson(data);
    if (!isObject(event)) throw new Error("The stream holds an event that is not JSON.");
    const isEnd = relay !== undefined && endsSomething(protocol, event);
    const output = (outputLength > MOST_OUTPUT && !isEnd ? takeOutput(event) : "") + assembler.add(event);
    outputLength += output.length;
    relay?.onEvent({ text: eventText(name, data), json: event, isMidReply: output !== "" && !isEnd });
    if (/\S/.test(output)) {
      lengthAtTokens = length;
      listeners.onTokens();
    }
    if (protocol.hasUsage(event)) listeners.onUsage(assembler.body());
    isOver =
      Boolean(event.error) || event.type === "error" || Boolean(protocol.lastEvents?.includes(String(event.type)));
  };
  const parser = createParser({
    onEvent: ({ data, event }) => onData(data, event),
    // llama.cpp has sent its errors in a field of their own.
    onError: ({ field, value }) => field === "error" && onData(`{"error":${value}}`),
  });

  return new Promise((resolve, reject) => {
    const finish = (isEndless = false) => resolve({ kind: "streamed", json: assembler.body(), isEndless });
    const onChunk = (chunk: string): void => {
      length += chunk.length;
      if (length - lengthAtTokens > MOST_WITHOUT_TOKENS) throw new Error("The response is too large to be a reply.");
      text = format === undefined ? (text + chunk).trimStart() : text + chunk;
      if (format === undefined && text.length >= "retry:".length)
        format = STREAM_START.test(text) ? "streamed" : "whole";
      if (format !== "streamed") return;
      parser.feed(text);
      text = "";
      if (isOver) {
        finish();
        const timer = setTimeout(() => source.destroy(), LINGER_MS).unref();
        source.once("close", () => clearTimeout(timer));
      } else if ((outputLength > MOST_OUTPUT && relay === undefined) || length > LONGEST_STREAM) {
        if (lengthAtTokens === 0) throw new Error("The stream holds nothing but white space.");
        isOver = true;
        finish(true);
        source.destroy();
      } else {
        const room = relay?.flush();
        if (room !== undefined) source.pause();
        void room?.then(() => source.resume());
      }
    };
    const onEnd = (): void => {
      if (format !== "streamed") resolve({ kind: "whole", text });
      else {
        // The last event may lack its empty line.
        parser.feed("\n\n");
        finish();
      }
    };
    const guarded = (step: () => void): void => {
      try {
        if (!isOver) step();
      } catch (error) {
        isOver = true;
        reject(error);
        source.destroy();
      }
    };
    const decoder = new TextDecoder();
    source.on("data", (chunk: Buffer) => guarded(() => onChunk(decoder.decode(chunk, { stream: true }))));
    source.on("end", () => guarded(onEnd)).on("error", reject);
  });
}
