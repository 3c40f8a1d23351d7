import type { JSONObject, JSONValue } from "@ai-sdk/provider";
import type { AssistantMessage } from "./conversation.ts";

/** The SDK writes these itself, or servers refuse them in a request. */
const MESSAGE_FIELDS = ["role", "content", "tool_calls", "reasoning_content", "refusal", "annotations", "audio"];
const CALL_FIELDS = ["id", "type", "index", "function"];
const FUNCTION_FIELDS = ["name", "arguments"];

/**
 * A chat-completions server may attach a token to a reply or a tool call, and refuse the next turn without it. The SDK
 * drops fields that it does not know, so we copy them from `bodies`: the response, or the chunks of a stream.
 */
export function keepOpaqueFields(message: AssistantMessage, bodies: readonly unknown[]): AssistantMessage {
  const pieces = bodies.map(messageIn);
  const fields = unknownFields(pieces, MESSAGE_FIELDS);
  // Reasoning goes back under the name that it came with.
  if ("reasoning" in fields && !pieces.some((piece) => piece.reasoning_content)) fields.reasoning_content = undefined;
  const calls = callsIn(pieces);
  const content = message.content.map((part) => {
    if (part.type !== "tool-call") return part;
    const call = calls.shift() ?? [];
    const inner = unknownFields(
      call.map((piece) => asObject(piece.function)),
      FUNCTION_FIELDS,
    );
    const called = { ...inner, name: part.toolName, arguments: JSON.stringify(part.input) };
    return {
      ...part,
      providerOptions: { openaiCompatible: { ...unknownFields(call, CALL_FIELDS), function: called } },
    };
  });
  return { role: "assistant", content, providerOptions: { openaiCompatible: fields } };
}

function messageIn(body: unknown): JSONObject {
  const choice = asObject(asList(asObject(body).choices)[0]);
  return asObject(choice.message ?? choice.delta);
}

/** The pieces of each tool call. In a stream, a piece without a name continues the call with its index. */
function callsIn(pieces: readonly JSONObject[]): JSONObject[][] {
  const calls: JSONObject[][] = [];
  for (const piece of pieces.flatMap(({ tool_calls }) => asList(tool_calls).map(asObject))) {
    const begun = calls.findLast(([first]) => first?.index === piece.index);
    const continues =
      !asObject(piece.function).name || (Boolean(piece.id) && begun?.[0]?.id === piece.id && pieces.length > 1);
    if (begun && continues) begun.push(piece);
    else calls.push([piece]);
  }
  return calls;
}

/** A stream sends reasoning and lists bit by bit; any other value comes whole. */
function unknownFields(pieces: readonly JSONObject[], known: readonly string[]): JSONObject {
  const fields = new Map<string, JSONValue>();
  for (const [name, value] of pieces.flatMap((piece) => Object.entries(piece))) {
    if (value === null || value === undefined || known.includes(name)) continue;
    const before = fields.get(name);
    if (name === "reasoning" && typeof before === "string") fields.set(name, before + String(value));
    else fields.set(name, Array.isArray(before) ? before.concat(value) : value);
  }
  return Object.fromEntries(fields);
}

function asObject(value: unknown): JSONObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JSONObject) : {};
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
