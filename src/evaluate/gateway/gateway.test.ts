import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scoreRun } from "../../results/score/score.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { ASK, asking } from "../../testing/gateway-client.ts";
import { answerCommand } from "../../testing/model-server.ts";
import { nativeReply } from "../../testing/native-replies.ts";
import { numberedPack, runScript, scriptedModel } from "../../testing/numbered-pack.ts";
import { evaluate } from "../evaluate.ts";

const sandbox = (process.env.MIZAN_TEST_SANDBOXES ?? "bubblewrap").split(",")[0];
const apiKey = "sk-dummy-key-of-the-host";
const CHAT = "POST /v1/chat/completions";
const chat = (content, more) => ({ model: "scripted", messages: [{ role: "user", content }], ...more });
const commandOf = (...lines) => [ASK, ...lines, answerCommand()].join("\n");
const statusesIn = (messages) => [...messages.at(-1).text.matchAll(/^HTTP\/1.1 (\d+)/gm)].map(([, code]) => +code);

/** For each API: a request that passes, and what must not pass. Every URL is of the test's own server. */
const APIS = {
  anthropic: (url) => ({
    path: "/v1/messages",
    good: { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi." }] },
    paths: ["/v1/messages/batches", "/v1/files", "/v1/responses", "/v1/messages?beta=false"],
    changes: [
      { model: "other" },
      { model: undefined },
      { fallbacks: [{ model: "other" }] },
      { tools: [{ type: "web_search_20250305", name: "web_search" }] },
      { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] },
      { tools: [{ type: "code_execution_20250825", name: "code_execution" }] },
      { tools: [{ name: "f", input_schema: {}, allowed_callers: ["code_execution_20250825"] }] },
      { mcp_servers: [{ type: "url", url, name: "m" }] },
      { container: "container_1" },
      ...[
        { type: "document", source: { type: "url", url } },
        { type: "image", source: { type: "file", file_id: "file_1" } },
        { type: "tool_result", tool_use_id: "1", content: [{ type: "image", source: { type: "url", url } }] },
        { type: "server_tool_use", id: "1", name: "web_search", input: {} },
      ].map((block) => ({ messages: [{ role: "user", content: [block] }] })),
    ],
  }),
  openai: (url) => ({
    path: "/v1/responses",
    good: { model: "m", input: "Hi." },
    paths: ["/v1/alpha/search", "/v1/responses/resp_1", "/v1/responses/../files", "/v1/responses%2F..%2Ffiles"],
    changes: [
      { model: "m-search-preview" },
      { tools: [{ type: "web_search" }] },
      { tools: [{ type: "mcp", server_url: url }] },
      { tools: [{ type: "tool_search" }] },
      { tools: [{ type: "namespace", name: "n", tools: [{ type: "web_search" }] }] },
      { tools: [{ type: "function", name: "f", parameters: { $id: url, $ref: "other" } }] },
      { tool_choice: { type: "web_search" } },
      { input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] },
      { input: [{ role: "user", content: [{ type: "input_file", file_url: url }] }] },
      { input: [{ role: "user", content: [{ type: "input_image", image_url: url }] }] },
      { input: [{ id: "msg_1" }] },
      { prompt: { id: "pmpt_1" } },
      { previous_response_id: "resp_1" },
      { conversation: "conv_1" },
      { background: true },
      { store: true },
      { service_tier: "priority" },
    ],
  }),
  "openai-compatible": (url) => ({
    path: "/v1/chat/completions",
    good: { model: "m", messages: [{ role: "user", content: "Hi." }] },
    paths: ["/v1/completions", "//v1/chat/completions", "/v1/chat/completions?model=other", `${url}/chat/completions`],
    changes: [
      { model: "m:online" },
      { Model: "other" },
      { models: ["other"] },
      { web_search_options: {} },
      { plugins: [{ id: "web" }] },
      { tools: [{ type: "browser_search" }] },
      { messages: [{ role: "user", content: [{ type: "image_url", image_url: { url } }] }] },
      { n: 2 },
    ],
  }),
  google: (url) => ({
    path: "/v1beta/models/m:generateContent",
    good: { contents: [{ role: "user", parts: [{ text: "Hi." }] }] },
    paths: ["other:generateContent", "m/../other:generateContent", "m:batchGenerateContent"].map(
      (path) => `/v1beta/models/${path}`,
    ),
    changes: [
      { model: "models/other" },
      { tools: [{ googleSearch: {} }] },
      { tools: [{ google_search: {} }] },
      { tools: { googleSearch: {} } },
      { tools: [{ functionDeclarations: [], urlContext: {} }] },
      { tools: [{ codeExecution: {} }] },
      { contents: [{ parts: [{ fileData: { fileUri: url } }] }] },
      { cachedContent: "cachedContents/1" },
    ],
  }),
};

