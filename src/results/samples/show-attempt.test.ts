import { join } from "node:path";
import { expect, test } from "vitest";
import { mizan } from "../../testing/cli.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import {
  answerText,
  ERRORED,
  madeUpRun,
  pairsOfTwins,
  runs,
  saveRun,
  says,
  UNFINISHED,
} from "../../testing/made-up-runs.ts";
import { showAttempt } from "./show-attempt.ts";

const HOSTILE = "\u001b]0;title\u0007\u009b2J\rover\nVerdict: wrong";

function savedRun() {
  const respond = (sample, epoch) => {
    if (epoch === 2) return sample.labels.isVulnerable ? ERRORED : UNFINISHED;
    return { answer: answerText(sample), messages: [says(HOSTILE, HOSTILE), ...runs(`echo ${HOSTILE}`, HOSTILE)] };
  };
  return saveRun(join(temporaryFolder(), "run"), madeUpRun(pairsOfTwins(1), respond, { epochs: 2 }));
}

test("a model's text neither moves the terminal nor passes for our own lines", async () => {
  const { stdout, exitCode } = await mizan(["show", await savedRun(), "sample-01"]);
  expect(exitCode).toBe(0);
  expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(stdout).toContain("│ $ echo \\u{1b}]0;title");
  expect(stdout.match(/^Verdict: .*/gm)).toEqual(["Verdict: right"]);
  expect(stdout).toContain("Lines: 1 right, 0 wrong, 0 missed");
});

test("an errored attempt has its problem and no counts, and what is not there is said", async () => {
  const run = await savedRun();
  expect(await showAttempt({ run, sample: "sample-01", epoch: 2 })).toMatchObject({
    counts: null,
    warnings: ["HTTP 500"],
  });
  await expect(showAttempt({ run, sample: "sample-11", epoch: 2 })).rejects.toThrow("has not begun");
  await expect(showAttempt({ run, sample: "sample-11", epoch: 3 })).rejects.toThrow("no epoch 3");
  await expect(showAttempt({ run, sample: "vuln-1" })).rejects.toThrow("fits 2 samples");
  await expect(showAttempt({ run, sample: "other" })).rejects.toThrow(/no sample "other".*sample-01-file/s);
  await expect(showAttempt({ run: join(run, ".."), sample: "sample-01" })).rejects.toThrow("folder of runs");
});
