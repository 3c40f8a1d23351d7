import { expect, test } from "vitest";
import { answerCommand, bash, inTurn, submit } from "../../testing/model-server.ts";
import { runScript } from "../../testing/numbered-pack.ts";

const apiKey = "sk-provider-test-0123456789";
const sampling = { apiKey, reasoningEffort: "high", maxOutputTokens: 2000 };
const STEPS = [
  { name: "bash", input: { command: "echo first" } },
  { name: "bash", input: { command: answerCommand() } },
  { name: "submit", input: {} },
];
const refused = (message) => ({
  status: 400,
  body: { type: "error", error: { type: "invalid_request_error", message } },
});

/** Three turns, each of which is refused unless every earlier turn's signature comes back with it. */
function signedTurns(signaturesIn, replyWith) {
  let turn = 0;
  return ({ body }) => {
    const expected = Array.from({ length: turn }, (_, earlier) => `signature-${earlier}`);
    if (signaturesIn(body).join() !== expected.join()) return refused("A signature is missing.");
    return replyWith(
      { ...STEPS[turn], id: `id_${turn}`, thought: `Thought ${turn}.`, signature: `signature-${turn++}` },
      body,
    );
  };
}

function expectWholeRun({ attempt, messages }, usage) {
  expect(attempt.problem).toBeUndefined();
  expect(attempt).toMatchObject({ stopReason: "submitted", answer: expect.stringContaining("Scripted."), usage });
  expect(messages.flatMap(({ reasoning }) => reasoning ?? [])).toEqual(["Thought 0.", "Thought 1.", "Thought 2."]);
}

function anthropicReply({ name, input, id, thought, signature }, { stream }) {
  const usage = { input_tokens: 10, cache_read_input_tokens: 80, cache_creation_input_tokens: 10, output_tokens: 7 };
  const message = { type: "message", id: `msg_${id}`, role: "assistant", model: "claude", usage };
  const call = { type: "tool_use", id, name, input };
  if (!stream) {
    return {
      body: {
        ...message,
        stop_reason: "tool_use",
        content: [{ type: "thinking", thinking: thought, signature }, call],
      },
    };
  }
  const block = (index, content_block, ...deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const thinking = [thought.slice(0, 3), thought.slice(3)].map((text) => ({ type: "thinking_delta", thinking: text }));
  return {
    events: [
      { type: "message_start", message: { ...message, content: [] } },
      ...block(0, { type: "thinking", thinking: "" }, ...thinking, { type: "signature_delta", signature }),
      ...block(1, { ...call, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(input) }),
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 7 } },
      { type: "message_stop" },
    ],
  };
}

test.each([
  [
    "claude-opus-4-7",
    false,
    { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort: "high" } },
  ],
  ["claude-sonnet-4-5", true, { thinking: { type: "enabled", budget_tokens: 16_000 }, max_tokens: 18_000 }],
])("Anthropic's %s keeps its thinking and is asked to cache (streamed: %s)", async (name, stream, settings) => {
  const signaturesIn = ({ messages }) =>
    messages.flatMap(({ content }) => content.flatMap((part) => part.signature ?? []));
  const result = await runScript(signedTurns(signaturesIn, anthropicReply), {
    model: `anthropic/${name}`,
    stream,
    ...sampling,
  });

  expectWholeRun(result, { inputTokens: 300, cacheReadTokens: 240, cacheWriteTokens: 30, outputTokens: 21 });
  const { path, headers, body } = result.requests[1];
  expect([path, headers["x-api-key"]]).toEqual(["/v1/messages", apiKey]);
  expect(body).toMatchObject({ model: name, ...settings });
  const cache_control = { type: "ephemeral" };
  expect(body.messages[0].content).toMatchObject([{ cache_control }]);
  expect(body.messages[2].content).toMatchObject([
    { type: "tool_result", tool_use_id: "id_0", content: "first\n", cache_control },
  ]);
  expect(JSON.stringify(result.requests[2].body).match(/cache_control/g)).toHaveLength(2);
});

