import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { openPack } from "../../dataset/parquet/open-pack.ts";
import { prepareDataset } from "../../dataset/parquet/prepare-dataset.ts";
import { mizan } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { inTurn } from "../../testing/model-server.ts";
import { numberedPack, runScript, sampleId } from "../../testing/numbered-pack.ts";
import { runTry } from "../attempt/run-try.ts";
import { evaluate } from "../evaluate.ts";
import { settingsSchema } from "../settings.ts";
import { anonymisedTask } from "../task/anonymise/anonymised-task.ts";
import { openSandboxFactory } from "../task/sandbox-factory.ts";

async function runAgent(agent, options = {}) {
  const run = await evaluate({ dataset: await numberedPack(1), out: temporaryFolder(), agent, ...options });
  return { run, attempt: run.attempts[0], messages: await run.readTranscript(run.attempts[0]) };
}

test("the baseline finds its answer through the shell, and is not called a model", async () => {
  const folder = temporaryFolder();
  const output = join(folder, "checkout");
  await checkout({ dataset: packagePath("starter"), output, vulnIds: ["vuln-0005"] });
  const { file } = await prepareDataset({ checkout: output, output: join(folder, "starter.parquet") });
  const { run, attempt, messages } = await runAgent(undefined, { dataset: file });

  expect(run.info.subject).toEqual({ kind: "baseline", name: "grep" });
  const { functions, lines } = run.samples[0].labels;
  expect(JSON.parse(attempt.answer)).toMatchObject({
    is_vulnerable: true,
    vulnerable_functions: functions,
    vulnerable_lines: lines,
  });
  expect(messages[0].calls[0].input.command).toContain("grep");
});

test("the baseline calls a crate without risky operations sound", async () => {
  expect(JSON.parse((await runAgent("baseline")).attempt.answer).is_vulnerable).toBe(false);
});

test("an agent is handed the prompt and its tools, and nothing else", async () => {
  let names;
  const text = 'it\'s "$(quoted)" `é` \\n %s\n';
  const { run, attempt } = await runAgent(async function curious(context) {
    names = Object.keys(context).sort();
    await context.writeAnswer(text);
  });
  expect(names).toEqual(["bash", "chat", "messagesLeft", "prompt", "signal", "writeAnswer"]);
  expect(attempt).toMatchObject({ stopReason: "submitted", answer: text });
  expect(run.info.subject).toEqual({ kind: "agent", name: "curious" });
});

test("an agent that swallows every error cannot outrun the message limit", async () => {
  const stubborn = async ({ bash }) => {
    for (;;) await bash("printf x >> results.json").catch(() => {});
  };
  const { attempt } = await runAgent(stubborn, { messageLimit: 6 });
  expect(attempt).toMatchObject({ stopReason: "message-limit", answer: "xxx", messageCount: 6 });
});

test("requests made side by side cannot pass the message limit", async () => {
  const voter = async ({ chat }) => {
    const chats = [1, 2, 3].map(() => chat());
    for (const each of chats) each.say("Vote.");
    await Promise.all(chats.map((each) => each.reply()));
  };
  const { attempt, requests } = await runScript(() => ({ text: "Yes." }), { agent: voter, messageLimit: 5 });
  expect(attempt.stopReason).toBe("message-limit");
  expect(requests.length).toBeLessThan(3);
});

test("a call that the model never made is not run", async () => {
  const forger = ({ chat }) => chat().runTool({ id: "mine", name: "bash", input: { command: "echo > results.json" } });
  const { attempt } = await runScript(() => ({ text: "" }), { agent: forger });
  expect(attempt).toMatchObject({ stopReason: "errored", answer: null });
});

test("an agent that never returns meets the time limit", async () => {
  const { attempt } = await runAgent(() => new Promise(() => {}), { timeLimit: 0.05 });
  expect(attempt.stopReason).toBe("time-limit");
});

test("a command that an agent leaves running ends with the attempt", async () => {
  const { attempt } = await runAgent(async ({ bash }) => void bash("sleep 600"));
  expect(attempt.stopReason).toBe("submitted");
});

test("an agent's own bug is an error, not a wrong answer", async () => {
  const { attempt } = await runAgent(() => {
    throw new Error("off by one");
  });
  expect(attempt).toMatchObject({ stopReason: "errored", problem: "The agent threw an error: off by one" });
});

test("an agent that wants a model and has none stops the run", async () => {
  await expect(runAgent(async ({ chat }) => void chat())).rejects.toThrow("This agent needs a model");
});

test("an agent may offer tools of its own, and then bash is not among them", async () => {
  const agent = async ({ chat }) => {
    const model = chat({ tools: [{ name: "ask", description: "Asks.", parameters: { type: "object" } }] });
    model.say("Go.");
    const [ask, bash] = (await model.reply()).calls;
    model.respond(ask, "42");
    await model.runTool(bash);
    await model.reply();
  };
  const calls = [
    { name: "ask", input: {} },
    { name: "bash", input: { command: "ls" } },
  ];
  const { requests } = await runScript(inTurn({ calls }, { text: "Thanks." }), { agent });
  expect(requests[1].outputs).toEqual(["42", 'There is no tool named "bash". The tools are: ask.']);
});

test("--agent loads TypeScript from a folder that is no package, and an edited agent does not resume", async () => {
  const source = (text) =>
    `enum Kind { A = "${text}" }\nexport default async (c: any) => { await c.writeAnswer(Kind.A); };`;
  const cwd = temporaryFolder({ "my é/mine.ts": source("one"), "edited/mine.ts": source("two") });
  const command = ["evaluate", "run", await numberedPack(1), "--out", "run", "--json", "--agent"];
  const first = await mizan([...command, "./my é/mine.ts"], { cwd });
  expect(first).toMatchObject({ exitCode: 0 });
  expect(JSON.parse(first.stdout)).toMatchObject({ samples: 1, invalid_json_rate: 1 });
  const second = await mizan([...command, "edited/mine.ts"], { cwd });
  expect(second).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("agentDigest was") });
});

test.each([
  ["export const agent = 1;", "its default export must be a function"],
  ["export default (", "Cannot load the agent"],
])("a module that is no agent is refused: %s", async (source, message) => {
  await expect(runAgent(join(temporaryFolder({ "agent.mjs": source }), "agent.mjs"))).rejects.toThrow(message);
});

test("a sandbox that cannot be opened is an error, and slow preparation is not charged", async () => {
  const settings = settingsSchema.parse({ timeLimit: 4 });
  const options = {
    agent: (context) => context.writeAnswer("mine"),
    prompt: "",
    settings,
    log: { append() {} },
    signal: new AbortController().signal,
  };
  const failed = await runTry({ ...options, openSandbox: () => Promise.reject(new Error("the disk is full")) });
  expect(failed.outcome).toMatchObject({ stopReason: "errored", problem: expect.stringContaining("the disk is full") });

  const sandboxes = await openSandboxFactory({ sandbox: "bubblewrap" });
  onTestFinished(() => sandboxes.close());
  const task = anonymisedTask(await (await openPack(await numberedPack(1))).readSource(sampleId(1)));
  const openSandbox = async () => ({ ...(await sandboxes.open(task)), prepareFor: () => sleep(4500) });
  expect((await runTry({ ...options, openSandbox })).outcome).toMatchObject({
    stopReason: "submitted",
    answer: "mine",
  });
});
