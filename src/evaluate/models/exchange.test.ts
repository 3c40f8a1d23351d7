import { describe, expect, test } from "vitest";
import { publishableAttempt } from "../../results/publish/publishable.ts";
import { CHAT, CLAUDE, chunk, clientOf, exchangeWith, GEMINI, GPT } from "../../testing/model-client.ts";
import { bash, inTurn, submit } from "../../testing/model-server.ts";
import { runScript } from "../../testing/numbered-pack.ts";

const counts = { input_tokens: 100, output_tokens: 10 };
const claude = (stop_reason, content = [{ type: "text", text: "Sound." }], more = {}) => ({
  body: { type: "message", model: "served", content, stop_reason, usage: counts, ...more },
});
const gemini = (finishReason, parts = [{ text: "Sound." }], more = {}) => ({
  body: {
    modelVersion: "served",
    candidates: [{ content: { parts }, finishReason, ...more }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
  },
});
const said = {
  type: "message",
  id: "m",
  role: "assistant",
  content: [{ type: "output_text", text: "Sound.", annotations: [] }],
};
const gpt = (status, reason, output = [said]) => ({
  body: { model: "served", status, incomplete_details: reason && { reason }, output, usage: counts },
});
const chat = (finish, more = {}) => ({ text: "Sound.", finish, model: "served", ...more });
const routed = (finish_reason, native_finish_reason) => ({
  events: [chunk({ content: "" }, { finish_reason, native_finish_reason })],
});
const billed = { inputTokens: 100, outputTokens: 10 };

test.each([
  ...["stop", "eos", "eos_token", "stop_sequence"].map((reason) => [CHAT, reason, chat(reason), undefined]),
  ...["length", "model_length"].map((reason) => [CHAT, reason, chat(reason), true]),
  [CLAUDE, "end_turn", claude("end_turn"), undefined],
  [CLAUDE, "max_tokens", claude("max_tokens"), true],
  [GEMINI, "STOP", gemini("STOP"), undefined],
  [GEMINI, "MAX_TOKENS", gemini("MAX_TOKENS"), true],
  [GEMINI, "CONTINUATION", gemini("CONTINUATION", undefined, { continuationToken: "more" }), true],
  [GPT, "completed", gpt("completed"), undefined],
  [GPT, "max_output_tokens", gpt("incomplete", "max_output_tokens"), true],
])("%s: %s is a reply, which keeps its reason, model and usage", async (model, finishReason, action, cut) => {
  const { request, requests, conversation } = await clientOf([action], { model });
  const { reply, ending } = await request();
  expect(reply).toMatchObject({ text: "Sound.", finishReason, servedModel: "served", usage: billed });
  expect([reply.cut, ending, requests.length, conversation.messages.length]).toEqual([cut, undefined, 1, 1]);
});

test.each([
  ...["network_error", "error", "abort", "insufficient_system_resource", "new"].map((reason) => [
    CHAT,
    reason,
    chat(reason),
  ]),
  [CHAT, "network_error", chat("network_error", bash("true"))],
  ...["PUP_LIMITED_DISABLED", "MALFORMED_RESPONSE", "OTHER"].map((reason) => [GEMINI, reason, gemini(reason)]),
  [CLAUDE, "pause_turn", claude("pause_turn")],
  [GPT, "cancelled", gpt("cancelled")],
  [CHAT, "no reply", { text: " \n" }],
  [CLAUDE, "no reply", claude("end_turn", [])],
  [GEMINI, "no reply", gemini("STOP", [])],
  [GPT, "no reply", gpt("completed", undefined, [])],
  [CLAUDE, "does not say why", claude(null)],
])("%s: a response that is no evidence is a failure, and is billed: %s", async (model, words, action) => {
  expect(await exchangeWith(action, { model })).toMatchObject({
    failure: { kind: "unusable", description: expect.stringContaining(words) },
    usage: billed,
  });
});

test("a reply that is cut before its first token is a failure, unless hidden reasoning used the tokens", async () => {
  const cut = (completion_tokens) => ({ text: "", finish: "length", usage: { prompt_tokens: 9, completion_tokens } });
  expect((await exchangeWith(cut(0))).failure.kind).toBe("unusable");
  expect((await exchangeWith(cut(500))).reply.cut).toBe(true);
});

test("what a server says of a malformed call reaches the model, and is not published", async () => {
  const message = "tool_use_failed for org-ACME\n\nat http://10.1.2.3/v1";
  const { attempt, messages } = await runScript(inTurn({ status: 400, body: { error: { message } } }, submit()));
  expect(messages[3].text).toContain("org-ACME at");
  expect(publishableAttempt(attempt, messages).messages[3].text).toMatch(/could not read it\.$/);
});

test("a router's word does not hide the fault of the server behind it", async () => {
  expect((await exchangeWith(routed("stop", "MALFORMED_RESPONSE"))).failure.description).toContain(
    "MALFORMED_RESPONSE",
  );
  expect((await exchangeWith(routed("error", null))).failure.kind).toBe("unusable");
});

test.each([
  [CLAUDE, claude("refusal", [], { stop_details: { type: "refusal", category: "cyber" } }), "refusal", "cyber"],
  [GEMINI, { events: [{ promptFeedback: { blockReason: "OTHER" } }] }, "refusal", "OTHER"],
  [GEMINI, gemini("SAFETY", [], { safetyRatings: [{ category: "HARM", blocked: true }] }), "refusal", "SAFETY, HARM"],
  [GEMINI, gemini("RECITATION", []), "recitation", "RECITATION"],
  [CHAT, routed("content_filter", "RECITATION"), "recitation", "RECITATION"],
  [GPT, gpt("incomplete", "content_filter"), "refusal", "content_filter"],
])("%s: an ending has its category (%#)", async (model, action, ending, category) => {
  expect(await exchangeWith(action, { model })).toMatchObject({ kind: "reply", ending, category });
});

describe("a malformed call that the server rejects", () => {
  const error = {
    code: "tool_use_failed",
    message: "Failed to call a function.",
    failed_generation: "<function=bash{",
  };
  const groq = { status: 400, body: { error } };
  const ollama = {
    status: 500,
    body: { error: { message: "error parsing tool call: raw='{\"comm', err=unexpected end" } },
  };

  test.each([
    [CHAT, groq, "<function=bash{", true],
    [CHAT, ollama, '{"comm', true],
    [CHAT, { events: [{ error }] }, "<function=bash{", undefined],
    [CHAT, routed("error", "MALFORMED_FUNCTION_CALL"), "", undefined],
    [
      GEMINI,
      { body: { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL", finishMessage: "bash(" }] } },
      "bash(",
      undefined,
    ],
    [GEMINI, { body: { candidates: [{ finishReason: "UNEXPECTED_TOOL_CALL" }] } }, "", undefined],
  ])("is a reply, and leaves a valid history (%#)", async (model, action, input, unbilled) => {
    const { turn, requests } = await clientOf([action], { model });
    const exchange = await turn();
    await turn();
    expect([exchange.reply.calls, exchange.reply.usage, exchange.unbilled]).toMatchObject([
      [{ input }],
      undefined,
      unbilled,
    ]);
    const { messages, contents } = requests[1].body;
    expect((messages ?? contents).map(({ role }) => role)).toEqual(["user", messages ? "assistant" : "model", "user"]);
  });

  test("uses up messages, is no silence, and the model is told", async () => {
    const { attempt, messages, requests } = await runScript(inTurn(groq, ollama, groq, groq, submit()));
    expect(attempt).toMatchObject({ stopReason: "submitted", messageCount: 12 });
    expect(messages[3]).toMatchObject({ role: "tool", isError: true });
    expect(requests[1].body.messages.at(-1).content).toMatch(/malformed.*Failed to call a function/);
  });

  test("is told to the model of an agent with its own tools", async () => {
    const agent = async ({ chat }) => {
      const model = chat({ tools: [{ name: "look", description: "Looks.", parameters: { type: "object" } }] });
      model.say("Look.");
      for (const call of (await model.reply()).calls) model.respond(call, "Bad arguments.");
      await model.reply();
    };
    const { requests } = await runScript(inTurn(groq, { text: "Sorry." }), { agent });
    expect(requests[1].body.messages.at(-1)).toEqual({
      role: "user",
      content: expect.stringMatching(/malformed.*Bad arguments/s),
    });
  });
});

test("a reply that only thinks leaves no user turn straight after a tool's", async () => {
  const { requests } = await runScript(inTurn(bash("true"), { reasoning: "Hmm." }, submit()));
  const [tool, thought, nudge] = requests[2].body.messages.slice(-3);
  expect([tool.role, thought.role, thought.content, nudge.role]).toEqual(["tool", "assistant", "(no reply)", "user"]);
});

describe("a reply that is cut at the output limit", () => {
  test("has its whole calls run, but not its half one, and the model is told why", async () => {
    const calls = [...bash("echo whole").calls, { name: "submit", input: '{"' }];
    const script = inTurn({ calls, finish: "length" }, { reasoning: "Hmm, if", finish: "length" }, submit());
    const { messages, requests } = await runScript(script);
    expect(messages.filter(({ cut }) => cut)).toHaveLength(2);
    expect(requests[1].outputs).toEqual(["whole\n", expect.stringMatching(/limit on output tokens.*Nothing was run/s)]);
    expect(requests[2].body.messages.slice(-3)).toMatchObject([
      { role: "tool" },
      { role: "assistant", content: "(no reply)", reasoning_content: "Hmm, if" },
      { role: "user", content: expect.stringContaining("limit on output tokens") },
    ]);
  });

  test("does not have a call run that Anthropic closed", async () => {
    const call = { type: "tool_use", id: "a", name: "bash", input: { command: "echo ha" } };
    const { turn, conversation } = await clientOf([claude("max_tokens", [call])], { model: CLAUDE });
    expect((await turn()).reply.calls[0].input).toBe('{"command":"echo ha"}');
    expect(conversation.problemWith("a")).toContain("not complete");
  });

  test("sends no unsigned thinking back", async () => {
    const action = claude("max_tokens", [{ type: "thinking", thinking: "Hmm", signature: "" }]);
    const { turn, requests } = await clientOf([action], { model: CLAUDE });
    expect((await turn()).reply).toMatchObject({ cut: true, reasoning: "Hmm" });
    await turn();
    expect(requests[1].body.messages[1].content).toEqual([{ type: "text", text: "(no reply)" }]);
  });
});

test.each([
  [{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 5110 }, [100, 5010, 0, 5000]],
  [
    { prompt_tokens: 100, completion_tokens: 10, completion_tokens_details: { reasoning_tokens: 50 } },
    [100, 60, 0, 50],
  ],
  [
    {
      prompt_tokens: 100,
      completion_tokens: 60,
      total_tokens: 160,
      completion_tokens_details: { reasoning_tokens: 50 },
    },
    [100, 60, 0, 50],
  ],
  [{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 1010, cache_read_input_tokens: 900 }, [1000, 10, 900, 0]],
  [{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 110, prompt_cache_hit_tokens: 64 }, [100, 10, 64, 0]],
  [{ prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }, undefined],
  [{}, undefined],
  [null, undefined],
])("the usage %j is input, output, cached and reasoning tokens of %j", async (given, expected) => {
  for (const stream of [false, true]) {
    const { usage } = (await exchangeWith({ text: "Sound.", usage: given }, { stream })).reply;
    expect(usage && [usage.inputTokens, usage.outputTokens, usage.cacheReadTokens, usage.reasoningTokens]).toEqual(
      expected,
    );
  }
});

test("Anthropic's protocol may report no usage either", async () => {
  const { reply } = await exchangeWith(claude("end_turn", undefined, { usage: undefined }), { model: CLAUDE });
  expect([reply.text, reply.usage]).toEqual(["Sound.", undefined]);
});

describe("a server that drops old messages", () => {
  const counted = (prompt_tokens, more = {}, usage = {}) => ({
    ...bash("cat src/lib.rs"),
    usage: { prompt_tokens, completion_tokens: 10, ...usage },
    ...more,
  });
  const thinker = counted(1500, { reasoning: "Hmm." }, { completion_tokens: 3000 });

  test.each([
    ["a fall", true, [counted(3900), counted(1200)]],
    ["a count that stops growing", true, [counted(2000), counted(4000), counted(4000)]],
    ["a count that is the size of a context", true, [counted(4096), counted(4096)]],
    ["a count that was made up", false, [counted(5000), counted(5000), counted(5000)]],
    ["honest growth", false, [counted(2000), counted(3500), counted(5000)]],
    ["dropped reasoning", false, [thinker, counted(5600, { calls: undefined, text: "So." }), counted(3700)]],
    [
      "cached tokens that are counted apart",
      false,
      [counted(3900), counted(3000, {}, { cache_read_input_tokens: 2000 })],
    ],
    ["another model behind a router", false, [counted(3900, { model: "a" }), counted(3000, { model: "b" })]],
    ["usage that is left out once", false, [counted(3900), counted(0), counted(6500)]],
  ])("is told by its input tokens: %s", async (_, isDropping, replies) => {
    const { turn } = await clientOf(replies);
    const failures = [];
    for (const _ of replies) failures.push((await turn("word ".repeat(1000))).failure);
    const dropped = { kind: "history-dropped", description: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") };
    expect(failures).toEqual([...Array(replies.length - 1).fill(undefined), isDropping ? dropped : undefined]);
  });
});
