import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** Each reply comes in `bursts` over `ms`. A burst has `events`, each of which brings `text`. */
export type Replies = Readonly<{ ms: number; bursts: number; events: number; text: string }>;

const event = (type: string, fields: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

export const deltaOf = (text: string): string =>
  event("content_block_delta", { index: 0, delta: { type: "text_delta", text } });

/** A model on loopback that streams in Anthropic's protocol. */
export async function startStreamingModel(replies: Replies): Promise<Readonly<{ baseUrl: string; close(): void }>> {
  const server = createServer(async (request, response) => {
    const { messages } = (await json(request)) as Readonly<{ messages: readonly unknown[] }>;
    response.setHeader("content-type", "text/event-stream");
    Readable.from(reply(replies, (messages.length - 1) / 2)).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}

async function* reply({ ms, bursts, events, text }: Replies, turn: number): AsyncGenerator<string> {
  const start = performance.now();
  const usage = { input_tokens: 10_000 + 1500 * turn, output_tokens: 1 };
  yield event("message_start", { message: { role: "assistant", model: "scripted", content: [], usage } }) +
    event("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
  for (let burst = 1; burst <= bursts; burst++) {
    if (ms > 0) await sleep(Math.max(0, start + (ms * burst) / bursts - performance.now()));
    yield deltaOf(text).repeat(events);
  }
  const call = { type: "tool_use", id: `call_${turn}`, name: "bash", input: {} };
  yield event("content_block_stop", { index: 0 }) +
    event("content_block_start", { index: 1, content_block: call }) +
    event("content_block_stop", { index: 1 }) +
    event("message_delta", { delta: { stop_reason: "tool_use" }, usage: { output_tokens: bursts * events } }) +
    event("message_stop");
}
