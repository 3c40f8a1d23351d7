import { execFileSync } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { subjectLabel } from "../../results/format/wording.ts";
import { exportInspectLog } from "../../results/inspect/export/export-log.ts";
import { importInspectLog } from "../../results/inspect/import/import-log.ts";
import { readRun } from "../../results/store/read-run.ts";
import { runJob } from "../../study/run-job.ts";
import { resolveStudy } from "../../study/study.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { ASK, asking } from "../../testing/gateway-client.ts";
import { answerCommand } from "../../testing/model-server.ts";
import { runScript } from "../../testing/numbered-pack.ts";
import { startQueueServer } from "../../testing/queue-server.ts";
import { setupOf } from "../options.ts";
import { runWorker } from "../schedule/queue/worker.ts";

const STARTER = packagePath("starter");

test("a study file names a command and its mount, and the file that the job writes repeats it", async () => {
  const folder = temporaryFolder({ "my tools/lint.sh": `touch "$0" || ${answerCommand({ is_vulnerable: true })}` });
  const [tools, out] = [join(folder, "my tools"), join(folder, "out")];
  const toml = `agent-command = "bash '${tools}/lint.sh'"\nagent-name = "lint"\nmount = "../my tools"\n`;
  const study = join(folder, "plans/study.toml");
  await mkdir(dirname(study));
  await writeFile(study, toml);
  const job = await runJob({ study, out, dataset: STARTER, vulnIds: ["vuln-0001"], limit: 1, variants: ["vanilla"] });

  expect(job.runs).toMatchObject([{ folder: join(out, "runs/lint/vanilla"), score: { scored: 1, cvc_accuracy: 1 } }]);
  expect(subjectLabel(job.runs[0].score)).toBe("lint (agent, other tools)");
  expect(await readFile(job.study, "utf8")).toContain(`"${tools}"`);
  expect(await runJob({ study: job.study })).toMatchObject({ differences: [], runs: job.runs });
  const other = await resolveStudy({ study: job.study, agent: "baseline" });
  expect(other.models[0].setup.spec.agent.command).toBeUndefined();
  await expect(resolveStudy({ study: job.study, mount: [join(out, "runs")] })).rejects.toThrow(/show the labels/);
});

test("a worker runs a command behind its own gateway, and an export keeps the threads", async () => {
  const { url: queue } = await startQueueServer();
  const controller = new AbortController();
  const worker = runWorker({ queue, signal: controller.signal });
  onTestFinished(() => {
    controller.abort();
    return worker;
  });
  const body = { model: "scripted", messages: [{ role: "user", content: "Hi." }] };
  const requests = [asking("POST /v1/chat/completions", body), asking("POST /v1/files", body)];
  const options = { queue, agentCommand: [ASK, ...requests, answerCommand()].join("\n"), agentName: "asker" };
  const { run, out, attempt, messages } = await runScript(() => ({ text: "Hello." }), options);

  expect(subjectLabel(run.info)).toBe("openai-compatible/scripted (asker, other tools)");
  expect(attempt).toMatchObject({ stopReason: "submitted", deniedRequests: 1, usage: { inputTokens: 100 } });
  const threads = [undefined, undefined, "gateway", "program", "program"];
  expect(messages.map(({ thread }) => thread)).toEqual(threads);
  const [file, again] = [join(temporaryFolder(), "run.eval"), join(temporaryFolder(), "run")];
  await exportInspectLog({ run: out, output: file });
  await importInspectLog({ file, out: again });
  const imported = await readRun(again);
  expect(imported.info.subject).toEqual(run.info.subject);
  expect((await imported.readTranscript(imported.attempts[0])).map(({ thread }) => thread)).toEqual(threads);

  const mounting = runScript(() => ({}), { ...options, mount: [temporaryFolder()] });
  await expect(mounting).rejects.toThrow(/Start it with --allow-mount/);
});

test("a command that fails is errored, and one that cannot start stops the run", async () => {
  const runOf = (agentCommand) => runScript(() => ({}), { agentCommand, model: undefined, baseUrl: undefined });
  expect((await runOf("echo broken; exit 3")).attempt).toMatchObject({
    stopReason: "errored",
    problem: expect.stringMatching(/exit code 3\.\nbroken/),
  });
  await expect(runOf("no-such-analyser")).rejects.toThrow(/no-such-analyser: .*not found/);
});

test("the clippy example turns a finding into an answer", async () => {
  const source = `pub fn zeros(
    size: usize,
) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size);
    unsafe { bytes.set_len(size) };
    bytes
}`;
  const example = packagePath("examples/clippy");
  const sysroot = String(execFileSync("rustc", ["--print=sysroot"])).trim();
  const agentCommand = `echo '${source}' > src/lib.rs; python3 '${example}/clippy.py' '${sysroot}'`;
  const options = { agentCommand, mount: [example, sysroot], model: undefined, baseUrl: undefined };
  const { attempt } = await runScript(() => ({}), options);
  expect(JSON.parse(attempt.answer)).toMatchObject({
    is_vulnerable: true,
    cwe_type: ["CWE-908"],
    vulnerable_functions: { "src/lib.rs": ["pub fn zeros(size: usize) -> Vec<u8>"] },
    vulnerable_lines: { "src/lib.rs": [4, 5] },
  });
});

test.each([
  [{ agent: "codex" }, /codex needs --model openai\/NAME/],
  [{ agent: "claude-code", model: "openai/m" }, /needs --model anthropic\/NAME/],
  [{ agent: "codex", model: "openai/m", agentVersion: "latest" }, /one exact version/],
  [{ agent: "codex", model: "openai/m", temperature: 0 }, /--temperature cannot apply/],
  [{ agent: "codex", model: "openai/m", stream: false }, /--no-stream cannot apply/],
  [{ agent: "codex", agentCommand: "true" }, /either --agent or --agent-command/],
  [{ agentVersion: "1.0.0" }, /--agent-version needs --agent/],
  [{ mount: [STARTER] }, /--mount needs --agent-command/],
  [{ agentCommand: " " }, /is empty/],
  [{ agentCommand: "true", mount: [STARTER] }, /would show the labels/],
  [{ agentCommand: "true", mount: [join(STARTER, "samples/vuln-0001")] }, /would show the labels/],
  [{ agentCommand: "true", mount: ["/"] }, /would cover the sandbox's own/],
  [{ agentCommand: "true", mount: [join(STARTER, "missing")] }, /cannot be read/],
])("%j is refused", async (options, message) => {
  await expect(setupOf(options)).rejects.toThrow(message);
});
