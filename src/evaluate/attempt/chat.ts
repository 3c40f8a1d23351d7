import { digestOf } from "../../base/hash.ts";
import type { Message, ToolCall } from "../../results/store/record.ts";
import { usageOf } from "../../results/store/usage.ts";
import type { Chat, ChatOptions, Reply } from "../agents/agent.ts";
import { BASH_USAGE, BUILT_IN_TOOLS, CUT_NOTICE, commandOf, describeResult } from "../agents/tools.ts";
import { Conversation } from "../models/conversation.ts";
import type { Model, Turn } from "../models/model.ts";
import { type AttemptParts, runCommand } from "./run-command.ts";
import type { Session } from "./session.ts";

type ToolResult = Readonly<{ text: string; isError?: true; submitted?: true }>;

export function createChat({ system, tools = ["bash", "submit"] }: ChatOptions, parts: AttemptParts): Chat {
  const { session, model } = parts;
  if (model === undefined) {
    throw session.end({
      kind: "blocked",
      blocker: "input",
      problem: "This agent needs a model. Name one with --model.",
    });
  }
  const conversation = new Conversation(tools.map((tool) => (typeof tool === "string" ? BUILT_IN_TOOLS[tool] : tool)));
  let unanswered: ToolCall[] = [];
  let wasCut = false;

  const add = (message: Exclude<Message, Reply>): void => {
    if (typeof message.text !== "string")
      throw new TypeError(`The text of a ${message.role} message must be a string.`);
    // The model hears of a cut with the last message that answers the reply, whichever agent sends it.
    const tellsOfCut = wasCut && unanswered.length === 0;
    if (tellsOfCut) wasCut = false;
    const told = tellsOfCut ? { ...message, text: `${CUT_NOTICE}\n\n${message.text}` } : message;
    conversation.add(told);
    session.record(told);
  };
  // Made-up calls would let an agent run commands that no limit counts.
  const claim = (call: ToolCall): void => {
    const index = unanswered.findIndex(({ id }) => id === call.id);
    if (index < 0) throw new Error(`"${call.id}" is not an unanswered call of the last reply.`);
    unanswered.splice(index, 1);
  };

  if (system !== undefined) add({ role: "system", text: system });
  return {
    say: (text) => add({ role: "user", text }),
    reply: () =>
      session.step(async () => {
        const reply = await askModel(model, conversation, parts);
        unanswered = [...reply.calls];
        wasCut = reply.cut === true;
        return reply;
      }),
    respond(call, text) {
      claim(call);
      const problem = conversation.problemWith(call.id);
      const result = problem === undefined ? { text } : { text: `${problem}\n\n${text}`, isError: true };
      add({ role: "tool", callId: call.id, name: call.name, ...result });
    },
    runTool: (call, note) =>
      session.step(async () => {
        claim(call);
        const problem = conversation.problemWith(call.id);
        const { text, isError, submitted }: ToolResult =
          problem === undefined ? await runBuiltIn(call, tools, parts) : { text: problem, isError: true };
        const noted = note && !submitted ? `${text.trimEnd()}\n\n${note}` : text;
        add({ role: "tool", callId: call.id, name: call.name, text: noted, isError });
        return submitted ? "submitted" : "continue";
      }),
  };
}

async function askModel(model: Model, conversation: Conversation, { session }: AttemptParts): Promise<Reply> {
  const { reply, ending } = await session.awaitReply(() => replayOrAsk(model, conversation, session));
  if (reply !== undefined) session.record(reply);
  if (ending !== undefined) throw session.end(ending);
  return reply;
}

/** A request that was answered before the attempt was paused is not sent again. */
async function replayOrAsk(model: Model, conversation: Conversation, session: Session): Promise<Turn> {
  const { journal, clock } = session;
  const key = digestOf(JSON.stringify([conversation.tools, conversation.messages]));
  const earlier = journal.replies.replay(key);
  if (earlier !== undefined) {
    conversation.addReply(earlier.message);
    session.use({ usage: usageOf(earlier.reply), gap: earlier.usageUnknown ? "unreported" : undefined });
    clock.add(earlier.usedMs);
    return { reply: earlier.reply };
  }
  const before = clock.elapsedMs;
  const turn = await model.ask(conversation, session);
  // From here on the model asks for commands that it has not seen the output of.
  journal.commands.forgetEarlier();
  if (turn.ending === undefined && conversation.lastReply !== undefined) {
    const usedMs = clock.elapsedMs - before;
    journal.replies.add({
      key,
      reply: turn.reply,
      message: conversation.lastReply,
      usedMs,
      usageUnknown: session.usageUnknown,
    });
  }
  return turn;
}

async function runBuiltIn(
  call: ToolCall,
  tools: NonNullable<ChatOptions["tools"]>,
  parts: AttemptParts,
): Promise<ToolResult> {
  const offered = tools.find((tool) => tool === call.name);
  if (offered === undefined) {
    const names = tools.map((tool) => (typeof tool === "string" ? tool : tool.name)).join(", ");
    return { text: `There is no tool named "${call.name}". The tools are: ${names}.`, isError: true };
  }
  if (offered === "submit") return { text: "Submitted.", submitted: true };
  const command = commandOf(call.input);
  if (command === undefined) return { text: BASH_USAGE, isError: true };
  return { text: describeResult(await runCommand(command, parts), parts.session.settings.commandTimeLimit) };
}
