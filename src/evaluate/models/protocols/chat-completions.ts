import type { JSONObject } from "@ai-sdk/provider";
import { GOOGLE_FINISH_REASONS } from "./google-content.ts";
import { asCount, asObject, asObjects, assignPresent, asText, isObject } from "./json.ts";
import { type Assembler, type Finish, finishReasons, type Protocol } from "./protocol.ts";

const FINISH_REASONS = finishReasons({
  // "eos" is Together's, "eos_token" and "stop_sequence" are TGI's, and gateways pass on Anthropic's words.
  complete: ["stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn", "tool_use"],
  // "model_length" is Mistral's. vLLM says "repetition" when it ends a reply that loops.
  cut: ["length", "model_length", "max_tokens", "repetition"],
  "malformed-call": ["malformed_function_call"],
  refusal: ["content_filter", "refusal", "sensitive"],
  "context-overflow": ["model_context_window_exceeded"],
});

/** A router may report these endings of the server behind it as "stop". */
const NATIVE_FAULTS = /^(MALFORMED_RESPONSE|PUP_LIMITED_DISABLED|MISSING_THOUGHT_SIGNATURE|OTHER|abort|.*error)$/;
/** The fields of a message, and of its `reasoning_details`, that a stream sends in pieces. */
const GROWING_FIELDS = ["reasoning_content", "reasoning", "refusal"];
const GROWING_DETAILS = ["text", "summary", "data"];

export const chatCompletions: Protocol = {
  askForStream(request) {
    // The user's own `stream_options` must not be sent twice.
    const usage = request.body.includes('"stream_options":') ? "" : ',"stream_options":{"include_usage":true}';
    return { ...request, body: `${request.body.slice(0, -1)},"stream":true${usage}}` };
  },
  assembler,
  hasUsage: (event) => usageIn(event) !== undefined,
  outcomeOf(body) {
    const [choice = {}] = asObjects(body.choices);
    const message = asObject(choice.message);
    const [given, native] = [asText(choice.finish_reason), asText(choice.native_finish_reason)];
    const error = body.error ?? choice.error ?? (body.object === "error" ? body : undefined);
    const common = { error, servedModel: asText(body.model) };
    // A router's "error" or "stop" says less than the word of the server behind it.
    const behind = finishOf(native);
    if (behind !== undefined && behind !== "complete") return { ...common, reason: native, finish: behind };
    if (NATIVE_FAULTS.test(native)) return { ...common, reason: native };
    const finish = finishOf(given);
    if (finish === "complete" && message.refusal && asObjects(message.tool_calls).length === 0) {
      return { ...common, reason: given, finish: "refusal", detail: "refusal" };
    }
    const filtered = Object.entries(asObject(choice.content_filter_results)).filter(([, by]) => asObject(by).filtered);
    return { ...common, reason: given, finish, detail: filtered.map(([category]) => category).join(", ") };
  },
  usageOf(body) {
    const usage = usageIn(body) ?? {};
    const details = asObject(usage.prompt_tokens_details);
    const [prompt, completion] = [asCount(usage.prompt_tokens), asCount(usage.completion_tokens)];
    const cacheReadTokens = asCount(
      details.cached_tokens || usage.prompt_cache_hit_tokens || usage.cache_read_input_tokens,
    );
    const cacheWriteTokens = asCount(details.cache_write_tokens || usage.cache_creation_input_tokens);
    const reasoning = asCount(asObject(usage.completion_tokens_details).reasoning_tokens || usage.reasoning_tokens);
    // Some servers count cached tokens outside `prompt_tokens`, and some reasoning outside `completion_tokens`.
    const cached = cacheReadTokens + cacheWriteTokens;
    const beyond = asCount(usage.total_tokens) - prompt - completion;
    const cachedApart = cached > prompt || (beyond === cached && beyond !== reasoning) ? cached : 0;
    const reasoningApart = Math.max(beyond - cachedApart, reasoning > completion ? reasoning : 0);
    return {
      inputTokens: prompt + cachedApart,
      outputTokens: completion + reasoningApart,
      cacheReadTokens,
      cacheWriteTokens,
      reasoningTokens: reasoning || reasoningApart,
    };
  },
};

/** Google's own chat endpoint writes such as "function_call_filter: MALFORMED_FUNCTION_CALL". */
function finishOf(reason: string): Finish | undefined {
  const word = reason.replace(/^\w+_filter: /, "");
  return FINISH_REASONS.get(word) ?? GOOGLE_FINISH_REASONS.get(word);
}

