import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

const ANSWER = '{"is_vulnerable":false,"cwe_type":[],"vulnerable_functions":{},"vulnerable_lines":{}}';
const COMMANDS = [
  "ls -la",
  "cat Cargo.toml",
  "find . -name '*.rs'",
  "wc -l src/*.rs",
  "grep -rn unsafe src",
  "head -n 60 src/lib.rs",
  "grep -rn 'fn ' src | head -n 40",
  "sed -n 20,80p src/lib.rs",
  `echo '${ANSWER}' > results.json`,
  "cat results.json Cargo.toml",
];

interface ChatRequest {
  readonly messages: readonly Readonly<{ role: string; content: unknown }>[];
}

export interface ScriptedModel {
  readonly baseUrl: string;
  /** The attempts whose last command really showed the answer and the crate. */
  completed(): number;
  /** From the first request to the last, which leaves out the start and the end of the process. */
  busySeconds(): number;
  close(): void;
}

/** A model on loopback that answers at once: ten shell commands, then `submit`. */
export async function startScriptedModel(): Promise<ScriptedModel> {
  let [completed, first, last] = [0, 0, 0];
  const server = createServer(async (request, response) => {
    const { messages } = (await json(request)) as ChatRequest;
    last = performance.now();
    first ||= last;
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const command = COMMANDS[turn];
    if (command === undefined && /is_vulnerable.*\[package\]/.test(JSON.stringify(messages.at(-1)))) completed++;
    const call = command === undefined ? callOf("submit", { answer: "done" }) : callOf("bash", { command });
    const message = { role: "assistant", content: null, tool_calls: [{ id: `call_${turn}`, ...call }] };
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    const choices = [{ index: 0, message, finish_reason: "tool_calls" }];
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ id: "reply", object: "chat.completion", created: 0, model: "scripted", choices, usage }),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    completed: () => completed,
    busySeconds: () => (last - first) / 1000,
    close: () => server.close().closeAllConnections(),
  };
}

function callOf(name: string, input: unknown) {
  return { type: "function", function: { name, arguments: JSON.stringify(input) } };
}
