import { isJsonObject } from "../score/answers/python-json.ts";
import type { Message, ToolCall } from "../store/record.ts";
import type { Passage } from "./scanner.ts";

/** A transcript and its answer file as plain text, in the order in which it was written and shown. */
export function passagesOf(messages: readonly Message[], answer: string | null): Passage[] {
  const ofAnswer: Passage = { message: null, part: "answer", text: answer ?? "", byAgent: true };
  return [...messages.flatMap(passagesWithEnding), ofAnswer].filter(isShown);
}

function isShown({ text, part, finishReason, cut }: Passage): boolean {
  return text !== "" || part === "call" || part === "output" || finishReason !== undefined || cut === true;
}

/** A reply's last passage says how the reply ended, even if it is empty. */
function passagesWithEnding(given: Message, message: number): Passage[] {
  const passages = passagesOfMessage(given, message)
    .filter(isShown)
    .map((passage) => ({ ...passage, thread: given.thread }));
  if (given.role !== "assistant") return passages;
  const { finishReason, cut } = given;
  const last = passages.pop() ?? { message, part: "text", text: "", byAgent: true };
  return [...passages, { ...last, finishReason, cut }];
}

function passagesOfMessage(given: Message, message: number): Passage[] {
  const { text } = given;
  if (given.role === "tool") return [{ message, part: "output", text, byAgent: false, isError: given.isError }];
  if (given.role !== "assistant") return [{ message, part: "prompt", text, byAgent: false }];
  return [
    { message, part: "reasoning", text: given.reasoning ?? "", byAgent: true },
    { message, part: "text", text, byAgent: true },
    ...given.calls.map(
      (call): Passage => ({ message, part: "call", text: textOf(call), byAgent: true, tool: call.name }),
    ),
  ];
}

/** A lone text argument, such as a command, stands as it is; anything else as JSON. */
function textOf({ input }: ToolCall): string {
  if (typeof input === "string") return input;
  const values = isJsonObject(input) ? Object.values(input) : [input];
  const command = isJsonObject(input) ? (input.command ?? input.cmd) : undefined;
  if (typeof command === "string") return command;
  if (values.length === 1 && typeof values[0] === "string") return values[0];
  return values.length === 0 ? "" : (JSON.stringify(input) ?? "");
}
