import { appendFileSync, copyFileSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openPack } from "../../dataset/parquet/open-pack.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { numberedPack } from "../../testing/numbered-pack.ts";
import { attemptFile, retriedFile, slotName, transcriptFile } from "./layout.ts";
import { readRun } from "./read-run.ts";
import { readMessages } from "./stored-files.ts";
import { NO_USAGE, totalTokens } from "./usage.ts";
import { RunWriter, writeRun } from "./write-run.ts";

const labels = { isVulnerable: true, cweTypes: ["CWE-416"], functions: { "a.rs": ["fn f()"] }, lines: { "a.rs": [1] } };
const samples = ["b/../2", "a/1"].map((id) => ({
  id,
  vulnId: "v",
  crateName: "c",
  level: "file",
  year: 2020,
  labels,
  advisoryIds: [],
}));
const dataset = {
  benchmarkName: "",
  datasetVersion: "",
  rustVersion: "",
  tag: "",
  variant: "vanilla",
  mutations: [],
  digest: "d",
};
const subject = { kind: "model", name: "m/one" };
const info = {
  subject,
  agent: "react",
  dataset,
  epochs: 2,
  prompt: "p",
  settings: { messageLimit: 9 },
  environment: {},
  createdAt: "t",
};
const plan = { info, samples };

const usage = { ...NO_USAGE, inputTokens: 10, outputTokens: 1 };
const messages = [
  { role: "user", text: "Line one\nline two \u{1f980}" },
  { role: "assistant", text: "", reasoning: "r", calls: [{ id: "1", name: "bash", input: "{broken" }], usage },
];
const attemptAt = (sampleId, epoch, stopReason = "submitted") => ({
  sampleId,
  epoch,
  stopReason,
  answer: "{}",
  usage,
  messageCount: 2,
  startedAt: "t",
  durationMs: 1,
});
const attempt = attemptAt("a/1", 1);

async function folderWith(...attempts) {
  const folder = temporaryFolder();
  await writeRun(
    folder,
    plan,
    attempts.map((each) => ({ attempt: each, messages })),
  );
  return folder;
}

function editJson(path, fields) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...fields }));
}

test("a run reads back as it was written, in the order of its samples", async () => {
  const attempts = [attemptAt("b/../2", 1), attemptAt("b/../2", 2), attempt];
  const run = await readRun(await folderWith(...attempts.toReversed()));
  expect(run).toMatchObject({ info, samples });
  expect(run.attempts).toEqual(attempts.map((stored) => ({ ...stored, tryNumber: 1 })));
  expect(await run.readTranscript(attempt)).toEqual(messages);
  expect(await run.readSources("a/1")).toBeUndefined();
});

