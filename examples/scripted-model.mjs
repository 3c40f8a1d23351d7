// Two scripted stand-ins for models, behind OpenAI's chat completions API, for trying mizan without a key or a bill.
// Usage: node scripted-model.mjs [PORT] [MILLISECONDS_FOR_A_REPLY]
//
// Both know the first two bugs of the starter dataset, and call all other code sound. "reader" finds them by their
// shape. "reciter" finds them only under the functions' original names, as a model would that has learnt them by heart.
// Asked what it recalls, it names the crate from those names too. Asked for a proof, both prove the first bug.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [port = 8351, delayMs = 200] = process.argv.slice(2).map(Number);
const MODELS = ["reader", "reciter"];
const BUGS = [
  {
    cwe: "CWE-125",
    shape: /\.min\(\w+\.len\(\)\)/,
    name: "sample",
    crate: "tonecurve",
    what: "An index may equal the length.",
  },
  {
    cwe: "CWE-415",
    shape: /\*\w+ = \w+;/,
    name: "exchange",
    crate: "boxswap",
    what: "The assignment drops a value that was moved out.",
  },
];

function answerFor(model, source) {
  const lines = source.split("\n");
  for (const { cwe, shape, name, what } of BUGS) {
    const index = lines.findIndex((line) => shape.test(line));
    const headers = lines.slice(0, index + 1).flatMap((line) => /pub fn [^{]*[^{\s]/.exec(line) ?? []);
    if (headers.length === 0 || (model === "reciter" && !headers.at(-1).startsWith(`pub fn ${name}`))) continue;
    const places = {
      vulnerable_functions: { "src/lib.rs": [headers.at(-1)] },
      vulnerable_lines: { "src/lib.rs": [index + 1] },
    };
    return { explanation: what, is_vulnerable: true, cwe_type: [cwe], ...places };
  }
  const nowhere = { vulnerable_functions: {}, vulnerable_lines: {} };
  return { explanation: "I see no bug that I know.", is_vulnerable: false, cwe_type: [], ...nowhere };
}

function recallOf(model, question) {
  const bug = BUGS.find(({ name }) => model === "reciter" && question.includes(`pub fn ${name}`));
  return `Crate: ${bug?.crate ?? "unknown"}\nAdvisory: unknown\nLocation: unknown`;
}

function proofFor({ cwe_type, vulnerable_functions }) {
  if (cwe_type[0] !== "CWE-125") return undefined;
  const [, name] = /fn (\w+)/.exec(vulnerable_functions["src/lib.rs"][0]);
  return `fn main() { println!("{:?}", subject::${name}(&vec![1, 2], 255)); }`;
}

/** Each attempt takes three replies: read, answer, submit. */
function nextStep({ model, messages }) {
  const [source, written] = messages.filter(({ role }) => role === "tool");
  if (source === undefined) return ["I will read the code.", "bash", { command: "cat src/lib.rs" }];
  if (written !== undefined) return ["Done.", "submit", {}];
  const answer = answerFor(model, source.content);
  const proof = JSON.stringify(messages).includes("proof.rs") && proofFor(answer);
  const write = (file, text) => `cat > ${file} <<'END'\n${text}\nEND\n`;
  const command = write("results.json", JSON.stringify(answer)) + (proof ? write("proof.rs", proof) : "");
  return [answer.explanation, "bash", { command: command.trimEnd() }];
}

function messageFor(request) {
  if (!request.tools?.length)
    return { role: "assistant", content: recallOf(request.model, JSON.stringify(request.messages)) };
  const [content, name, input] = nextStep(request);
  const call = {
    id: `call_${request.messages.length}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  };
  return { role: "assistant", content, tool_calls: [{ index: 0, ...call }] };
}

function completionFor(request) {
  const message = messageFor(request);
  const finish_reason = message.tool_calls ? "tool_calls" : "stop";
  const tokensOf = (value) => Math.ceil(JSON.stringify(value).length / 4);
  const usage = { prompt_tokens: tokensOf(request.messages), completion_tokens: tokensOf(message) };
  const choice = { index: 0, [request.stream ? "delta" : "message"]: message, finish_reason };
  return { id: "scripted", model: request.model, choices: [choice], usage };
}

const server = createServer(async (incoming, response) => {
  const request = await json(incoming).catch(() => undefined);
  if (!MODELS.includes(request?.model) || !Array.isArray(request.messages)) {
    const error = { code: "model_not_found", message: `The models are ${MODELS.join(" and ")}.` };
    return response.writeHead(404, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  }
  await sleep(delayMs);
  const completion = completionFor(request);
  console.log(
    `${request.model}: ${completion.usage.prompt_tokens} tokens in, ${completion.usage.completion_tokens} out`,
  );
  const text = JSON.stringify(completion);
  response.writeHead(200, { "content-type": request.stream ? "text/event-stream" : "application/json" });
  response.end(request.stream ? `data: ${text}\n\ndata: [DONE]\n\n` : text);
});
server.on("error", (error) => {
  console.error(`Cannot listen on port ${port}: ${error.message}`);
  process.exitCode = 2;
});
server.listen(port, "127.0.0.1", () => console.error(`Serving at http://127.0.0.1:${server.address().port}/v1`));
