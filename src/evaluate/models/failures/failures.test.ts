import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { silentReporter } from "../../../base/reporter.ts";
import { temporaryFolder } from "../../../testing/folders.ts";
import { CHAT, CLAUDE, chunk, exchangeWith, GEMINI, GPT } from "../../../testing/model-client.ts";
import { inTurn, submit, writeAnswer } from "../../../testing/model-server.ts";
import { numberedPack, runScript, scriptedModel, solver } from "../../../testing/numbered-pack.ts";
import { freePort } from "../../../testing/queue-server.ts";
import { evaluate } from "../../evaluate.ts";

async function failureOf(status, error, headers = {}) {
  return (await exchangeWith({ status, headers, body: { error } })).failure;
}

test.each([
  [
    "context-overflow",
    400,
    { type: "invalid_request_error", message: "prompt is too long: 208310 tokens > 200000 maximum" },
  ],
  [
    "context-overflow",
    400,
    { message: "The input token count (1196265) exceeds the maximum number of tokens allowed" },
  ],
  ["context-overflow", 400, { message: "This model's maximum context length is 4096 tokens." }],
  ["context-overflow", 400, { type: "exceed_context_size_error", message: "try increasing it" }],
  ["rejected", 413, { message: "A proxy's limit: Request Entity Too Large" }],
  ["transient", 503, { message: "<p>Back soon.</p><a>Usage policy</a>" }],
  ["suspended", 403, { message: "Your account was closed under our usage policy." }],
  ["refusal", 403, { message: "This model requires moderation. Your input was flagged." }],
  ["rate-limit", 429, { message: "Request too large for this model on tokens per min. Reduce the context length." }],
  ["no-credit", 429, { code: "insufficient_quota", message: "You exceeded your current quota" }],
  ["no-credit", 400, { message: "Your credit balance is too low to access the API." }],
  ["bad-setup", 400, { message: "API key not valid. Please pass a valid API key." }],
  ["bad-setup", 400, { message: "The requested model 'gpt-4.9' does not exist." }],
  ["bad-setup", 403, { message: "Forbidden" }],
  ["bad-setup", 404, { message: "model: claude-nope" }],
  ["not-found", 307, { message: "Moved" }],
  [
    "refusal",
    400,
    { code: "invalid_prompt", message: "Your prompt was flagged as potentially violating our usage policy." },
  ],
  ["transient", 529, { message: "Overloaded" }],
  ["transient", 500, { message: "The api key service is down" }],
  ["transient", 400, { code: "server_error", message: "The model failed to generate a response." }],
  ["rejected", 422, { message: "Unprocessable" }],
  ["context-overflow", 400, { message: "Please reduce the length of the messages or completion." }],
  ["context-overflow", 400, { message: "Your request exceeded model token limit: 262144" }],
  ["context-overflow", 500, { type: "exceed_context_size_error", message: "try increasing it" }],
  ["transient", 500, { type: "server_error", message: "Context size has been exceeded." }],
  ["malformed call", 500, { message: "Failed to parse input at pos 9: the context length is not checked" }],
  [
    "malformed call",
    400,
    { code: "tool_use_failed", message: "Failed.", failed_generation: "the context size was flagged" },
  ],
  ["refusal", 400, { type: "invalid_request_error", message: "Output blocked by content filtering policy" }],
  ["refusal", 500, { code: "cyber_policy", message: "Try rephrasing." }],
  ["no-credit", 400, { message: "You have reached your specified workspace API usage limits." }],
  [
    "no-credit",
    429,
    { type: "rate_limit_error", message: "", details: { error_code: "enforced_spend_limit_reached" } },
  ],
  ["no-credit", 429, { code: "project_spend_limit_exceeded", message: "" }],
  ["no-credit", 429, { message: "Your prepayment credits are depleted." }],
  [
    "no-credit",
    429,
    { message: "You exceeded your current quota.\n* Quota exceeded for metric: m, limit: 0, model: g" },
  ],
  ["rate-limit", 429, { message: "You exceeded your current quota.\n* Quota exceeded for metric: m, limit: 10" }],
  ["bad-setup", 400, { message: "Model Not Exist" }],
  [
    "bad-setup",
    400,
    { message: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set' },
  ],
  ["bad-setup", 500, { type: "server_error", message: "tools param requires --jinja flag" }],
  ["bad-setup", 400, { message: "registry.ollama.ai/library/gemma:2b does not support tools" }],
  ["bad-setup", 400, { code: "unsupported_value", message: "'xhigh' is not supported with the 'gpt-5' model." }],
  ["bad-setup", 400, { message: "This model does not support the effort parameter." }],
  ["bad-setup", 400, { message: "`reasoning_effort` must be one of `low`, `medium`, or `high`" }],
  ["bad-setup", 400, { message: "Thinking level MINIMAL is not supported for this model." }],
  ["bad-setup", 404, { code: "model_not_found", message: "No such thing." }],
  ["rejected", 400, { message: "messages.1.content.0: Invalid `signature` in `thinking` block" }],
  ["suspended", 401, { code: "account_deactivated", message: "Check your email." }],
  ["suspended", 400, { message: "This organization has been disabled." }],
  ["refusal", 400, { code: "cyber_policy", message: "Repeated violations may get your account suspended." }],
  ["quota", 429, { message: "Rate limit reached on tokens per day (TPD): Limit 200000" }],
  ["malformed call", 500, { message: "error parsing tool call: raw='insufficient_quota', err=invalid character" }],
])("%s: HTTP %d %j", async (kind, status, error) => {
  const { failure, unbilled } = await exchangeWith({ status, body: { error } });
  expect(unbilled ? "malformed call" : failure.kind).toBe(kind);
});

test.each([
  ["context-overflow", { code: "context_length_exceeded", message: "Too long." }],
  ["transient", { code: 500, type: "server_error", message: "Context size has been exceeded." }],
  ["rate-limit", { code: "rate_limit_exceeded", message: "Too many tokens a minute. Reduce the context length." }],
  ["no-credit", { code: 402, message: "This request requires more." }],
  ["transient", { type: "overloaded_error", message: "Overloaded" }],
])("%s: inside a response with the status 200 (%#)", async (kind, error) => {
  const choice = { message: { content: "The crate" }, finish_reason: "error", error };
  const forms = [
    [CHAT, { body: { error } }],
    [CHAT, { body: { choices: [choice] } }],
    [CHAT, { events: [chunk({ content: "The crate" }), { error }], hang: true }],
    [CHAT, { events: [`error: ${JSON.stringify(error)}\n\n`] }],
    [CLAUDE, { events: [{ type: "error", error }] }],
    [GPT, { events: [{ type: "response.failed", response: { error } }] }],
    [GEMINI, { events: [{ error }] }],
  ];
  for (const [model, action] of forms) {
    const description = expect.stringContaining(error.message);
    expect((await exchangeWith(action, { model })).failure).toMatchObject({ kind, description });
  }
});

test.each([
  ["transient", { events: ['data: {"content": "the context size was flagged\n\n'] }],
  ["transient", { body: '{"content": "the context size was flagged' }],
  ["not-found", { status: 400, body: "<html>This is against our usage policy</html>" }],
  ["not-found", { status: 403, body: "\n<!DOCTYPE html><p>Your request was flagged</p>" }],
  ["rejected", { status: 413, body: "<html>The input is too large</html>" }],
  ["transient", { status: 503, body: "<html>Insufficient credits</html>" }],
  ["not-found", { status: 404, body: "<html>The model was not found</html>" }],
  ["not-found", { status: 404, body: { detail: "Not Found" } }],
  ["bad-setup", { status: 404, body: { object: "error", message: "The model `x` does not exist." } }],
  ["bad-setup", { status: 400, body: [{ error: { message: "API key not valid." } }] }],
  ["transient", { status: 503, body: "" }],
])("%s: a body of another shape (%#)", async (kind, action) => {
  expect((await exchangeWith(action)).failure.kind).toBe(kind);
});

test("a refusal names its category, and a failure its status", async () => {
  expect((await failureOf(400, { code: "cyber_policy", message: "No." })).description).toBe(
    "HTTP 400: No. (cyber_policy)",
  );
  const flagged = { code: 403, message: "Your input was flagged.", metadata: { reasons: ["illicit"] } };
  expect(await failureOf(403, flagged)).toMatchObject({ status: 403, description: expect.stringContaining("illicit") });
});

test("retry-after is read in each of its forms", async () => {
  const waitOf = async (headers, details) =>
    (await failureOf(429, { message: "Slow down", details }, headers)).retryAfterMs;
  expect(await waitOf({ "retry-after": "120" })).toBe(120_000);
  expect(await waitOf({ "retry-after": "1", "retry-after-ms": "250" })).toBe(250);
  expect(await waitOf({ "retry-after": new Date(Date.now() + 600_000).toUTCString() })).toBeGreaterThan(500_000);
  expect(await waitOf({}, [{ retryDelay: "37s" }])).toBe(37_000);
  expect(await waitOf({ "retry-after": "soon" })).toBeUndefined();
});

test("a daily quota lasts until it is reset", async ({ onTestFinished }) => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-01-15T05:00:00Z") });
  onTestFinished(() => vi.useRealTimers());
  const hours = (count) => ({ kind: "quota", retryAfterMs: count * 3_600_000 });
  const google = (quotaId) => ({
    message: "Quota exceeded",
    details: [{ violations: [{ quotaId }] }, { retryDelay: "7s" }],
  });
  const metadata = { headers: { "X-RateLimit-Reset": String(Date.parse("2026-01-16T00:00:00Z")) } };

  expect(await failureOf(429, { message: "Later." }, { "retry-after": "7200" })).toMatchObject(hours(2));
  expect(await failureOf(429, google("GenerateRequestsPerDayPerProjectPerModel-FreeTier"))).toMatchObject(hours(3));
  expect(await failureOf(429, { message: "Rate limit exceeded: free-models-per-day", metadata })).toMatchObject(
    hours(19),
  );
  expect(await failureOf(429, google("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"))).toMatchObject({
    kind: "rate-limit",
    retryAfterMs: 7000,
  });
});