/** Groq and Moonshot have places of their own for a stream's usage. */
function usageIn(body: JSONObject): JSONObject | undefined {
  return [body.usage, asObject(body.x_groq).usage, asObjects(body.choices)[0]?.usage].find(isObject);
}

/** A message's content is text, or a list of blocks in which Mistral puts the reasoning too. */
export function readContent(content: unknown): { text: string; thinking: string } {
  if (!Array.isArray(content)) return { text: asText(content), thinking: "" };
  const blocks = asObjects(content);
  return {
    text: blocks.map(({ text }) => asText(text)).join(""),
    thinking: blocks.map(({ thinking }) => readContent(thinking).text).join(""),
  };
}

export function writeContent(text: string, thinking: string): string | JSONObject[] {
  if (thinking === "") return text;
  return [
    { type: "thinking", thinking: [{ type: "text", text: thinking }] },
    ...(text ? [{ type: "text", text }] : []),
  ];
}

/** llama.cpp has sent arguments as an object. */
export function argumentsText(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

function assembler(): Assembler {
  const response: JSONObject = {};
  const choice: JSONObject = {};
  const message: JSONObject = {};
  const calls: JSONObject[] = [];
  const details: JSONObject[] = [];
  let [text, thinking] = ["", ""];
  return {
    add(event) {
      const piece = asObjects(event.choices).find(({ index }) => !index) ?? {};
      assignPresent(response, { ...event, model: event.model || null, usage: usageIn(event) });
      assignPresent(choice, { ...piece, finish_reason: piece.finish_reason || null });
      const { content, tool_calls, reasoning_details, ...fields } = asObject(piece.delta ?? piece.message);
      const added = readContent(content);
      text += added.text;
      thinking += added.thinking;
      let output = added.text + added.thinking + grow(message, fields, GROWING_FIELDS);
      for (const call of asObjects(tool_calls)) output += addToCalls(calls, call);
      for (const detail of asObjects(reasoning_details)) output += addToDetails(details, detail);
      return output;
    },
    body() {
      const reasoning_details = details.length > 0 ? details : null;
      const whole = { ...message, content: writeContent(text, thinking), tool_calls: calls, reasoning_details };
      return { ...response, choices: [{ ...choice, delta: null, message: whole }] };
    },
  };
}

/** Adds a piece to what came before, and gives the new text. Lists grow too; any other value comes whole. */
function grow(whole: JSONObject, piece: JSONObject, growing: readonly string[]): string {
  let added = "";
  for (const [name, value] of Object.entries(piece)) {
    const before = whole[name];
    if (growing.includes(name) && typeof value === "string") {
      whole[name] = asText(before) + value;
      added += value;
    } else if (Array.isArray(before) && Array.isArray(value)) for (const item of value) before.push(item);
    else if (value !== "" || before === undefined) assignPresent(whole, { [name]: value });
  }
  return added;
}

/** Some servers give all calls the index 0, or none, so a new id or a name after whole arguments begins a call too. */
function addToCalls(calls: JSONObject[], { function: part, ...fields }: JSONObject): string {
  const called = asObject(part);
  const begun =
    calls.findLast(({ id, index }) => fields.id && id === fields.id && index === fields.index) ??
    calls.findLast(({ index }) => fields.index === undefined || index === fields.index);
  const before = asObject(begun?.function);
  const isOther = fields.id && begun?.id ? fields.id !== begun.id : asText(before.arguments).trimEnd().endsWith("}");
  const call = begun === undefined || (called.name && before.name && isOther) ? { function: {} } : begun;
  if (call !== begun) calls.push(call);
  grow(call, { ...fields, id: (call === begun && begun.id) || fields.id }, []);
  const isNamed = Boolean(asObject(call.function).name);
  const added = grow(asObject(call.function), { ...called, arguments: argumentsText(called.arguments) }, ["arguments"]);
  return isNamed ? added : asText(called.name) + added;
}

/** A signature covers a whole block of reasoning, whose pieces share an index. Encrypted blocks come whole. */
function addToDetails(details: JSONObject[], piece: JSONObject): string {
  const begun = details.findLast(({ index, type }) => index === piece.index && type === (piece.type ?? type));
  const isWhole = piece.index === undefined || (piece.id && begun?.id && piece.id !== begun.id);
  const isNext = (begun?.signature && piece.text) || (begun?.data && piece.data);
  const detail = begun === undefined || isWhole || isNext ? {} : begun;
  if (detail !== begun) details.push(detail);
  return grow(detail, piece, GROWING_DETAILS);
}
