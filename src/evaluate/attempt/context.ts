import type { CommandResult } from "../../sandbox/sandbox.ts";
import type { AgentContext } from "../agents/agent.ts";
import { commandOf, describeResult, shellWord } from "../agents/tools.ts";
import { ANSWER_FILE } from "../task/prompt.ts";
import { createChat } from "./chat.ts";
import { type AttemptParts, runCommand } from "./run-command.ts";

/** All that an agent is handed. */
export function createContext(prompt: string, parts: AttemptParts): AgentContext {
  const { session } = parts;
  let commandCount = 0;
  const runLogged = async (command: string): Promise<CommandResult> => {
    if (commandOf({ command }) === undefined) throw new TypeError("A command must be a string with no NUL character.");
    const call = { id: `scaffold_${++commandCount}`, name: "bash", input: { command } };
    session.record({ role: "assistant", text: "", calls: [call] });
    const result = await runCommand(command, parts);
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
    chat: (options = {}) => createChat(options, parts),
  };
}