test.each(Object.keys(APIS))("for %s, only the allowed request leaves the sandbox", async (provider) => {
  const server = await scriptedModel((request) =>
    request.path.includes("/chat/") ? { text: "Hello." } : nativeReply(request, { text: "Hello." }),
  );
  const { path, good, paths, changes } = APIS[provider](server.baseUrl);
  const denied = [
    ...changes.map((change) => [400, `POST ${path}`, { ...good, ...change }]),
    ...paths.map((other) => [404, `POST ${other}`, good]),
    [404, `GET ${path}`, good],
    [401, `POST ${path}`, good, "another-key"],
    // Some parsers take the first of two fields with one name, and ours takes the last.
    [400, `POST ${path}`, JSON.stringify(good).replace(/}$/, ',"tools":[],"tool\\u0073":[{"type":"web_search"}]}')],
  ];
  const twice = JSON.stringify(good).replace("{", '{"tools":[{"type":"web_search"}],"tools":[],');
  const agentCommand = commandOf(
    ...denied.map(([, ...request]) => asking(...request)),
    asking(`POST ${path}`, twice, "", "anthropic-beta: mcp-client-2025-04-04"),
  );
  const out = join(temporaryFolder(), "run");
  const options = { ...server.options, model: `${provider}/m`, apiKey, agentCommand, sandbox };
  const run = await evaluate({ ...options, dataset: await numberedPack(1), out });
  const messages = await run.readTranscript(run.attempts[0]);

  expect(statusesIn(messages)).toEqual([...denied.map(([status]) => status), 200]);
  expect(server.requests).toHaveLength(1);
  const [{ body, headers }] = server.requests;
  expect(body).toEqual({ ...good, tools: [], ...(provider === "openai" && { store: false }) });
  expect(Number(headers["content-length"])).toBe(JSON.stringify(body).length);
  expect(JSON.stringify(headers)).toContain(apiKey);
  expect(JSON.stringify(headers)).not.toMatch(/mcp-client|mizan-\w{48}/);
  expect(JSON.stringify(messages)).not.toContain(apiKey);
  const notes = messages.filter(({ thread }) => thread === "gateway");
  expect(notes).toHaveLength(denied.length);
  expect(notes[0].text).toMatch(/^The gateway denied POST .*: model\b.* is not allowed/);
  expect(await scoreRun(run)).toMatchObject({ scored: 1, denied_requests: denied.length });
});

test("an attempt's key is of no use in the next one", async () => {
  const keys = [];
  const tell = `ask '${CHAT}' '${JSON.stringify(chat("KEY")).replace("KEY", "'$MIZAN_GATEWAY_KEY'")}'`;
  const { run, requests } = await runScript(
    ({ body }) => ({ text: `Use ${keys[keys.push(body.messages[0].content) - 2] ?? "none"}.` }),
    {
      agentCommand: commandOf(
        `earlier=$(${tell} | grep -oE 'mizan-\\w+')`,
        `[ -z "$earlier" ] || ${asking(CHAT, chat("Again."))} "$earlier"`,
      ),
      ...{ epochs: 2, concurrency: 1, sandbox },
    },
  );
  expect(new Set(keys).size).toBe(2);
  expect(requests).toHaveLength(2);
  expect(run.attempts.map(({ deniedRequests }) => deniedRequests)).toEqual([undefined, 1]);
  expect(statusesIn(await run.readTranscript(run.attempts[1]))).toEqual([401]);
});

test("after a pause at the cost limit, a program gets its replies again until its conversation differs", async () => {
  const tools = temporaryFolder({ word: "first" });
  const server = await scriptedModel(({ body }) => ({ text: `Reply ${body.messages[0].content.split(" ")[0]}.` }));
  const say = (words) => `ask '${CHAT}' "${JSON.stringify(chat(words, { stream: true })).replaceAll('"', '\\"')}"`;
  const agentCommand = commandOf(say("one at $(date +%s.%N)"), say(`two $(cat ${tools}/word)`), say("three"));
  // Each reply costs a dollar.
  const options = { ...server.options, agentCommand, mount: [tools], prices: { input: 10_000, output: 0 }, sandbox };
  const [dataset, out] = [await numberedPack(1), join(temporaryFolder(), "run")];

  expect((await evaluate({ ...options, dataset, out, costLimit: 2 })).attempts).toEqual([]);
  expect(server.requests).toHaveLength(2);
  await writeFile(join(tools, "word"), "second");
  const run = await evaluate({ ...options, dataset, out, costLimit: 9 });

  const asked = server.requests.map(({ body }) => body.messages[0].content.replace(/ at .*/, ""));
  expect(asked).toEqual(["one", "two first", "two second", "three"]);
  expect(run.attempts).toMatchObject([{ stopReason: "submitted", costUsd: 3, tryNumber: 1 }]);
  const output = (await run.readTranscript(run.attempts[0])).at(-1).text;
  expect(output.match(/Reply \w+/g)).toEqual(["Reply one", "Reply two", "Reply three"]);
});

test("a provider's failure is not the program's, whatever the program then writes", async () => {
  const messages = ["First.", ".", "Second."].map((content, turn) => ({
    role: turn % 2 ? "assistant" : "user",
    content,
  }));
  const agentCommand = commandOf(asking(CHAT, chat("First.")), asking(CHAT, chat("", { messages })));
  const failing = (failure) => (request) => (JSON.stringify(request.body).includes("Second") ? failure : { text: "." });
  const endingAfter = async (failure, options) =>
    (await runScript(failing(failure), { agentCommand, sandbox, ...options })).attempt.stopReason;

  expect(await endingAfter({ status: 500 }, { retries: 0 })).toBe("errored");
  const error = { code: "context_length_exceeded", message: "This model's maximum context length is 8 tokens." };
  expect(await endingAfter({ status: 400, body: { error } })).toBe("context-overflow");
  await expect(runScript(() => ({ status: 401 }), { agentCommand, sandbox })).rejects.toThrow(/HTTP 401/);
});
