import dns from "node:dns";
import { createServer } from "node:http";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { API_KEY, CHAT, CLAUDE, chunk, clientOf, exchangeWith, GEMINI, GPT } from "../../testing/model-client.ts";
import { bash } from "../../testing/model-server.ts";

const stop = chunk({}, { finish_reason: "stop" });
const claudeStart = {
  type: "message_start",
  message: { model: "served", content: [], usage: { input_tokens: 100, output_tokens: 1 } },
};

/** For each protocol: the events before a text, one piece of the text, and the events after it. */
const STREAMS = {
  [CHAT]: [
    [],
    (content) => chunk({ content }),
    [stop, { usage: { prompt_tokens: 100, completion_tokens: 10 } }, "data: [DONE]\n\n"],
  ],
  [CLAUDE]: [
    [claudeStart, { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } }],
    (text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } }),
    [
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { input_tokens: null, output_tokens: 10 } },
      { type: "message_stop" },
    ],
  ],
  [GPT]: [
    [{ type: "response.output_item.added", item: { type: "message", id: "m", role: "assistant", content: [] } }],
    (delta) => ({ type: "response.output_text.delta", item_id: "m", delta }),
    [{ type: "response.completed", response: { usage: { input_tokens: 100, output_tokens: 10 } } }],
  ],
  [GEMINI]: [
    [],
    (text) => ({ candidates: [{ content: { parts: [{ text }] } }] }),
    [{ candidates: [{ finishReason: "STOP" }], usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 } }],
  ],
};

describe.each(Object.entries(STREAMS))("a stream of %s", (model, [before, piece, after]) => {
  test("is joined, tells of its tokens and usage, and hides a key that comes in pieces", async () => {
    const pieces = ["Key: ", API_KEY.slice(0, 8), API_KEY.slice(8), "", " "].map(piece);
    const { request, requests } = await clientOf([{ events: [": ping\n\n", ...before, ...pieces, ...after] }], {
      model,
    });
    const [onTokens, onUsage] = [vi.fn(), vi.fn()];
    const exchange = await request({ onTokens, onUsage });
    expect(exchange.reply).toMatchObject({ text: "Key: [key] ", usage: { inputTokens: 100, outputTokens: 10 } });
    expect(JSON.stringify(exchange)).not.toContain(API_KEY.slice(8));
    expect(onTokens).toHaveBeenCalledTimes(3);
    expect(onUsage).toHaveBeenLastCalledWith(exchange.reply.usage);
    expect(requests[0].body.stream ?? requests[0].path.endsWith(":streamGenerateContent?alt=sse")).toBe(true);
  });

  test.each([{}, { drop: true }, { hang: true }])("that stops short is a failure: %j", async (end) => {
    const exchange = await exchangeWith(
      { events: [...before, piece("The")], ...end },
      { model, requestTimeLimit: 0.2 },
    );
    expect([exchange.failure.kind, exchange.usage]).toEqual(["transient", undefined]);
  });

  test("that never ends is cut", async () => {
    function* events() {
      yield* before;
      for (;;) yield piece("and so on ".repeat(10_000));
    }
    const { reply } = await exchangeWith({ events: events() }, { model });
    expect([reply.cut, reply.usage, reply.text.slice(0, 9)]).toEqual([true, undefined, "and so on"]);
  });
});

test.each([
  ["no headers", { hang: true }],
  ["comments", { drip: ": OPENROUTER PROCESSING\n\n" }],
  ["white space before a body", { drip: " " }],
  ["empty deltas", { drip: chunk({ role: "assistant", content: "", tool_calls: [] }) }],
  ["deltas of white space", { drip: chunk({ content: "\n" }) }],
])("the idle limit ends a request that gets %s", async (_, action) => {
  const onTokens = vi.fn();
  const { request } = await clientOf([action], { requestTimeLimit: 0.2 });
  expect((await request({ onTokens })).failure).toEqual({
    kind: "transient",
    description: "No output from the model for 0.2 s.",
  });
  expect(onTokens).not.toHaveBeenCalled();
});

test("the idle limit does not end a reply while tokens flow", async () => {
  const events = [...Array(30).fill(chunk({ reasoning_content: "so" })), stop];
  expect((await exchangeWith({ events, everyMs: 50 }, { requestTimeLimit: 1 })).reply.reasoning).toHaveLength(60);
});

test("a reply is whole at its last event, though the server keeps the response open", async () => {
  const events = [chunk({ content: "Sound." }), stop, "data: [DONE]\n\n"];
  expect((await exchangeWith({ events, hang: true })).reply.text).toBe("Sound.");
});

