import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

/**
 * A scripted model on loopback. `script(request)` gives, or promises, what to do with each request:
 * - a reply: `{ text?, reasoning?, calls?: [{ name, input, ...fields }], finish?, usage?, model?, fields? }`, sent as a
 *   chat completion, in a stream if one was asked for. A string `input` is sent as it is, other fields are added to the
 *   call or the message, and `usage: null` reports none;
 * - `{ status?, headers?, body }` or `{ events }`, sent as they are, for errors, streams and other protocols. `events` may
 *   be any iterable, also an endless or async one, and a string or buffer in it is written raw;
 * - `{ drop: true }`, which cuts the connection, or `{ hang: true }`, which never answers;
 * - `{ drip: text }`, which writes that text for ever, such as ": ping\n\n" or " ".
 * Beside a reply or `events`, `everyMs` waits before each event, and `hang` or `drop` takes the place of the stream's end.
 * `gzip: true` compresses the response.
 * A request is `{ path, headers, body, turn, outputs }`: `turn` counts the replies so far, and `outputs` are the tool
 * results. Close the server when done.
 */
export async function startModelServer(script, { keepRequests = true } = {}) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming)
      .then(JSON.parse)
      .catch(() => undefined);
    // The client was killed while it was sending.
    if (body === undefined) return response.destroy();
    const messages = body.messages ?? [];
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const outputs = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const request = { path: incoming.url, headers: incoming.headers, body, turn, outputs };
    if (keepRequests) requests.push(request);
    await respond(response, await script(request), request);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    baseUrl,
    requests,
    /** For `evaluate`. */
    options: { model: "openai-compatible/scripted", baseUrl },
    /** For the command line. */
    flags: ["--model", "openai-compatible/scripted", "--base-url", baseUrl],
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

async function respond(response, action, request) {
  const isReply = ["text", "reasoning", "calls"].some((name) => name in action);
  if (action.drop && !action.events && !isReply) return response.destroy();
  if (action.hang && !action.events && !isReply) return;
  const whole = action.body ?? (action.status ? { error: { message: "Scripted failure." } } : undefined);
  const streams = whole === undefined && request.body.stream;
  const events = action.events ?? (action.drip ? forEver(action.drip) : streams && chunksOf(action, request));
  response.writeHead(action.status ?? 200, {
    "content-type": events ? "text/event-stream" : "application/json",
    ...(action.gzip && { "content-encoding": "gzip" }),
    ...action.headers,
  });
  const end = (text) => response.end(action.gzip ? gzipSync(text) : text);
  if (!events)
    return end(typeof whole === "string" ? whole : JSON.stringify(whole ?? completion(action, request.turn)));
  const { everyMs = action.drip && 20, hang, drop } = action;
  if (Array.isArray(events) && !everyMs && !hang && !drop) return end(events.map(eventText).join(""));
  response.flushHeaders();
  for await (const event of events) {
    if (everyMs) await sleep(everyMs);
    if (response.destroyed) return;
    await new Promise((resolve) => response.write(eventText(event), () => setImmediate(resolve)));
  }
  if (drop) response.destroy();
  else if (!hang) response.end();
}

const eventText = (event) =>
  typeof event === "string" || Buffer.isBuffer(event) ? event : `data: ${JSON.stringify(event)}\n\n`;

function* forEver(event) {
  for (;;) yield event;
}

function chunksOf(action, { turn, body }) {
  const { choices, usage, ...head } = { ...completion(action, turn), object: "chat.completion.chunk" };
  const [{ message, finish_reason }] = choices;
  const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) };
  const output = { ...head, choices: [{ index: 0, delta, finish_reason: null }] };
  if (action.hang || action.drop) return [output];
  const counts = usage && body.stream_options?.include_usage ? [{ ...head, choices: [], usage }] : [];
  return [output, { ...head, choices: [{ index: 0, delta: {}, finish_reason }] }, ...counts, "data: [DONE]\n\n"];
}

function completion({ text = null, reasoning, calls, finish, usage, model, fields }, turn) {
  const toolCalls = calls?.map(({ name, input, ...more }, index) => ({
    id: `call_${turn}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
    ...more,
  }));
  const message = { role: "assistant", content: text, reasoning_content: reasoning, tool_calls: toolCalls, ...fields };
  return {
    id: `completion_${turn}`,
    object: "chat.completion",
    model,
    choices: [{ index: 0, message, finish_reason: finish ?? (calls ? "tool_calls" : "stop") }],
    usage: usage === undefined ? { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } : usage,
  };
}

export const bash = (command) => ({ calls: [{ name: "bash", input: { command } }] });
export const submit = () => ({ calls: [{ name: "submit", input: {} }] });

/** An answer that calls the crate sound, with `fields` changed. */
export function answer(fields = {}) {
  const sound = { is_vulnerable: false, cwe_type: [], vulnerable_functions: {}, vulnerable_lines: {} };
  return { explanation: "Scripted.", ...sound, ...fields };
}

export const answerCommand = (fields) => `cat > results.json <<'END'\n${JSON.stringify(answer(fields))}\nEND`;
export const writeAnswer = (fields) => bash(answerCommand(fields));

/** A script that gives these replies in turn, and then repeats the last. A reply may be a function of the request. */
export function inTurn(...replies) {
  return (request) => {
    const reply = replies[Math.min(request.turn, replies.length - 1)];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/** Whether this is the harmless request with which mizan checks that the endpoint answers. */
export const isProbe = ({ body }) => body.messages?.length === 1 && !body.tools?.length;