/** Does each of `failures` to one request, and then follows the script. */
function failingFirst(failures, script = inTurn(writeAnswer(), submit())) {
  return (request) => failures.shift() ?? script(request);
}

test("server errors, dropped connections, garbled replies and silence are all retried", async () => {
  const now = { "retry-after": "0" };
  const failures = [
    { drop: true },
    { body: '{"choices": [{"mess' },
    new Promise(() => {}),
    { status: 503, headers: now },
  ];
  const { attempt, messages } = await runScript(failingFirst(failures), { requestTimeLimit: 2 });
  expect(failures).toEqual([]);
  expect(attempt).toMatchObject({ stopReason: "submitted", usage: { inputTokens: 200 } });
  expect(messages).toHaveLength(6);
});

test.each([
  ["holds no reply", { body: { choices: [{ message: { role: "assistant", content: "" }, finish_reason: null }] } }],
  ['ended with "abort"', { text: "The crate", finish: "abort" }],
])("a response that the server gave up on is not the model's silence: %s", async (problem, reply) => {
  const { attempt } = await runScript(() => reply, { retries: 0 });
  expect(attempt).toMatchObject({ stopReason: "errored", problem: expect.stringContaining(problem) });
});

test("retry-after is obeyed, and the wait is not charged to the model", async () => {
  const times = [];
  const script = failingFirst([{ status: 429, headers: { "retry-after": "5" } }], submit);
  const { attempt } = await runScript((request) => times.push(Date.now()) && script(request), { timeLimit: 4 });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(4990);
  expect(attempt.stopReason).toBe("submitted");
  expect(attempt.durationMs).toBeLessThan(4000);
});

