import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, Zip, ZipPassThrough } from "fflate";
import { expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import { packagePath } from "../../base/paths.ts";
import { mizan } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { openRun } from "../open-run.ts";
import { scoreRun } from "../score/score.ts";
import { exportInspectLog } from "./export/export-log.ts";

const REAL_LOG = packagePath("testdata/inspect/whole.eval");
const FIRST = "samples/vuln-0001/sample-00001-function_epoch_1.json";

const transcriptsOf = (run) => Promise.all(run.attempts.map((attempt) => run.readTranscript(attempt)));

/** The members of the real log after an export, as [name, value] pairs. */
async function exportedMembers() {
  const output = join(temporaryFolder(), "a.eval");
  await exportInspectLog({ run: REAL_LOG, output });
  return Object.entries(unzipSync(readFileSync(output))).map(([name, bytes]) => [name, JSON.parse(strFromU8(bytes))]);
}

function logOf(members) {
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  for (const [name, value] of members) {
    const member = new ZipPassThrough(name);
    zip.add(member);
    member.push(strToU8(JSON.stringify(value)), true);
  }
  zip.end();
  return join(temporaryFolder({ "a.eval": Buffer.concat(chunks) }), "a.eval");
}

test.each(["whole", "chunked"])("a %s log by Inspect imports with the counts that its scorer gave", async (shape) => {
  const out = join(temporaryFolder(), "run");
  const { stdout } = await mizan(["import", packagePath(`testdata/inspect/${shape}.eval`), "--out", out, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    samples: 8,
    errored: 1,
    cvc_accuracy: 4 / 7,
    invalid_json_rate: 2 / 7,
    cwe: { precision: 3 / 4, recall: 1 },
    function: { precision: 1, recall: 2 / 3 },
    line: { precision: 7 / 9, recall: 1 },
    success_at_1_function: 2 / 4,
    success_at_1_line: 3 / 4,
  });
  const run = await openRun(out);
  const endings = Object.fromEntries(run.attempts.map(({ sampleId, stopReason }) => [sampleId, stopReason]));
  expect(endings["vuln-0001/sample-00001-function"]).toBe("submitted");
  expect(endings["vuln-0003/sample-00003-function"]).toBe("message-limit");
  expect(run.attempts[0].usage).toMatchObject({ inputTokens: 60, cacheReadTokens: 40, outputTokens: 10 });
  const transcripts = await transcriptsOf(run);
  expect(transcripts[0][1].reasoning).toMatch(/^Let me think/);
  expect(JSON.stringify(transcripts)).not.toContain("attachment://");
});

test("a sample without a final conversation gets the one of its last model call, from the pool", async () => {
  const run = await openRun(REAL_LOG);
  const [prompt, reply, result] = await run.readTranscript(run.attempts.find((a) => a.stopReason === "errored"));
  expect(prompt.text).toMatch(/^Case 5/);
  expect(reply.calls[0].input.command).toMatch(/^seq 1 60/);
  expect(result.text).toContain("59\n60");
});

test("an export reads back as the same run, and never replaces a file unasked", async () => {
  const output = join(temporaryFolder(), "a.eval");
  expect(await mizan(["export", REAL_LOG, "--format", "inspect", "-o", output])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("1 of 8 attempts have no score"),
  });
  const [before, after] = [await openRun(REAL_LOG), await openRun(output)];
  for (const part of ["info", "samples"]) expect(after[part]).toEqual(before[part]);
  const withoutErrorText = ({ problem, ...attempt }) => ({
    ...attempt,
    problem: problem && "The provider or the machine failed.",
  });
  expect(after.attempts).toEqual(before.attempts.map(withoutErrorText));
  expect(await transcriptsOf(after)).toEqual(await transcriptsOf(before));
  await expect(exportInspectLog({ run: REAL_LOG, output })).rejects.toThrow(/a\.eval exists/);
});

test("an export has the fields that the public leaderboard reads", async () => {
  const members = Object.fromEntries(await exportedMembers());
  expect(members["header.json"]).toMatchObject({
    eval: { task: "mizan-vanilla", model: "mockllm/model", metadata: { tag: "vanilla" }, dataset: { samples: 8 } },
    results: { completed_samples: 7 },
  });
  expect(members[FIRST].scores.rustmizan_scorer).toMatchObject({
    value: "C",
    answer: "valid",
    metadata: { is_vulnerable_gt: true, binary_accuracy: 1, cwe_tp: 1, line_tp: 2, line_fn: 0, success_at_1_line: 1 },
  });
  expect(members["summaries.json"].map(({ scores }) => scores?.rustmizan_scorer.answer)).toContain("no_file");
});

test("the later of two members counts, and its raw answer outweighs its stored score", async () => {
  const members = await exportedMembers();
  const again = structuredClone(Object.fromEntries(members)[FIRST]);
  again.scores.rustmizan_scorer.metadata.artifacts["results.json"] = "not JSON";
  const score = await scoreRun(await openRun(logOf([...members, [FIRST, again]])));
  expect(score).toMatchObject({ cvc_accuracy: 3 / 7, invalid_json_rate: 3 / 7 });
});

test("samples that a cancelled log never reached count as unfinished", async () => {
  const members = (await exportedMembers()).filter(([name]) => name !== FIRST);
  expect(await scoreRun(await openRun(logOf(members)))).toMatchObject({ unfinished: 1 });
});

test("a score without its raw answer is refused, not counted as no answer", async () => {
  const members = await exportedMembers();
  delete Object.fromEntries(members)[FIRST].scores.rustmizan_scorer.metadata.artifacts;
  await expect(openRun(logOf(members))).rejects.toThrow(/a\.eval, member samples.*no raw results\.json/);
});

test("a damaged log is refused by name, or gives the same answers", async () => {
  const bytes = readFileSync(REAL_LOG);
  const file = join(temporaryFolder(), "damaged.eval");
  const { attempts } = await openRun(REAL_LOG);
  const damage = fc.asyncProperty(fc.noBias(fc.nat(bytes.length - 1)), fc.boolean(), async (at, cut) => {
    writeFileSync(file, cut ? bytes.subarray(0, at) : Uint8Array.from(bytes).fill(bytes[at] ^ 0x55, at, at + 1));
    const result = await openRun(file).catch((error) => error);
    if (result instanceof InputError) expect(result.message).toContain("damaged.eval");
    else expect(attempts).toEqual(expect.arrayContaining(result.attempts));
  });
  await fc.assert(damage, { seed: 5, numRuns: 60 });
});
