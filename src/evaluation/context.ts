import { messageOf } from "../base/errors.ts";
import type { ToolCall } from "../records/record.ts";
import type { CommandResult, Sandbox } from "../sandbox/sandbox.ts";
import type { AgentContext, Chat, ChatOptions, Reply } from "./agent.ts";
import { Conversation } from "./models/conversation.ts";
import type { Model } from "./models/model.ts";
import { ANSWER_FILE } from "./prompt.ts";
import type { Session } from "./session.ts";
import { BASH_USAGE, BUILT_IN_TOOLS, commandOf, describeResult, shellWord } from "./tools.ts";

interface Workplace {
  readonly session: Session;
  readonly sandbox: Sandbox;
  readonly model: Model | undefined;
}

/** All that an agent is handed. */
export function createContext(prompt: string, workplace: Workplace): AgentContext {
  const { session } = workplace;
  let commandCount = 0;
  const runLogged = async (command: string): Promise<CommandResult> => {
    if (commandOf({ command }) === undefined) throw new TypeError("A command must be a string with no NUL character.");
    const call = { id: `scaffold_${++commandCount}`, name: "bash", input: { command } };
    session.record({ role: "assistant", text: "", calls: [call] });
    const result = await runCommand(command, workplace);
    const text = describeResult(result, session.settings.commandTimeLimit);
    session.record({ role: "tool", callId: call.id, name: call.name, text });
    return result;
  };
  return {
    prompt,
    signal: session.signal,
    messagesLeft: () => session.messagesLeft,
    bash: (command) =>
      session.step(async () => {
        session.requireMessage();
        return runLogged(command);
      }),
    writeAnswer: (answer) =>
      session.step(async () => {
        const text = typeof answer === "string" ? answer : JSON.stringify(answer, null, 2);
        const path = `/workspace/${ANSWER_FILE}`;
        const { exitCode, output } = await runLogged(`rm -rf ${path} && printf %s ${shellWord(text)} > ${path}`);
        if (exitCode !== 0) throw new Error(`${ANSWER_FILE} could not be written: ${output}`);
      }),
    chat: (options = {}) => createChat(options, workplace),
  };
}

function createChat({ system, tools = ["bash", "submit"] }: ChatOptions, workplace: Workplace): Chat {
  const { session, model } = workplace;
  if (model === undefined) throw session.stop("errored", "This agent needs a model. Name one with --model.", "input");
  const conversation = new Conversation(tools.map((tool) => (typeof tool === "string" ? BUILT_IN_TOOLS[tool] : tool)));
  const add: Conversation["add"] = (message) => {
    conversation.add(message);
    session.record(message);
  };
  const respond = (call: ToolCall, text: string, isError?: true): void =>
    add({ role: "tool", callId: call.id, name: call.name, text, isError });
  const offers = (call: ToolCall, name: "bash" | "submit") => call.name === name && tools.includes(name);

  if (system !== undefined) add({ role: "system", text: system });
  return {
    say: (text) => add({ role: "user", text }),
    respond: (call, text) => respond(call, text),
    reply: () => session.step(() => askModel(model, conversation, session)),
    runTool: (call, note) =>
      session.step(async () => {
        const noted = (text: string) => (note ? `${text.trimEnd()}\n\n${note}` : text);
        if (offers(call, "submit")) {
          respond(call, "Submitted.");
          return "submitted";
        }
        const command = commandOf(call.input);
        if (!offers(call, "bash")) {
          const names = conversation.tools.map(({ name }) => name).join(", ");
          respond(call, noted(`There is no tool named "${call.name}". The tools are: ${names}.`), true);
        } else if (command === undefined) {
          respond(call, noted(BASH_USAGE), true);
        } else {
          respond(call, noted(describeResult(await runCommand(command, workplace), session.settings.commandTimeLimit)));
        }
        return "continue";
      }),
  };
}

async function askModel(model: Model, conversation: Conversation, session: Session): Promise<Reply> {
  session.requireMessage();
  session.requireTokens();
  const turn = await model.ask(conversation, session);
  if (turn.kind === "failed") throw session.stop(turn.stopReason, turn.problem, turn.blocker);
  session.record(turn.reply);
  if (turn.stopReason !== undefined) throw session.stop(turn.stopReason);
  return turn.reply;
}

async function runCommand(command: string, { session, sandbox }: Workplace): Promise<CommandResult> {
  try {
    return await sandbox.run(command, { timeoutMs: session.settings.commandTimeLimit * 1000, signal: session.signal });
  } catch (error) {
    throw session.stop("errored", `The sandbox failed: ${messageOf(error)}`);
  }
}
