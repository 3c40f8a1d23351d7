import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { answer, answerCommand, bash, inTurn, submit, writeAnswer } from "../../testing/model-server.ts";
import { runScript } from "../../testing/numbered-pack.ts";
import { DEFAULT_PROMPT } from "../task/prompt.ts";

const ANSWER = `${JSON.stringify(answer())}\n`;
const failure = (status, error) => ({ status, body: { error } });

test("a model that submits leaves its answer, its reasoning and its cost", async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: { cached_tokens: 800 } };
  const script = inTurn(
    { ...bash("cat src/lib.rs; exit 3"), reasoning: "Read first.", usage },
    writeAnswer(),
    submit(),
  );
  const { run, attempt, messages, requests } = await runScript(script, {
    prices: { input: 2, output: 10, cacheRead: 0.5 },
  });

  expect(attempt).toMatchObject({ stopReason: "submitted", answer: ANSWER, messageCount: 8 });
  expect(attempt.usage).toMatchObject({ inputTokens: 1200, outputTokens: 70, cacheReadTokens: 800 });
  expect(attempt.costUsd).toBeCloseTo((400 * 2 + 800 * 0.5 + 70 * 10) / 1e6, 12);
  expect(messages.map(({ role }) => role).join()).toBe("system,user,assistant,tool,assistant,tool,assistant,tool");
  expect(messages[2].reasoning).toBe("Read first.");
  expect(messages[3].text).toBe("pub fn number() -> u32 {\n    1\n}\n[exit code 3]");
  expect(run.info.prompt).toBe(DEFAULT_PROMPT);
  expect(requests[0].body.messages[1]).toEqual({ role: "user", content: DEFAULT_PROMPT });
  expect(requests[0].body.tools.map((tool) => tool.function.name)).toEqual(["bash", "submit"]);
  expect(requests[0].body.stream).toBe(true);
  expect(requests[0].headers.authorization).toBeUndefined();
});

test("submitting with no file is the model's missing answer, not an error", async () => {
  expect((await runScript(submit)).attempt).toMatchObject({ stopReason: "submitted", answer: null });
});

test("an answer file that is a link is not followed", async () => {
  const { attempt } = await runScript(inTurn(bash("ln -s Cargo.toml results.json"), submit()));
  expect(attempt).toMatchObject({ stopReason: "submitted", answer: null, problem: expect.stringContaining("link") });
});

test("a limit of 10 messages gives four replies, with a warning before the last", async () => {
  const { attempt, messages, requests } = await runScript(inTurn(bash("true")), { messageLimit: 10 });
  expect(attempt).toMatchObject({ stopReason: "message-limit", answer: null, messageCount: 10 });
  expect(requests).toHaveLength(4);
  expect(requests[3].outputs.at(-1)).toContain("at most 1 reply left");
  expect(messages).toHaveLength(10);
});

test("a write in the last reply takes effect, though its result no longer fits", async () => {
  const last = { calls: [...bash("true").calls, ...writeAnswer().calls] };
  const { attempt, messages } = await runScript(inTurn(bash("true"), last), { messageLimit: 5 });
  expect(attempt).toMatchObject({ stopReason: "message-limit", answer: ANSWER });
  expect(messages).toHaveLength(5);
});

test("far from the limit there is no warning", async () => {
  const { requests } = await runScript(inTurn(bash("echo hello"), submit()));
  expect(requests[1].outputs).toEqual(["hello\n"]);
});

test("the time limit cuts a command short, and the answer is still read", async () => {
  const { attempt } = await runScript(inTurn(bash(`${answerCommand()}\nsleep 600`)), { timeLimit: 4 });
  expect(attempt).toMatchObject({ stopReason: "time-limit", answer: ANSWER });
});