test("a failure that does not pass is an error, after the given number of retries", async () => {
  const { attempt, requests } = await runScript(() => ({ status: 500 }), { retries: 2 });
  expect(attempt).toMatchObject({ stopReason: "errored", problem: expect.stringMatching(/HTTP 500.*tried 3 times/) });
  expect(requests).toHaveLength(3);
});

test("a wrong model name stops the run at once, and the corrected command may use the folder", async () => {
  const server = await scriptedModel((request) =>
    request.body.model === "typo" ? { status: 404 } : solver()(request),
  );
  const options = { ...server.options, dataset: await numberedPack(3), out: temporaryFolder(), concurrency: 1 };
  await expect(evaluate({ ...options, model: "openai-compatible/typo" })).rejects.toMatchObject({ exitCode: 2 });
  expect(server.requests).toHaveLength(1);
  const run = await evaluate(options);
  expect(run.info.subject.name).toBe(options.model);
  expect(run.attempts.map(({ stopReason }) => stopReason)).toEqual(["submitted", "submitted", "submitted"]);
});

test("a scaffold's own commands do not keep the corrected command from the folder", async () => {
  const server = await scriptedModel(({ body }) => (body.model === "typo" ? { status: 404 } : { text: "Sound." }));
  const agent = async ({ bash, chat }) => {
    const model = chat();
    model.say((await bash("cat src/lib.rs")).output);
    await model.reply();
  };
  const options = { ...server.options, agent, dataset: await numberedPack(1), out: temporaryFolder() };
  await expect(evaluate({ ...options, model: "openai-compatible/typo" })).rejects.toThrow("HTTP 404");
  expect((await evaluate(options)).attempts).toMatchObject([{ stopReason: "submitted" }]);
});