function openaiReply({ name, input, id, thought, signature }, { include }) {
  const summary = [{ type: "summary_text", text: thought }];
  const encrypted_content = include?.includes("reasoning.encrypted_content") ? signature : null;
  const output = [
    { type: "reasoning", id: `rs_${id}`, summary, encrypted_content },
    { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input), status: "completed" },
  ];
  const details = { input_tokens_details: { cached_tokens: 80 }, output_tokens_details: { reasoning_tokens: 5 } };
  return {
    body: { id, created_at: 1, model: "gpt-5", output, usage: { input_tokens: 100, output_tokens: 7, ...details } },
  };
}

test("OpenAI gets its encrypted reasoning back, and stores nothing", async () => {
  const signaturesIn = ({ input }) => input.flatMap((item) => item.encrypted_content ?? []);
  const providerOptions = { serviceTier: "flex" };
  const result = await runScript(signedTurns(signaturesIn, openaiReply), {
    model: "openai/gpt-5",
    providerOptions,
    ...sampling,
  });

  expectWholeRun(result, { inputTokens: 300, cacheReadTokens: 240, outputTokens: 21, reasoningTokens: 15 });
  const { path, headers, body } = result.requests[1];
  expect([path, headers.authorization]).toEqual(["/v1/responses", `Bearer ${apiKey}`]);
  const reasoning = { effort: "high", summary: "auto" };
  expect(body).toMatchObject({ store: false, max_output_tokens: 2000, reasoning, service_tier: "flex" });
  expect(body.input.at(-1)).toEqual({ type: "function_call_output", call_id: "id_0", output: "first\n" });
});

function googleReply({ name, input, thought, signature }) {
  const parts = [
    { text: thought, thought: true },
    { functionCall: { name, args: input }, thoughtSignature: signature },
  ];
  const usageMetadata = {
    promptTokenCount: 100,
    cachedContentTokenCount: 80,
    candidatesTokenCount: 2,
    thoughtsTokenCount: 5,
  };
  return { body: { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata } };
}

test.each([
  ["gemini-3-pro-preview", { thinkingLevel: "high" }],
  ["gemini-2.5-pro", { thinkingBudget: 16_000 }],
])("Google's %s gets its thought signatures back", async (name, amount) => {
  const signaturesIn = ({ contents }) =>
    contents.flatMap(({ parts }) => parts.flatMap((part) => part.thoughtSignature ?? []));
  const result = await runScript(signedTurns(signaturesIn, googleReply), {
    model: `google/${name}`,
    temperature: 0.5,
    ...sampling,
  });

  expectWholeRun(result, { inputTokens: 300, cacheReadTokens: 240, outputTokens: 21, reasoningTokens: 15 });
  const { path, headers, body } = result.requests[1];
  expect([path, headers["x-goog-api-key"]]).toEqual([`/v1/models/${name}:streamGenerateContent?alt=sse`, apiKey]);
  const thinkingConfig = { includeThoughts: true, ...amount };
  expect(body.generationConfig).toEqual({ temperature: 0.5, maxOutputTokens: 2000, thinkingConfig });
  expect(body.contents.at(-1).parts).toMatchObject([
    { functionResponse: { name: "bash", response: { content: "first\n" } } },
  ]);
});

function compatibleReply({ name, input, id, thought, signature }, { stream }) {
  const opaque = { extra_content: { google: { thought_signature: signature } }, ticket: signature };
  const fields = { reasoning_details: [{ data: signature }] };
  if (!stream) return { calls: [{ name, input, ...opaque }], fields: { ...fields, reasoning: thought } };
  const chunk = (delta, more) => ({ choices: [{ index: 0, delta, ...more }] });
  const text = JSON.stringify(input);
  return {
    events: [
      chunk({ role: "assistant", reasoning: thought.slice(0, 3) }),
      chunk({ reasoning: thought.slice(3), ...fields }),
      chunk({
        tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: text.slice(0, 1) }, ...opaque }],
      }),
      chunk({ tool_calls: [{ index: 0, function: { arguments: text.slice(1) } }] }),
      { ...chunk({}, { finish_reason: "tool_calls" }), usage: { prompt_tokens: 100, completion_tokens: 10 } },
    ],
  };
}