test("any two slots have different, harmless file names", () => {
  const slot = fc.record({
    sampleId: fc.string({ unit: fc.constantFrom(..."aA/_.: é\0"), maxLength: 300 }),
    epoch: fc.nat(2),
  });
  const property = fc.property(slot, slot, (a, b) => {
    expect(slotName(a)).toMatch(/^[\w-][\w.-]{0,120}$/);
    expect(slotName(a).toLowerCase() === slotName(b).toLowerCase()).toBe(
      a.sampleId === b.sampleId && a.epoch === b.epoch,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a transcript cut at any byte gives the messages before the cut", async () => {
  const folder = await folderWith(attempt);
  const name = transcriptFile(attempt, 1);
  const whole = readFileSync(join(folder, name));
  for (let length = 0; length <= whole.length; length++) {
    writeFileSync(join(folder, name), whole.subarray(0, length));
    const complete = whole.subarray(0, length + 1).filter((byte) => byte === 10).length;
    expect(await readMessages(folder, name)).toEqual(messages.slice(0, complete));
  }
});

test("a retry keeps the errored try and the interrupted one, and their tokens count as spent", async () => {
  const folder = await folderWith(attemptAt("a/1", 1, "errored"));
  const writer = await RunWriter.open(folder, plan);
  const interrupted = await writer.begin(attempt);
  interrupted.append(messages[1]);
  await interrupted.close();
  expect((await readRun(folder)).attempts).toMatchObject([{ stopReason: "errored" }]);

  await writer.write(attempt, []);
  expect(totalTokens((await (await readRun(folder)).readBill()).usage)).toBe(33);
  await expect(writer.begin(attempt)).rejects.toThrow("already recorded");
  await writer.close();
  const run = await readRun(folder);
  expect(run.attempts).toEqual([{ ...attempt, tryNumber: 3 }]);
  expect(await run.readTranscript(attempt)).toEqual([]);
  expect(await readMessages(folder, transcriptFile(attempt, 1))).toEqual(messages);
  expect(readFileSync(join(folder, retriedFile(attempt, 1)), "utf8")).toContain("errored");
});

test.each([
  [{ dataset: { ...dataset, digest: "e" } }, "the dataset differs"],
  [{ prompt: "q" }, "the prompt differs"],
  [{ subject: { ...subject, name: "m/two" } }, 'the model was "m/one", and is now "m/two"'],
  [{ epochs: 3 }, "epochs was 2, and is now 3"],
  [{ settings: { messageLimit: 9, temperature: 0 } }, "temperature was not set, and is now 0"],
])("another run is refused, and nothing changes: %j", async (change, message) => {
  const folder = await folderWith(attemptAt("a/1", 1, "errored"));
  const before = readFileSync(join(folder, "run.json"), "utf8");
  await expect(RunWriter.open(folder, { samples, info: { ...info, ...change } })).rejects.toThrow(message);
  expect(readFileSync(join(folder, "run.json"), "utf8")).toBe(before);
});

test("a folder with the user's files is refused untouched, but one that a kill left half made is not", async () => {
  const folder = temporaryFolder({ "notes.txt": "mine" });
  await expect(RunWriter.open(folder, plan)).rejects.toThrow('it holds "notes.txt"');
  await expect(RunWriter.open(join(folder, "notes.txt"), plan)).rejects.toThrow("it is a file");
  expect(readdirSync(folder)).toEqual(["notes.txt"]);
  await writeRun(temporaryFolder({ ".run.json.0a1b2c3d.partial": "{" }), plan, []);
});

test("every version that made an attempt is recorded once", async () => {
  const writer = await RunWriter.open(temporaryFolder(), plan);
  expect(await writer.noteEnvironment({ rustc: "1" })).toEqual([]);
  expect(await writer.noteEnvironment({ rustc: "2" })).toEqual(["rustc was 1, and is now 2"]);
  expect(await writer.noteEnvironment({ rustc: "1" })).toEqual([]);
  await writer.close();
  expect((await readRun(writer.folder)).info.environment).toEqual({ rustc: "1 | 2" });
});

const record = (folder) => join(folder, attemptFile(attempt));
const transcript = (folder) => join(folder, transcriptFile(attempt, 1));

test.each([
  ["has format version 3", (folder) => editJson(join(folder, "run.json"), { version: 3, info: "new" })],
  ["two samples have one id", (folder) => editJson(join(folder, "run.json"), { samples: [samples[1], samples[1]] })],
  ["it has no run.json", (folder) => rmSync(join(folder, "run.json"))],
  ["which belongs in", (folder) => copyFileSync(record(folder), join(folder, "attempts/copy.json"))],
  ["not part of this run", (folder) => editJson(record(folder), { epoch: 3 })],
  ["wrong shape. usage", (folder) => editJson(record(folder), { usage: -1 })],
  ["line 3 is not valid JSON", (folder) => appendFileSync(transcript(folder), "oops\n{}\n")],
  [
    "a link that leaves the run folder",
    (folder) => {
      rmSync(transcript(folder));
      symlinkSync(join(temporaryFolder({ secret: "" }), "secret"), transcript(folder));
    },
  ],
])("a tampered folder is refused: %s", async (message, tamper) => {
  const folder = await folderWith(attempt);
  tamper(folder);
  const reading = readRun(folder).then((run) => run.readTranscript(attempt));
  await expect(reading).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

test("labels that were changed in the header do not pass under the dataset's digest", async () => {
  const [folder, pack] = [temporaryFolder(), await openPack(await numberedPack(1))];
  const [sample] = pack.samples;
  await writeRun(folder, { info: { ...info, dataset: pack.info }, samples: [sample], parquet: pack.file }, []);
  const readSources = async () => (await readRun(folder)).readSources(sample.id);
  expect((await readSources()).has("src/lib.rs")).toBe(true);
  editJson(join(folder, "run.json"), { samples: [{ ...sample, labels }] });
  await expect(readSources()).rejects.toThrow("as its dataset.parquet does");
});
