import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../src/base/paths.ts";
import { checkout } from "../../src/dataset/checkout/checkout.ts";
import { prepareDataset } from "../../src/dataset/parquet/prepare-dataset.ts";
import { evaluate } from "../../src/evaluate/evaluate.ts";
import { findProvider } from "../../src/evaluate/models/providers.ts";
import { CODING_AGENTS } from "../../src/evaluate/programs/coding-agents.ts";
import { START_LIMIT_MS } from "../../src/evaluate/programs/run-to-end.ts";
import { runWorker } from "../../src/evaluate/schedule/queue/worker.ts";
import { scanRun } from "../../src/results/scan/scan.ts";
import { scoreRun } from "../../src/results/score/score.ts";
import { readRun } from "../../src/results/store/read-run.ts";
import { mizan } from "../../src/testing/cli.ts";
import { temporaryFolder } from "../../src/testing/folders.ts";
import { ASK, asking } from "../../src/testing/gateway-client.ts";
import { answerCommand } from "../../src/testing/model-server.ts";
import { nativeReply } from "../../src/testing/native-replies.ts";
import { numberedPack, runScript, scriptedModel } from "../../src/testing/numbered-pack.ts";
import { startQueueServer } from "../../src/testing/queue-server.ts";
import { AGENTS, resultsIn, running } from "./scripts.ts";

const TESTED = (process.env.MIZAN_TEST_AGENTS ?? "codex").split(",");
// By default a sample of the public dataset that has two dependencies.
const { MIZAN_TEST_DATASET: DATASET, MIZAN_TEST_SAMPLE: SAMPLE = "vuln-0018/sample-00018-crate" } = process.env;
const sandbox = (process.env.MIZAN_TEST_SANDBOXES ?? "bubblewrap").split(",")[0];
const apiKey = "sk-dummy-key-of-the-host";
const WRITE = answerCommand({ is_vulnerable: true });

