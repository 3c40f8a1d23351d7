import { chmodSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { cachePath } from "../../base/paths.ts";
import { scoreRun } from "../../results/score/score.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { ASK, asking } from "../../testing/gateway-client.ts";
import { answerCommand } from "../../testing/model-server.ts";
import { nativeReply } from "../../testing/native-replies.ts";
import { numberedPack, runScript, scriptedModel } from "../../testing/numbered-pack.ts";
import { evaluate } from "../evaluate.ts";
import { KEEP_ALIVE_MS } from "./outlet.ts";

const sandbox = (process.env.MIZAN_TEST_SANDBOXES ?? "bubblewrap").split(",")[0];
const apiKey = "sk-dummy-key-of-the-host";
const CHAT = "POST /v1/chat/completions";
const chat = (content, more) => ({ model: "scripted", messages: [{ role: "user", content }], ...more });
const commandOf = (...lines) => [ASK, ...lines, answerCommand()].join("\n");
const overflow = { status: 400, body: { error: { code: "context_length_exceeded", message: "Too long." } } };
/** Bash that sends a request, and hangs up once the server has made the file `asked` in `signs`. */
const leaving = (signs) =>
  `(${asking(CHAT, chat("Hi."))}) & until [ -e ${signs}/asked ]; do sleep 0.02; done; pkill -x cat; wait`;
const statusesIn = (messages) => [...messages.at(-1).text.matchAll(/^HTTP\/1.1 (\d+)/gm)].map(([, code]) => +code);

/** Under root the sandbox has an account of its own, which must be able to look into a mount. */
function openFolder() {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  return folder;
}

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
      { tools: [{ type: "function", name: "f", parameters: JSON.stringify({ $ref: url }) }] },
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
  expect(await endingAfter(overflow)).toBe("context-overflow");
  await expect(runScript(() => ({ status: 401 }), { agentCommand, sandbox })).rejects.toThrow(/HTTP 401/);
});

test("a command's first request may hold the sample, so its overflow ends one attempt and not the run", async () => {
  const { attempt } = await runScript(() => overflow, {
    agentCommand: commandOf(asking(CHAT, chat("All the code."))),
    sandbox,
  });
  expect(attempt.stopReason).toBe("context-overflow");
});

test("a reply that the program does not wait for is billed", async () => {
  const signs = openFolder();
  const slowly = async () => {
    await writeFile(join(signs, "asked"), "");
    return sleep(500, { text: "Hello." });
  };
  const { run, attempt } = await runScript(slowly, {
    agentCommand: commandOf(leaving(signs)),
    mount: [signs],
    sandbox,
  });
  expect(attempt).toMatchObject({ stopReason: "submitted", tryNumber: 1, usage: { inputTokens: 100 } });
  expect((await run.readBill()).usage.inputTokens).toBe(100);
});

test("a program that gives up on a hanging provider is not scored for that", async () => {
  const signs = openFolder();
  const replies = [{ hang: true }];
  const script = async () => {
    if (replies.length > 0) await writeFile(join(signs, "asked"), "");
    return replies.pop() ?? { text: "Hello." };
  };
  const agentCommand = commandOf(`[ -e ${signs}/asked ] || { ${leaving(signs)}; }`);
  const { attempt } = await runScript(script, { agentCommand, mount: [signs], requestTimeLimit: 1, sandbox });
  expect(attempt).toMatchObject({ stopReason: "submitted", tryNumber: 2 });
});

test("a reply that is under way when another request meets a limit is billed", async () => {
  const signs = openFolder();
  const script = async ({ body }) => {
    await writeFile(join(signs, "asked"), "");
    return sleep(body.messages[0].content === "Slow." ? 1000 : 0, { text: "Hello." });
  };
  const [slow, quick] = ["Slow.", "Quick."].map((text) => asking(CHAT, chat(text)));
  const agentCommand = commandOf(`(${slow}) & until [ -e ${signs}/asked ]; do sleep 0.02; done`, quick, quick, "wait");
  const { run, attempt } = await runScript(script, { agentCommand, mount: [signs], tokenLimit: 50, sandbox });
  expect(attempt.stopReason).toBe("token-limit");
  expect((await run.readBill()).usage.inputTokens).toBe(200);
});

test("a program that hangs after the provider has failed it does not lose to the time limit", async () => {
  const agentCommand = commandOf(asking(CHAT, chat("Hi.")), "sleep 600");
  const rejecting = ({ body }) => (body.messages[0].content === "Hi." ? { status: 400 } : { text: "ready" });
  const { attempt } = await runScript(rejecting, { agentCommand, timeLimit: 2, sandbox });
  expect(attempt).toMatchObject({ stopReason: "errored", problem: expect.stringContaining("HTTP 400") });
});

test("an overflow that is reported after a long wait still reaches the program", async () => {
  const { setInterval } = globalThis;
  const hurried = vi.spyOn(globalThis, "setInterval");
  hurried.mockImplementation((work, ms) => setInterval(work, ms === KEEP_ALIVE_MS ? 100 : ms));
  onTestFinished(() => hurried.mockRestore());
  const long = asking(CHAT, chat("Long."));
  const { messages, requests } = await runScript(() => sleep(300, overflow), {
    agentCommand: commandOf(long, long),
    sandbox,
  });
  expect(statusesIn(messages)).toEqual([200, 400]);
  expect(requests).toHaveLength(1);
});

test("what names this machine stays out of a transcript that is made from the traffic", async () => {
  const tools = temporaryFolder();
  const mounts = `$(tr -d '"\\\\' < /proc/self/mountinfo | tr '\\n' ' ') ${tools}/lint`;
  const agentCommand = commandOf(
    `ask '${CHAT}' "${JSON.stringify(chat("MOUNTS"))
      .replaceAll('"', '\\"')
      .replace("MOUNTS", () => mounts)}" > /dev/null`,
  );
  const echoing = ({
    body: {
      messages: [{ content }],
    },
  }) => ({ text: content, reasoning: content, calls: [{ name: "note", input: { content } }] });
  const { messages, requests } = await runScript(echoing, { agentCommand, mount: [tools], sandbox });
  expect(JSON.stringify(requests)).toContain(tools);
  expect(messages[1].calls[0].input.content).toMatch(/\[host\].*\[mount\]\/lint/);
  for (const name of [cachePath(), tools]) expect(JSON.stringify(messages)).not.toContain(name);
});
