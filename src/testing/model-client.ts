import { onTestFinished } from "vitest";
import { silentReporter } from "../base/reporter.ts";
import { BUILT_IN_TOOLS } from "../evaluate/agents/tools.ts";
import { Conversation } from "../evaluate/models/conversation.ts";
import { Client } from "../evaluate/models/request.ts";
import { connectionSchema, settingsSchema } from "../evaluate/settings.ts";
import { startModelServer } from "./model-server.ts";

export const API_KEY = "sk-client/test-0123456789";
export const [CHAT, CLAUDE, GPT, GEMINI] = [
  "openai-compatible/scripted",
  "anthropic/claude-opus-4-7",
  "openai/gpt-5",
  "google/gemini-2.5-pro",
];

/** A client of a server that does each of `actions` to one request, and then repeats the last. */
export async function clientOf(actions, { model = CHAT, baseUrl = (url) => url, ...options } = {}) {
  const server = await startModelServer(() => actions[Math.min(server.requests.length, actions.length) - 1]);
  onTestFinished(() => server.close());
  const client = await Client.open(model, {
    settings: settingsSchema.parse(options),
    connection: connectionSchema.parse({ ...options, baseUrl: baseUrl(server.baseUrl) }),
    apiKey: API_KEY,
    reporter: silentReporter,
  });
  const conversation = new Conversation(Object.values(BUILT_IN_TOOLS));
  conversation.add({ role: "user", text: "Review the crate." });
  const request = (more = {}) => client.request(conversation, { signal: new AbortController().signal, ...more });
  /** Asks, and answers the reply with `text`, as an agent would. */
  const turn = async (text = "ok") => {
    const exchange = await request();
    if (exchange.kind === "failure") return exchange;
    conversation.addReply(exchange.message);
    for (const { id, name } of exchange.reply.calls) conversation.add({ role: "tool", callId: id, name, text });
    if (exchange.reply.calls.length === 0) conversation.add({ role: "user", text });
    return exchange;
  };
  return { request, turn, conversation, requests: server.requests, server };
}

export async function exchangeWith(action, options = {}) {
  return await (await clientOf([action], options)).request();
}

/** One event of a streamed chat completion. */
export const chunk = (delta, more = {}) => ({ choices: [{ index: 0, delta, ...more }] });
