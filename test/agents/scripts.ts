import { nativeReply } from "../../src/testing/native-replies.ts";

type Body = Readonly<Record<string, unknown>>;
type Request = Readonly<{ path: string; headers: Readonly<Record<string, unknown>>; body: Body }>;

const execCommand = (cmd: string) => ({ name: "exec_command", input: { cmd } });

/** For each coding agent: a model that it knows, that model's calls of its shell and of a subagent, and other set-ups. */
export const AGENTS = {
  "claude-code": {
    model: "anthropic/claude-opus-5-6",
    others: [{ reasoningEffort: "low" }, { model: "anthropic/claude-sonnet-4-5" }, { model: "anthropic/unknown" }],
    shell: (command: string) => ({ name: "Bash", input: { command } }),
    delegate: (prompt: string) => ({ name: "Agent", input: { description: "Look", prompt, subagent_type: "Explore" } }),
  },
  codex: {
    model: "openai/gpt-6.3-astra",
    others: [
      { model: "openai/gpt-5.5", reasoningEffort: "low", shell: execCommand },
      { model: "openai-compatible/org/unknown", shell: execCommand },
    ],
    shell: (cmd: string) => ({
      name: "exec",
      input: `// @exec: {"yield_time_ms": 600000}
let run = await tools.exec_command({ cmd: ${JSON.stringify(cmd)} });
for (text(run.output); run.session_id; text(run.output)) run = await tools.write_stdin({ session_id: run.session_id });`,
    }),
    delegate: (message: string) => ({
      name: "spawn_agent",
      namespace: "collaboration",
      input: { task_name: "look", message },
    }),
  },
  "gemini-cli": {
    model: "google/gemini-3.1-pro-preview",
    others: [{ model: "google/gemini-2.5-flash" }, { model: "google/unknown" }],
    shell: (command: string) => ({ name: "run_shell_command", input: { command } }),
    delegate: (prompt: string) => ({ name: "invoke_agent", input: { agent_name: "codebase_investigator", prompt } }),
  },
};

/** How many tool results a request holds, in any of the three protocols. */
export function resultsIn({ body }: Request): number {
  return JSON.stringify(body).match(/"type":"(tool_result|\w+_call_output)"|"functionResponse":/g)?.length ?? 0;
}

/** A script that runs these commands in turn, and then ends its turn. */
export function running(shell: (command: string) => object, commands: readonly string[]) {
  return (request: Request) => {
    const command = commands[resultsIn(request)];
    const reply =
      command === undefined ? { text: "Done." } : { reasoning: "Hm.", text: "Next.", calls: [shell(command)] };
    return nativeReply(request, reply);
  };
}