test.each([false, true])(
  "a compatible server gets back every field that it attached (streamed: %s)",
  async (stream) => {
    const signaturesIn = ({ messages }) =>
      messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ ticket }) => ticket));
    const options = { model: "openai-compatible/org/name", temperature: 0, stream, ...sampling };
    const result = await runScript(signedTurns(signaturesIn, compatibleReply), options);

    expectWholeRun(result, { inputTokens: 300, outputTokens: 30 });
    const { path, headers, body } = result.requests[1];
    expect([path, headers.authorization]).toEqual(["/v1/chat/completions", `Bearer ${apiKey}`]);
    expect(body).toMatchObject({ model: "org/name", temperature: 0, max_tokens: 2000, reasoning_effort: "high" });
    expect(body.messages[2]).toEqual({
      role: "assistant",
      content: null,
      reasoning: "Thought 0.",
      reasoning_details: [{ data: "signature-0" }],
      tool_calls: [
        {
          id: expect.any(String),
          type: "function",
          function: { name: "bash", arguments: '{"command":"echo first"}' },
          extra_content: { google: { thought_signature: "signature-0" } },
          ticket: "signature-0",
        },
      ],
    });
  },
);

test("each of two calls in one reply keeps its own token, and reasoning_content goes back", async () => {
  const calls = ["a", "b"].map((ticket) => ({ ...bash("true").calls[0], ticket }));
  const { requests } = await runScript(inTurn({ calls, reasoning: "Both." }, submit()));
  expect(requests[1].body.messages[2]).toMatchObject({
    reasoning_content: "Both.",
    tool_calls: [{ ticket: "a" }, { ticket: "b" }],
  });
});

test("a stream that stops short is an error, not a short reply", async () => {
  const events = [{ choices: [{ index: 0, delta: { content: "The crate is" } }] }];
  expect((await runScript(() => ({ events }), { stream: true, retries: 0 })).attempt.stopReason).toBe("errored");
});

const anthropicStop = (stop_reason) => ({
  type: "message",
  content: [],
  stop_reason,
  usage: { input_tokens: 1, output_tokens: 0 },
});
const openaiRefusal = { type: "message", id: "m", role: "assistant", content: [{ type: "refusal", refusal: "No." }] };

test.each([
  ["anthropic/claude-opus-4-7", "refusal", anthropicStop("refusal")],
  ["anthropic/claude-opus-4-7", "context-overflow", anthropicStop("model_context_window_exceeded")],
  ["openai/gpt-5", "refusal", { id: "r", output: [openaiRefusal], usage: { input_tokens: 1, output_tokens: 1 } }],
  ["google/gemini-2.5-pro", "refusal", { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }],
  ["google/gemini-2.5-pro", "message-limit", { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }],
])("%s can end in %s", async (model, stopReason, body) => {
  // The first request gets a call, and so does the harmless one that follows a refusal.
  const call = { ...STEPS[0], id: "id", thought: "Hmm.", signature: "signature" };
  const replyWith = { anthropic: anthropicReply, openai: openaiReply, google: googleReply }[model.split("/")[0]];
  let count = 0;
  const script = (request) => (count++ === 0 || !request.body.tools ? replyWith(call, request.body) : { body });
  expect((await runScript(script, { model, apiKey, retries: 0, messageLimit: 12 })).attempt).toMatchObject({
    stopReason,
  });
});

test("an option that the provider does not know stops the run before any request", async () => {
  const run = runScript(submit, { model: "google/gemini-3-pro-preview", apiKey, reasoningEffort: "max" });
  await expect(run).rejects.toThrow(/thinkingLevel/);
});