test("a server that has never answered stops the run", async () => {
  const baseUrl = `http://127.0.0.1:${await freePort()}/v1`;
  await expect(runScript(submit, { baseUrl, retries: 0 })).rejects.toThrow(/ECONNREFUSED.*The run has stopped/s);
});

test("a redirect is not followed, so the key goes nowhere else", async () => {
  const other = await scriptedModel(submit);
  const moved = () => ({ status: 307, headers: { location: `${other.baseUrl}/chat/completions` } });
  await expect(runScript(moved, { apiKey: "sk-redirected-0123456789" })).rejects.toThrow("HTTP 307");
  expect(other.requests).toEqual([]);
});

test.each(["sk-echoed/0123456789+abc", "tiny9"])(
  "a key that the server echoes reaches no file or log: %s",
  async (apiKey) => {
    const said = [];
    const reporter = { ...silentReporter, debug: (text) => said.push(text), warn: (text) => said.push(text) };
    const echo = (status) => ({ status, body: { error: { message: `${"x".repeat(980)} ${apiKey} is bad` } } });
    const out = temporaryFolder();
    const script = failingFirst([echo(500), { body: `<html>${apiKey}` }, echo(401)]);
    const error = await runScript(script, { apiKey, reporter, out }).catch((thrown) => thrown);

    const files = readdirSync(out, { recursive: true }).map((name) => join(out, name));
    const stored = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"));
    expect(error.message).toContain("[key]");
    expect(said.join()).toContain("[key]");
    expect([error.message, ...said, ...stored].join()).not.toContain(apiKey.slice(0, 9));
  },
);

test("a key that comes back in a reply reaches neither the transcript nor the sandbox", async () => {
  const script = inTurn(({ headers }) => writeAnswer({ explanation: headers.authorization }), submit());
  const { attempt } = await runScript(script, { apiKey: "sk-in-a-reply-0123456789" });
  expect(JSON.parse(attempt.answer).explanation).toBe("Bearer [key]");
});

test("OpenAI's key is never sent to a compatible server", async ({ onTestFinished }) => {
  vi.stubEnv("OPENAI_API_KEY", "sk-for-openai-only");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(JSON.stringify((await runScript(submit)).requests)).not.toContain("sk-for-openai-only");
});