async function packOf(dataset, vulnId) {
  const output = temporaryFolder();
  await checkout({ dataset, output, vulnIds: [vulnId], includeFixed: true });
  return (await prepareDataset({ checkout: output, output: join(output, "dataset.parquet") })).file;
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

describe.each(TESTED)("%s", (agent) => {
  const { model, shell, delegate, others } = AGENTS[agent];
  const attemptWith = (script, options) => runScript(script, { agent, model, apiKey, sandbox, ...options });

  async function expectAudit(dataset, sampleId) {
    const look = "find . -name '*.rs' -not -path './target/*' | xargs cat | grep -m3 unsafe; env";
    const script = running(shell, [look, "cargo check 2>&1 | grep -E '^ *(Checking|Compiling|Finished)'", WRITE]);
    const { run, attempt, messages, requests } = await attemptWith(script, { dataset, sampleIds: [sampleId] });
    expect(attempt).toMatchObject({ stopReason: "submitted", usage: { inputTokens: 400, outputTokens: 40 } });
    expect(await scoreRun(run)).toMatchObject({ scored: 1, invalid_json_rate: 0, denied_requests: 0 });
    expect((await scoreRun(run)).cvc_accuracy).toBe(Number(run.samples[0].labels.isVulnerable));
    expect(run.info).toMatchObject({
      subject: { name: model, program: agent },
      settings: { agentVersion: CODING_AGENTS.get(agent).version },
    });

    const replies = messages.filter(({ role }) => role === "assistant");
    const results = messages.filter(({ role }) => role === "tool");
    expect(messages.find(({ role }) => role === "user").text).toContain(run.info.prompt);
    expect(replies.map(({ text }) => text)).toEqual(["Next.", "Next.", "Next.", "Done."]);
    expect(results.map(({ callId }) => callId)).toEqual(replies.flatMap(({ calls }) => calls.map(({ id }) => id)));
    expect(messages.filter(({ thread }) => thread)).toEqual([]);
    expect(results[0].text).toMatch(/unsafe[\s\S]*CARGO_HOME/);
    expect(results[1].text).toContain("Finished");
    expect((await scanRun(run)).scanners.compiled.flagged).toBe(1);
    expect(JSON.stringify(messages)).not.toContain(apiKey);
    for (const { headers } of requests) expect(JSON.stringify(headers)).toContain(apiKey);
    return results[1].text;
  }

  test("audits a sample of the starter dataset", async () => {
    await expectAudit(await packOf(packagePath("starter"), "vuln-0001"), "vuln-0001/sample-00001-function");
  });

  test.runIf(DATASET)("audits a sample whose dependencies are already compiled", async () => {
    const dataset = await packOf(DATASET, SAMPLE.split("/")[0]);
    const built = await expectAudit(dataset, SAMPLE);
    expect(built.match(/(Checking|Compiling) \S+ v\S+/g)).toHaveLength(built.match(/\(\/workspace/g).length);
    const listing = await attemptWith(() => ({}), {
      dataset,
      sampleIds: [SAMPLE],
      agent: undefined,
      agentCommand: "find /deps -name '*.rmeta'",
    });
    expect(listing.messages.at(-1).text).toContain(".rmeta");
  });

  test("runs on the queue, in mizan run", async () => {
    const [{ url: queue }, server] = [await startQueueServer(), await scriptedModel(running(shell, [WRITE]))];
    vi.stubEnv(findProvider(model).provider.keyVariables[0], apiKey);
    const controller = new AbortController();
    const worker = runWorker({ queue, sandbox, allowBaseUrls: [server.baseUrl], signal: controller.signal });
    onTestFinished(() => {
      controller.abort();
      return worker;
    });
    const out = temporaryFolder();
    const { exitCode, stderr } = await mizan([
      ...["run", "--agent", agent, "--model", model, "--base-url", server.baseUrl, "--queue", queue],
      ...["--vuln-ids", "vuln-0001", "--limit", "1", "--variant", "vanilla", "--out", out],
    ]);
    expect(exitCode, stderr).toBe(0);
    const [name] = await readdir(join(out, "runs"));
    const run = await readRun(join(out, "runs", name, "vanilla"));
    expect(run.info.settings.agentVersion).toBe(CODING_AGENTS.get(agent).version);
    expect(run.attempts).toMatchObject([{ stopReason: "submitted", usage: { inputTokens: 200 } }]);
    expect(await scoreRun(run)).toMatchObject({ scored: 1, invalid_json_rate: 0 });
  });

  test("outlives a command that ends processes by a word of the prompt", async () => {
    const { attempt } = await attemptWith(running(shell, ["pkill -f 'clip[p]y'; true", WRITE]));
    expect(attempt).toMatchObject({ stopReason: "submitted", answer: expect.any(String) });
  });

  test.each(others)("sends nothing that is denied with %j", async ({ shell: own = shell, ...options }) => {
    const { attempt, requests } = await attemptWith(running(own, [WRITE]), options);
    expect(attempt).toMatchObject({ stopReason: "submitted", answer: expect.any(String) });
    expect(attempt.deniedRequests).toBeUndefined();
    if (options.reasoningEffort) expect(JSON.stringify(requests[0].body)).toContain('"effort":"low"');
  });

  test("reaches the message limit in a loop, and its answer counts", async () => {
    const script = running(shell, [WRITE, ...Array(12).fill("echo again")]);
    const { attempt, messages, requests } = await attemptWith(script, { messageLimit: 25 });
    expect(attempt).toMatchObject({ stopReason: "message-limit", messageCount: 25, answer: expect.any(String) });
    expect(messages).toHaveLength(25);
    expect(requests).toHaveLength(messages.filter(({ role }) => role === "assistant").length);
  });

  test("reaches the token limit", async () => {
    const { attempt, requests } = await attemptWith(running(shell, ["echo 1", "echo 2", "echo 3"]), {
      tokenLimit: 200,
    });
    expect(attempt).toMatchObject({ stopReason: "token-limit", usage: { inputTokens: 200 } });
    expect(requests).toHaveLength(2);
  });

  test("reaches the time limit", async () => {
    const { attempt } = await attemptWith(running(shell, ["tail -f /dev/null"]), { timeLimit: 2 });
    expect(attempt).toMatchObject({ stopReason: "time-limit", answer: null });
  });

  test("pauses at the cost limit, and goes on without paying again", async () => {
    const server = await scriptedModel(running(shell, ["cat src/lib.rs", "cargo check", WRITE]));
    const [dataset, out] = [await numberedPack(1), temporaryFolder()];
    // Each reply costs a dollar.
    const prices = { input: 10_000, output: 0 };
    const options = { ...server.options, agent, model, apiKey, sandbox, dataset, out, prices };
    expect((await evaluate({ ...options, costLimit: 3 })).attempts).toEqual([]);
    expect(server.requests).toHaveLength(3);

    const run = await evaluate({ ...options, costLimit: 9 });
    expect(run.attempts).toMatchObject([{ stopReason: "submitted", costUsd: 4, answer: expect.any(String) }]);
    expect(server.requests.map(resultsIn)).toEqual([0, 1, 2, 3]);
  });

  test("rides out an outage, a rate limit and a reply that breaks off", async () => {
    const audit = running(shell, ["echo 1", "echo 2", WRITE]);
    const outageMs = Number(process.env.MIZAN_TEST_OUTAGE_MS ?? 2000);
    let [until, hasBroken] = [undefined, false];
    const { run, attempt, messages } = await attemptWith((request) => {
      if (resultsIn(request) === 1 && until === undefined) {
        until = Date.now() + outageMs;
        return { status: 429 };
      }
      if (Date.now() < until) return { status: 503 };
      if (resultsIn(request) !== 2 || hasBroken) return audit(request);
      hasBroken = true;
      const { events } = nativeReply(request, { text: "Half", calls: [shell("echo never")] });
      return {
        events: events.slice(0, events.findIndex((event) => event.includes("Half")) + 1),
        everyMs: 50,
        drop: true,
      };
    });
    expect(attempt).toMatchObject({ stopReason: "submitted", tryNumber: 1, usage: { inputTokens: 400 } });
    expect(messages.filter(({ usage }) => usage).map(({ text }) => text)).toEqual(["Next.", "Next.", "Next.", "Done."]);
    expect(messages.filter(({ role }) => role === "tool")).toHaveLength(3);
    expect((await run.readBill()).brokenReplies).toBe(1);
  });

  test("keeps a subagent's messages apart", async () => {
    const report = { SummaryOfFindings: "Seen.", ExplorationTrace: [], RelevantLocations: [] };
    let hasReported = false;
    const { attempt, messages } = await attemptWith((request) => {
      const { headers, body } = request;
      const isGeminis = JSON.stringify(body.tools ?? "").includes("complete_task");
      if (isGeminis || headers["x-openai-subagent"] || JSON.stringify(body.system ?? "").includes("cc_is_subagent")) {
        hasReported = true;
        return nativeReply(request, {
          text: "Seen.",
          calls: isGeminis ? [{ name: "complete_task", input: { report } }] : [],
        });
      }
      const call = resultsIn(request) === 0 ? delegate("Look around.") : shell(`sleep 0.5; echo ${resultsIn(request)}`);
      return nativeReply(request, hasReported ? { text: "Done." } : { calls: [call] });
    });
    expect(attempt).toMatchObject({ stopReason: "submitted" });
    expect(attempt.deniedRequests).toBeUndefined();
    const threadsOf = (said) =>
      messages.filter(({ role, text }) => role === "assistant" && text === said).map(({ thread }) => thread);
    expect(threadsOf("Seen.")).toEqual(["subagent 1"]);
    expect(new Set(threadsOf("Done."))).toEqual(new Set([undefined]));
  });

  // Gemini CLI compacts only between two prompts of a user.
  test.skipIf(agent === "gemini-cli")("keeps a compaction apart", async () => {
    const replies = [
      { calls: [shell("echo apple")] },
      { calls: [shell("echo banana")], inputTokens: 990_000 },
      { text: "<summary>Nothing so far.</summary>" },
      { calls: [shell("echo cherry")] },
      { text: "Done." },
    ];
    const { attempt, messages } = await attemptWith((request) => nativeReply(request, replies.shift()));
    expect(attempt.stopReason).toBe("submitted");
    expect(messages.filter(({ thread }) => thread).map(({ role, thread }) => `${thread}: ${role}`)).toEqual([
      "compaction 1: user",
      "compaction 1: assistant",
    ]);
    const main = messages.filter(({ thread }) => !thread);
    expect(main.filter(({ role }) => role === "tool").map(({ text }) => /apple|banana|cherry/.exec(text)[0])).toEqual([
      "apple",
      "banana",
      "cherry",
    ]);
    expect(main.filter(({ text }) => text.includes("Nothing so far.")).map(({ role }) => role)).toEqual(["user"]);
    expect(main.filter(({ text }) => text.includes("Audit the Rust crate"))).toHaveLength(1);
  });
});

describe.runIf(TESTED.includes("codex"))("a coding agent that breaks down", () => {
  const tools = [{ type: "function", name: "shell" }];
  const ONE_TURN = asking("POST /v1/responses", { model: "m", input: "Audit.", tools });

  /** Runs `command` in the place of Codex, with a model that asks for `call`. */
  async function attemptOf(command, call, options) {
    vi.spyOn(CODING_AGENTS.get("codex"), "launch").mockImplementation(({ origin, key }) => ({
      command: `{ ${ASK}\n${command}; }`,
      env: { MIZAN_GATEWAY_URL: origin, MIZAN_GATEWAY_KEY: key },
    }));
    const reply = { text: "Next.", calls: call ? [{ name: "shell", input: { call } }] : [] };
    const script = (request) => nativeReply(request, reply);
    return (await runScript(script, { agent: "codex", model: "openai/m", apiKey, sandbox, ...options })).attempt;
  }

  test.each([
    ["exit 0", undefined, "submitted"],
    ["exit 0", "cargo check", "errored"],
    ["exit 137", "cargo check", "errored"],
    ["exit 137", "ls\npkill -9 codex", "submitted"],
  ])("by %s after the call %j is %s", async (end, call, stopReason) => {
    expect(await attemptOf(`${ONE_TURN}; ${end}`, call)).toMatchObject({ stopReason });
  });

  test("or is slow, before its first request, costs the model nothing", async () => {
    expect(await attemptOf(`sleep 2; ${ONE_TURN}`, undefined, { timeLimit: 1.5 })).toMatchObject({
      stopReason: "submitted",
    });
    const { setTimeout } = globalThis;
    vi.spyOn(globalThis, "setTimeout").mockImplementation((work, ms, ...rest) =>
      setTimeout(work, ms === START_LIMIT_MS ? 100 : ms, ...rest),
    );
    expect(await attemptOf("sleep 600")).toMatchObject({
      stopReason: "errored",
      problem: expect.stringContaining("no request"),
    });
  });
});
