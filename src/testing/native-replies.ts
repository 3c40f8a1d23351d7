/**
 * Replies in the providers' own protocols, for `startModelServer`. `nativeReply(request, reply)` picks the protocol by
 * the request's path, and streams if that was asked for. A reply is `{ text?, reasoning?, calls?, inputTokens? }`, and a
 * call `{ name, input }`; for OpenAI, one whose `input` is a string is the call of a custom tool.
 */
export function nativeReply(request, reply) {
  const { path, body } = request;
  if (/count_?tokens/i.test(path)) return { body: { input_tokens: 100, totalTokens: 100 } };
  const write = path.includes("/messages") ? anthropic : path.includes("/responses") ? openai : google;
  const calls = (reply.calls ?? []).map((call) => ({ id: `call_${++serial}`, ...call }));
  const { whole, events } = write({ inputTokens: 100, ...reply, calls }, body.model);
  if (!body.stream && !path.includes(":stream")) return { body: whole };
  return {
    events: events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`),
  };
}

let serial = 0;

function anthropic({ text, reasoning, calls, inputTokens }, model) {
  const blocks = [
    reasoning && [
      { type: "thinking", thinking: reasoning, signature: "c2ln" },
      { thinking: "", signature: "" },
      { type: "thinking_delta", thinking: reasoning },
      { type: "signature_delta", signature: "c2ln" },
    ],
    text && [{ type: "text", text }, { text: "" }, { type: "text_delta", text }],
    ...calls.map((call) => [
      { type: "tool_use", ...call },
      { input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
    ]),
  ].filter(Boolean);
  const usage = { input_tokens: inputTokens, output_tokens: 10 };
  const head = { id: `msg_${++serial}`, type: "message", role: "assistant", model, content: [], usage };
  const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
  const events = [
    { type: "message_start", message: { ...head, stop_reason: null, usage: { ...usage, output_tokens: 1 } } },
    ...blocks.flatMap(([block, empty, ...deltas], index) => [
      { type: "content_block_start", index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
  return { whole: { ...head, content: blocks.map(([block]) => block), stop_reason }, events };
}

function openai({ text, reasoning, calls, inputTokens }, model) {
  const output = [
    reasoning && { type: "reasoning", summary: [{ type: "summary_text", text: reasoning }], encrypted_content: "c2ln" },
    text && { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] },
    ...calls.map(({ id, input, ...call }) =>
      typeof input === "string"
        ? { type: "custom_tool_call", call_id: id, input, ...call }
        : { type: "function_call", call_id: id, arguments: JSON.stringify(input), ...call },
    ),
  ]
    .filter(Boolean)
    .map((item) => ({ id: `item_${++serial}`, ...item }));
  const head = { id: `resp_${++serial}`, object: "response", model };
  const usage = { input_tokens: inputTokens, output_tokens: 10, total_tokens: inputTokens + 10 };
  const whole = { ...head, status: "completed", output, usage };
  const events = [
    { type: "response.created", response: { ...head, status: "in_progress", output: [] } },
    ...output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item: item.content ? { ...item, content: [] } : item },
      ...(item.content ? [{ type: "response.output_text.delta", output_index, item_id: item.id, delta: text }] : []),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: whole },
  ];
  return { whole, events };
}

function google({ text, reasoning, calls, inputTokens }) {
  const parts = [
    reasoning && { text: reasoning, thought: true },
    text && { text },
    ...calls.map(({ name, input }) => ({ functionCall: { name, args: input }, thoughtSignature: "c2ln" })),
  ].filter(Boolean);
  const usageMetadata = { promptTokenCount: inputTokens, candidatesTokenCount: 10, totalTokenCount: inputTokens + 10 };
  const chunk = (some, isLast) => ({
    candidates: [{ content: { role: "model", parts: some }, ...(isLast && { finishReason: "STOP" }) }],
    ...(isLast && { usageMetadata }),
  });
  return { whole: chunk(parts, true), events: parts.map((part) => chunk([part], part === parts.at(-1))) };
}