test("an aborted request rejects with the signal's reason, after telling its usage so far", async () => {
  const { request } = await clientOf([{ events: [claudeStart], hang: true }], { model: CLAUDE });
  const controller = new AbortController();
  const onUsage = ({ inputTokens }) => controller.abort(new Error(`Stopped at ${inputTokens}.`));
  await expect(request({ signal: controller.signal, onUsage })).rejects.toThrow("Stopped at 100.");
});

test("a call is the same wherever a stream splits its arguments and its bytes", async () => {
  const actions = [];
  const { request } = await clientOf(actions);
  const property = fc.asyncProperty(
    fc.string({ unit: "grapheme" }),
    fc.nat(),
    fc.nat(),
    async (command, first, second) => {
      const text = JSON.stringify({ command });
      const at = first % text.length;
      const events = [
        chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "bash", arguments: text.slice(0, at) } }] }),
        chunk({ tool_calls: [{ index: 0, id: "", function: { name: "", arguments: text.slice(at) } }] }),
        stop,
      ];
      const bytes = Buffer.from(events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join(""));
      actions[0] = {
        events: [bytes.subarray(0, second % bytes.length), bytes.subarray(second % bytes.length)].values(),
      };
      expect((await request()).reply.calls).toEqual([{ id: "a", name: "bash", input: { command } }]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

describe("a dialect of chat completions", () => {
  const sentBack = async (action, options) => {
    const { turn, requests } = await clientOf([action], options);
    await turn();
    await turn();
    return requests[1].body.messages[1];
  };

  test.each([false, true])("gets an empty reasoning_content back (streamed: %s)", async (stream) => {
    expect(await sentBack({ ...bash("ls"), reasoning: "" }, { stream })).toHaveProperty("reasoning_content", "");
  });

  test("gets signed reasoning back whole", async () => {
    const piece = (fields) => chunk({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
    const encrypted = { type: "reasoning.encrypted", data: "x", index: 0 };
    const pieces = [
      { text: "Let", signature: "" },
      { text: " me" },
      { signature: "s" },
      encrypted,
      { index: 1, text: "So" },
    ];
    const { reasoning_details } = await sentBack({
      events: [...pieces.map(piece), chunk({ content: "Sound." }), stop],
    });
    expect(reasoning_details).toEqual([
      { type: "reasoning.text", index: 0, text: "Let me", signature: "s" },
      encrypted,
      { type: "reasoning.text", index: 1, text: "So" },
    ]);
  });

  test("gets Mistral's thinking back in the content", async () => {
    const thinking = (text) => ({ type: "thinking", thinking: [{ type: "text", text }] });
    const events = [
      chunk({ content: [thinking("Hm")] }),
      chunk({ content: [thinking("m")] }),
      chunk({ content: "So." }),
      stop,
    ];
    expect(await sentBack({ events })).toEqual({
      role: "assistant",
      content: [thinking("Hmm"), { type: "text", text: "So." }],
    });
  });

  test.each([false, true])("may give arguments as an object, and compress (streamed: %s)", async (stream) => {
    const calls = [{ function: { name: "bash", arguments: { command: "ls" } } }];
    expect((await exchangeWith({ calls, gzip: true }, { stream })).reply.calls).toMatchObject([
      { input: { command: "ls" } },
    ]);
  });

  test.each([
    [
      { index: 0, id: "a" },
      { index: 0, id: "b" },
    ],
    [{ id: "a" }, { id: "b" }],
    [{}, {}],
  ])("may mark two calls as %j and %j", async (...marks) => {
    const events = marks.map((mark, n) =>
      chunk({ tool_calls: [{ ...mark, function: { name: "bash", arguments: `{"n":${n}}` } }] }),
    );
    const { calls } = (await exchangeWith({ events: [...events, stop] })).reply;
    expect(calls.map(({ input }) => input)).toEqual([{ n: 0 }, { n: 1 }]);
    expect(calls[0].id).not.toBe(calls[1].id);
  });
});

test.each([
  ["", "/v1/messages"],
  ["/v1", "/v1/messages"],
  ["/api/anthropic/", "/api/anthropic/v1/messages"],
])("Anthropic's base URL may end in %j", async (end, path) => {
  const { request, requests } = await clientOf([{ status: 500 }], {
    model: CLAUDE,
    baseUrl: (url) => url.replace("/v1", end),
  });
  await request();
  expect(requests[0].path).toBe(path);
});

describe("a proxy", () => {
  const useProxy = (variables) => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
      vi.stubEnv(name, undefined);
      vi.stubEnv(name.toUpperCase(), variables[name.toUpperCase()]);
    }
  };

  /** It forwards nothing, and notes what it was asked for. */
  async function startProxy() {
    const asked = [];
    const proxy = createServer(({ url }, response) => asked.push(url) && response.writeHead(502).end());
    proxy.on("connect", ({ url }, socket) => asked.push(url) && socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
    await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void proxy.close().closeAllConnections());
    return { asked, address: `127.0.0.1:${proxy.address().port}` };
  }

  test("in HTTPS_PROXY is asked for a tunnel", async () => {
    const { asked, address } = await startProxy();
    useProxy({ HTTPS_PROXY: address });
    const { failure } = await exchangeWith({}, { baseUrl: () => "https://model.invalid/v1" });
    expect([asked, failure.kind]).toEqual([["model.invalid:443"], "unreachable"]);
  });

  test("in HTTP_PROXY gets the requests to a plain server", async () => {
    const { asked, address } = await startProxy();
    useProxy({ HTTP_PROXY: `http://${address}` });
    await exchangeWith({}, { baseUrl: () => "http://model.invalid/v1" });
    expect(asked).toEqual([expect.stringContaining("model.invalid")]);
  });

  test("is passed by for a loopback server", async () => {
    const { asked, address } = await startProxy();
    useProxy({ HTTP_PROXY: `http://${address}` });
    expect([(await exchangeWith({ text: "Sound." })).kind, asked]).toEqual(["reply", []]);
  });

  test.each([
    ["other.invalid, model.invalid", 0],
    [".invalid", 0],
    ["*", 0],
    ["other.invalid", 1],
  ])("with NO_PROXY=%s gets %d requests", async (NO_PROXY, count) => {
    const [{ asked, address }, server] = [await startProxy(), await startProxy()];
    useProxy({ HTTP_PROXY: address, NO_PROXY });
    const { lookup: realLookup } = dns;
    const lookup = vi.spyOn(dns, "lookup").mockImplementation((_, ...rest) => realLookup("127.0.0.1", ...rest));
    onTestFinished(() => lookup.mockRestore());
    await exchangeWith({}, { baseUrl: () => `http://${server.address.replace("127.0.0.1", "model.invalid")}/v1` });
    expect([asked.length, server.asked.length]).toEqual([count, 1 - count]);
  });

  test("that is no address is refused, and its password is not repeated", async () => {
    useProxy({ HTTPS_PROXY: "ftp://user:secret@127.0.0.1" });
    const opening = clientOf([], { baseUrl: () => "https://model.invalid/v1" });
    await expect(opening).rejects.toThrow(/^HTTPS_PROXY must be(?!.*secret)/);
  });
});

describe("provider options", () => {
  test.each([
    [CLAUDE, { anthropic: { metadata: { userId: "u" } } }, { metadata: { user_id: "u" } }],
    [GPT, { openai: { serviceTier: "flex" }, metadata: { a: "b" } }, { service_tier: "flex", metadata: { a: "b" } }],
    [
      GEMINI,
      { google: { thinkingConfig: { thinkingBudget: 5 } } },
      { generationConfig: { thinkingConfig: { thinkingBudget: 5 } } },
    ],
    [
      CHAT,
      { "openai-compatible": { top_k: 5 }, verbosity: "low", tool_choice: "required" },
      { top_k: 5, verbosity: "low", tool_choice: "required" },
    ],
    [CHAT, { stream_options: null }, { stream: true, stream_options: null }],
  ])("of %s are honoured: %j", async (model, providerOptions, sent) => {
    const { request, requests } = await clientOf([{ status: 500 }], { model, providerOptions });
    expect(requests).toEqual([]);
    await request();
    expect(requests[0].body).toMatchObject(sent);
  });

  test.each([
    [CLAUDE, { top_k: 5 }, '"top_k"'],
    [CLAUDE, { thinking: { type: "enabled", budget_tokens: 2000 } }, '"thinking.budget_tokens"'],
    [CLAUDE, { effort: "huge" }, "effort"],
    [CLAUDE, { openai: { serviceTier: "flex" } }, '"openai"'],
    [GPT, { service_tier: "flex" }, '"service_tier"'],
    [GPT, { openai: { user: "a" }, user: "b" }, "twice"],
    [GEMINI, { thinkingConfig: { budget: 5 } }, '"thinkingConfig.budget"'],
    [CHAT, { anthropic: { effort: "low" } }, '"anthropic"'],
    [CHAT, { messages: [] }, '"messages"'],
  ])("of %s are refused before any request: %j", async (model, providerOptions, words) => {
    const message = expect.stringContaining(words);
    await expect(clientOf([], { model, providerOptions })).rejects.toMatchObject({ exitCode: 2, message });
  });
});
