import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/**
 * A scripted model on loopback. `script(request)` gives, or promises, what to do with each request:
 * - a reply: `{ text?, reasoning?, calls?: [{ name, input, ...fields }], finish?, usage?, fields? }`, sent as a chat
 *   completion. A string `input` is sent as it is, and other fields are added to the call or the message;
 * - `{ status?, headers?, body }` or `{ events }`, sent as they are, for errors, streams and other protocols;
 * - `{ drop: true }`, which cuts the connection.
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
    respond(response, await script(request), turn);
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

function respond(response, action, turn) {
  if (action.drop) return response.destroy();
  if (action.events) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(action.events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  }
  const body = action.body ?? (action.status ? { error: { message: "Scripted failure." } } : completion(action, turn));
  response.writeHead(action.status ?? 200, { "content-type": "application/json", ...action.headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function completion({ text = null, reasoning, calls, finish, usage, fields }, turn) {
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
    choices: [{ index: 0, message, finish_reason: finish ?? (calls ? "tool_calls" : "stop") }],
    usage: usage ?? { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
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