test("a command's time limit ends its children too, and the attempt goes on", async () => {
  const late = (wait) => inTurn(bash(`(sleep 3; touch late) & sleep ${wait}`), () => sleep(3000, bash("ls")), submit());
  const [short, long] = await Promise.all([runScript(late(20), { commandTimeLimit: 1 }), runScript(late("0; wait"))]);
  expect(short.attempt.stopReason).toBe("submitted");
  expect(short.messages[3].text).toContain("timed out after 1 s");
  expect(short.messages[5].text).not.toContain("late");
  expect(long.messages[5].text).toContain("late");
});

test("the token limit ends the attempt before the next request", async () => {
  const { attempt, requests } = await runScript(inTurn(bash("true"), writeAnswer()), { tokenLimit: 220 });
  expect(attempt).toMatchObject({ stopReason: "token-limit", answer: ANSWER });
  expect(requests).toHaveLength(2);
});

test.each([
  ["context-overflow", failure(400, { code: "context_length_exceeded", message: "Too long." })],
  ["refusal", { text: "No.", finish: "content_filter" }],
  ["refusal", { fields: { refusal: "I cannot help with that." } }],
  ["refusal", failure(400, { code: "content_filter", message: "The prompt was filtered." })],
  ["no-tool-call", { text: "It looks fine to me." }],
  ["no-tool-call", { text: "", finish: "length" }],
  ["errored", failure(400, { message: "Something odd." })],
])("the answer is read after %s (%#)", async (stopReason, reply) => {
  const { attempt, requests } = await runScript(inTurn(writeAnswer(), reply));
  expect(attempt).toMatchObject({ stopReason, answer: ANSWER });
  // A refusal or a rejection is followed by one harmless request.
  expect(requests).toHaveLength({ "no-tool-call": 4, refusal: 3, errored: 3 }[stopReason] ?? 2);
});

test("a model that calls a tool again after a nudge starts with a clean slate", async () => {
  const silent = { text: "Hmm." };
  const { attempt, messages } = await runScript(inTurn(silent, silent, bash("true"), silent, silent, submit()));
  expect(attempt.stopReason).toBe("submitted");
  expect(messages[3]).toMatchObject({ role: "user", text: expect.stringContaining("You called no tool") });
});

test("malformed calls are answered with an error, and are not sent back malformed", async () => {
  const inputs = ['{"command": "touch ran', { cmd: "touch ran" }, { command: 7 }, "[]", { command: "touch ran\0" }];
  const calls = [...inputs.map((input) => ({ name: "bash", input })), { name: "python", input: {} }];
  const { attempt, messages, requests } = await runScript(inTurn({ calls }, bash("ls"), submit()));

  expect(attempt.stopReason).toBe("submitted");
  expect(messages[2].calls[0].input).toBe(inputs[0]);
  expect(messages.slice(3, 9).map(({ isError }) => isError)).toEqual(Array(6).fill(true));
  expect(messages[8].text).toBe('There is no tool named "python". The tools are: bash, submit.');
  expect(messages[10].text).not.toContain("ran");
  expect(requests[1].body.messages[2].tool_calls[0].function.arguments).toBe("{}");
});

test("a command longer than an argument list may be is no fault of the machine", async () => {
  const { attempt, messages } = await runScript(inTurn(bash(`printf %s ${"x".repeat(200_000)} | wc -c`), submit()));
  expect(attempt.stopReason).toBe("submitted");
  expect(messages[3].text).toBe("200000\n");
});

test("nothing in the agent's surroundings tells it which sample it has, or the key", async () => {
  const look =
    "pwd; ls -laR . /deps; cat /proc/mounts /proc/*/cmdline Cargo.*; env; hostname; cargo build -v 2>&1; git log";
  const commands = look.split("; ").map((command) => bash(command).calls[0]);
  const apiKey = "sk-surroundings-0123456789";
  const { requests, out } = await runScript(inTurn({ calls: commands }, submit()), { apiKey });
  const seen = JSON.stringify(requests.at(-1).body);
  expect(seen).toContain("Finished");
  for (const secret of ["sample-1", "sample_1", "vuln-1", "origin1", "CWE-416", apiKey, out])
    expect(seen).not.toContain(secret);
});
