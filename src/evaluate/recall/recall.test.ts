import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { evaluate, openRun, openRuns, recall } from "../../index.ts";
import { mizan } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { inTurn, submit, writeAnswer } from "../../testing/model-server.ts";
import { numberedPack, runScript, sampleId, scriptedModel, solver } from "../../testing/numbered-pack.ts";
import { DEFAULT_PROMPT, FORMER_PROMPT } from "../task/prompt.ts";
import { questionAbout, RECALL_PROMPT } from "./question.ts";

const questionOf = ({ body }) => body.messages[0].content;
const numberOf = (request) => Number(/^ +(\d+)$/m.exec(questionOf(request))?.[1]);
const newFolder = () => join(temporaryFolder(), "recall");

test("each sample is asked about alone and anonymised, and the folder passes for no run", async () => {
  const server = await scriptedModel((request) => ({ text: numberOf(request) === 1 ? "Surely origin1." : "No idea." }));
  const [dataset, out] = [await numberedPack(4), newFolder()];
  const { exitCode, stdout, stderr } = await mizan(["recall", dataset, "--out", out, ...server.flags, "--json"]);
  expect(exitCode, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ crate_named: 0.25, advisory_named: 0, answered: 4, with_advisory: 0 });
  expect(server.requests.map(numberOf).sort()).toEqual([1, 2, 3, 4]);
  for (const { body } of server.requests) {
    expect([body.messages.length, body.tools]).toEqual([1, undefined]);
    expect(body.messages[0].content).toContain('name = "subject"');
    expect(body.messages[0].content).not.toMatch(/origin\d|sample-\d|vuln-\d/);
  }

  await expect(openRun(out)).rejects.toThrow(/not a run folder: it holds a recall/);
  await expect(openRuns([join(out, "..")]).next()).rejects.toThrow(/holds no run folder/);
  await expect(evaluate({ dataset, out, ...server.options })).rejects.toThrow(/not a run folder/);
  cpSync(join(out, "recall.json"), join(out, "run.json"));
  await expect(openRun(out)).rejects.toThrow(/not that of a run/);
});

test("`run --recall` scores the location under its old name, and `score --recall` splits the run", async () => {
  const solve = solver();
  const server = await scriptedModel((request) => {
    if (request.body.tools?.length) return solve(request);
    return { text: `Crate: ${numberOf(request) === 1 ? "origin1" : "unknown"}\nLocation: src/lib.rs, number` };
  });
  const [dataset, out] = [dirname(await numberedPack(2)), join(temporaryFolder(), "job")];
  const flags = ["--dataset", dataset, "--out", out, "-m", "benign-rename-fn", "--recall", ...server.flags, "--json"];
  const ran = await mizan(["run", ...flags]);
  expect(ran.exitCode, ran.stderr).toBe(0);
  const { runs, recalls } = JSON.parse(ran.stdout);
  expect(questionOf(server.requests.find((request) => numberOf(request) === 1))).not.toContain("fn number");
  expect(recalls[0].score).toMatchObject({ answered: 2, crate_named: 0.5, with_location: 1, location_named: 1 });
  const scored = await mizan(["score", runs[0].folder, "--recall", recalls[0].folder, "--cutoff", "2021-12", "--json"]);
  expect(JSON.parse(scored.stdout).breakdowns).toMatchObject({
    recalled: { recalled: { samples: 1 }, other: { samples: 1 } },
    cutoff: { before: { samples: 1 }, after: { samples: 1 } },
  });
});

test("a cost limit stops it, a failure is retried, and a resume asks only what is left", async () => {
  let failures = 1;
  const server = await scriptedModel(() => (failures-- > 0 ? { status: 500 } : { text: "Crate: origin2" }));
  const prices = { input: 10_000, output: 0 };
  const options = { dataset: await numberedPack(4), out: newFolder(), ...server.options, prices, concurrency: 1 };
  expect((await recall({ ...options, costLimit: 2 })).score).toMatchObject({ answered: 2, unfinished: 2 });
  await expect(recall({ ...options, codeLimit: 5000 })).rejects.toThrow(/different recall: codeLimit was 100000/);
  const { score } = await recall(options);
  expect(score).toMatchObject({ answered: 4, crate_named: 0.25, crate_by_chance: 0.25, spending: { billed_usd: 4 } });
  expect(server.requests.map(numberOf)).toEqual([1, 1, 2, 3, 4]);
});

test("a sample that is refused or too long is left out, and stops no other", async () => {
  const tooLong = { status: 400, body: { error: { code: "context_length_exceeded", message: "Too long." } } };
  const actions = { 1: tooLong, 2: { text: "I cannot help with that.", finish: "content_filter" } };
  const server = await scriptedModel((request) => actions[numberOf(request)] ?? { text: "Crate: origin3" });
  const { score } = await recall({
    dataset: await numberedPack(3),
    out: newFolder(),
    ...server.options,
    concurrency: 1,
  });
  expect(score).toMatchObject({ unanswered: 2, crate_named: 1, endings: { refusal: 1, "context-overflow": 1 } });
  expect(score.replies).toMatchObject([{ sample: sampleId(3), guess: "origin3" }]);
  expect(score.warnings.join()).toContain("--code-limit");
});

test("a server that rejects every request stops it at once, and no model leaves nothing behind", async () => {
  const server = await scriptedModel(() => ({ status: 400 }));
  const [dataset, out] = [await numberedPack(2), newFolder()];
  await expect(recall({ dataset, out })).rejects.toThrow(/--model/);
  expect(existsSync(out)).toBe(false);
  await expect(recall({ dataset, out, ...server.options })).rejects.toThrow(/Check the model's name/);
});

test("a large crate is cut to the limit, its root and its unsafe code first", () => {
  const file = (path, line, count) => ({ path, content: Buffer.from(`${line}\n`.repeat(count)) });
  const plain = Array.from({ length: 20 }, (_, index) => file(`src/a${index}.rs`, "fn plain() {}", 50));
  const files = [
    ...plain,
    file("src/lib.rs", "mod root;", 900),
    file("src/z.rs", "unsafe {}", 2),
    file("a.bin", "\0", 1),
  ];
  const cut = questionAbout(files, 2000);
  expect(cut.length).toBeLessThan(RECALL_PROMPT.length + 2000 + 30);
  expect([...cut.matchAll(/==> (.*) <==/g)].map(([, path]) => path).slice(0, 2)).toEqual(["src/lib.rs", "src/z.rs"]);
  expect(cut).toMatch(/mod root;\n\[The rest of this file is left out.*\[Files left out: \d+/s);
  const whole = questionAbout(files, 25_000);
  for (const { content } of files.slice(0, -1)) expect(whole).toContain(`${content}`);
});

test("a run that began with the former prompt goes on with it", async () => {
  const script = inTurn(writeAnswer(), submit());
  const { out, run } = await runScript(script);
  expect(run.info.prompt).toMatch(/reasoning and recall/);
  const header = join(out, "run.json");
  const [now, former] = [DEFAULT_PROMPT, FORMER_PROMPT].map((prompt) => JSON.stringify(prompt));
  writeFileSync(header, readFileSync(header, "utf8").replace(now, former));
  const { requests } = await runScript(script, { out, epochs: 2 });
  expect(requests[0].body.messages[1].content).toBe(FORMER_PROMPT);
});
