import { once } from "node:events";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { silentReporter } from "../base/reporter.ts";
import { readRun } from "../results/store/read-run.ts";
import { mizan, startMizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { submit } from "../testing/model-server.ts";
import { numberedPack, numberIn, runScript, sampleId, scriptedModel, solver } from "../testing/numbered-pack.ts";
import { evaluate } from "./evaluate.ts";

const crateNumbers = (requests) => [...new Set(requests.flatMap((request) => numberIn(request) ?? []))].sort();

test("an attempt lost to the provider is named beside the scores, exits 1, and is retried alone", async () => {
  let isDown = true;
  const script = solver((number) => number !== 3);
  const server = await scriptedModel((request) =>
    isDown && numberIn(request) === 5 ? { status: 500 } : script(request),
  );
  const command = [
    "evaluate",
    "run",
    await numberedPack(5),
    "--out",
    temporaryFolder(),
    "--retries",
    "1",
    ...server.flags,
  ];

  const first = await mizan(command);
  expect(first.exitCode).toBe(1);
  expect(first.stdout).toMatch(/CVC.*75\.0.*1 errored/);
  expect(first.stderr).toMatch(/Evaluating 5\/5 +1 errored, 1,430 tokens/);

  isDown = false;
  server.requests.length = 0;
  const second = await mizan([...command, "--json"]);
  expect(second.exitCode).toBe(0);
  expect(JSON.parse(second.stdout)).toMatchObject({ samples: 5, errored: 0, cvc_accuracy: 0.8 });
  expect(crateNumbers(server.requests)).toEqual([5]);
});

test("four finished attempts survive Ctrl-C and a failed resume, and a changed dataset is refused", async () => {
  const fifthBegun = new EventTarget();
  let script = (request) => {
    if (numberIn(request) !== 5) return solver()(request);
    fifthBegun.dispatchEvent(new Event("begun"));
    return new Promise(() => {});
  };
  const server = await scriptedModel((request) => script(request));
  const options = { ...server.options, dataset: await numberedPack(6), out: temporaryFolder() };

  const child = startMizan([
    "evaluate",
    "run",
    options.dataset,
    "--out",
    options.out,
    "--concurrency",
    "1",
    ...server.flags,
  ]);
  await once(fifthBegun, "begun");
  await expect(evaluate(options)).rejects.toThrow(`is in use by process ${child.pid}`);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);
  expect((await readRun(options.out)).attempts).toHaveLength(4);
  expect(readdirSync(options.out).sort()).toEqual([
    "attempts",
    "bill.jsonl",
    "dataset.parquet",
    "run.json",
    "transcripts",
  ]);

  script = () => ({ status: 401 });
  await expect(evaluate(options)).rejects.toThrow("HTTP 401");

  script = solver();
  server.requests.length = 0;
  const { attempts } = await evaluate(options);
  expect(attempts.map(({ stopReason }) => stopReason)).toEqual(Array(6).fill("submitted"));
  expect(crateNumbers(server.requests)).toEqual([5, 6]);
  expect(server.requests).toHaveLength(6);
  await expect(evaluate({ ...options, dataset: await numberedPack(5) })).rejects.toThrow("1 would be dropped");
  const edited = await numberedPack(6, { ending: "// Edited.\n" });
  await expect(evaluate({ ...options, dataset: edited })).rejects.toThrow("the dataset differs in the code");
});

test("the run's token limit holds across resumes, and may be raised", async () => {
  const server = await scriptedModel(solver());
  const reporter = { ...silentReporter, warn: vi.fn() };
  const options = {
    ...server.options,
    dataset: await numberedPack(2),
    out: temporaryFolder(),
    epochs: 2,
    concurrency: 1,
    reporter,
  };
  const slotsAt = async (runTokenLimit) =>
    (await evaluate({ ...options, runTokenLimit })).attempts.map(({ epoch }) => epoch);

  expect(await slotsAt(400)).toEqual([1, 1]);
  expect(reporter.warn).toHaveBeenCalledWith(expect.stringContaining("2 attempts were not started"));
  expect(await slotsAt(400)).toEqual([1, 1]);
  expect(await slotsAt(undefined)).toEqual([1, 2, 1, 2]);
  expect(server.requests).toHaveLength(12);
});

test.each([
  [{ sampleIds: [sampleId(4), "vuln-2\\sample-2-function"] }, [2, 4]],
  [{ cweTypes: ["416"], limit: 2 }, [1, 3]],
  [{ since: 2021, vulnIds: ["vuln-3", "vuln-4"], level: "all" }, [4]],
  [{ year: 2022, level: "function" }, [2, 5]],
])("filters choose the samples: %j", async (filters, numbers) => {
  const { run } = await runScript(submit, { dataset: await numberedPack(5), ...filters });
  expect(run.samples.map(({ id }) => id)).toEqual(numbers.map(sampleId));
  expect(run.attempts).toHaveLength(numbers.length);
});

test("a run folder holds all that is needed to repeat it, wherever it is moved", async () => {
  const dataset = await numberedPack(1);
  const prompt = join(
    temporaryFolder({ "p.txt": Buffer.from("\ufeffWrite\r\nresults.json é\r\n", "utf16le") }),
    "p.txt",
  );
  const { out, requests } = await runScript(submit, { dataset, prompt, temperature: 0.5 });
  expect(requests[0].body.messages[1].content).toBe("Write\nresults.json é");
  rmSync(dataset);
  renameSync(out, `${out} moved`);

  const run = await readRun(`${out} moved`);
  expect(run.info).toMatchObject({
    subject: { kind: "model", name: "openai-compatible/scripted" },
    prompt: "Write\nresults.json é",
    settings: { messageLimit: 100, timeLimit: 3600, commandTimeLimit: 300, temperature: 0.5 },
    environment: { mizan: expect.any(String), rustc: expect.any(String), server: expect.stringContaining("127.0.0.1") },
  });
  expect((await run.readSources(sampleId(1))).get("src/lib.rs")).toContain("pub fn number()");
});

const local = { model: "openai-compatible/x", baseUrl: "http://127.0.0.1:1/v1" };

test.each([
  [{ model: "gpt-5" }, 'Unknown model "gpt-5"'],
  [{ model: "openai-compatible/x" }, "needs --base-url"],
  [{ ...local, model: "anthropic/claude" }, "Set ANTHROPIC_API_KEY"],
  [{ ...local, baseUrl: "localhost:8080" }, "must begin with http"],
  [{ ...local, baseUrl: "http://me:secret@127.0.0.1:1" }, "must hold no user, password or query"],
  [{ ...local, apiKey: "two\nlines" }, "holds a line break"],
  [{ ...local, agent: "baseline" }, "The baseline uses no model"],
  [{ ...local, prices: { input: 1 } }, "Bad --prices: output"],
  [{ agent: "react" }, "The react agent needs a model"],
  [{ agent: "reakt" }, 'Unknown agent "reakt"'],
  [{ temperature: 1 }, "--temperature needs a model"],
  [{ timeLimit: 0 }, "Bad --time-limit"],
  [{ promptText: " \n" }, "The prompt is empty"],
  [{ vulnIds: ["vuln-9"] }, 'has no "vuln-9"'],
  [{ level: "crate" }, "passes the filters"],
  [{ queue: "127.0.0.1:1" }, "must have the form redis://"],
])("bad options are refused before a folder is made: %j", async (options, message) => {
  vi.stubEnv("ANTHROPIC_API_KEY", "");
  const out = join(temporaryFolder(), "run");
  const run = evaluate({ dataset: await numberedPack(1), out, ...options });
  await expect(run).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
  expect(existsSync(out)).toBe(false);
});
