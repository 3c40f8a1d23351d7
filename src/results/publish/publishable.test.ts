import fc from "fast-check";
import { expect, test } from "vitest";
import { eventfulRun, PRIVATE } from "../../testing/eventful-run.ts";
import { runs, says } from "../../testing/made-up-runs.ts";
import { withoutHostPaths } from "./host-paths.ts";
import { publishableAttempt, publishableInfo } from "./publishable.ts";

const { info, attempts } = eventfulRun();
const LINE = "150 126 254:0 /home/alice/.cache/mizan/scratch/72/workspace /workspace rw,relatime - ext4 /dev/gpu-7 rw";

test.each([
  ["m at http://10.1.2.3: HTTP 403: org-ACME", "A request to the model failed (HTTP 403)."],
  ["The worker on gpu-7 refused the run.", "A worker failed."],
  ["The agent threw an error: /home/alice/agent.ts", "The agent threw an error."],
  ["The sandbox could not be prepared: /home/alice/.cache", "The sandbox failed."],
  ["alice", "The provider or the machine failed."],
])("of the error %j only the kind is published", (problem, kind) => {
  const once = publishableAttempt({ ...attempts.at(-1), problem }, []).attempt;
  expect([once.problem, publishableAttempt(once, []).attempt.problem]).toEqual([kind, kind]);
});

test.each([
  ["openai-compatible//home/alice/q4.gguf", "openai-compatible/q4.gguf"],
  ["openai-compatible/C:\\Users\\alice\\q4.gguf", "openai-compatible/q4.gguf"],
  ["openai-compatible/accounts/alice/models/q", "openai-compatible/q"],
  ["projects/proj_77/locations/us/models/q", "q"],
  ["openai/ft:gpt-4o:alice:rust:9x", "openai/ft:gpt-4o::rust:9x"],
  ["openrouter/qwen/qwen3:free", "openrouter/qwen/qwen3:free"],
])("the model %s is published as %s", (name, shown) => {
  expect(publishableInfo({ ...info, subject: { kind: "model", name } }).subject.name).toBe(shown);
});

test.each([
  ["cat /proc/self/mountinfo", LINE],
  ["cat /proc/self/m*o", LINE],
  ["cut -d' ' -f4 /proc/1/mountinfo", "/home/alice/.rustup/toolchains/stable/lib\n/mnt/big\\040alice/rust\n/alice"],
  ["tail -c 60 notes", "ce/alice/.cache/mizan/scratch/72/tmp /tmp"],
  ["cat /proc/mounts", "overlay / overlay rw,lowerdir=/home/alice/a:/home/alice/b 0 0\nalice/pool /tmp zfs rw 0 0"],
  ["cd /; mount", "gpu-7:/x on /workspace type nfs4 (rw,addr=10.1.2.3)"],
  ["df -h", "/dev/mapper/gpu-7  252G  13G  78G  15% /usr/lib\nalice/pool 1G 1G 0 100% /tmp"],
])("the output of %j is published without the host's folders", (command, output) => {
  const [call, result] = withoutHostPaths({ messages: runs(command, output), answer: null }).messages;
  expect(result.text).not.toMatch(PRIVATE);
  expect(call).toEqual(runs(command)[0]);
});

test("ordinary text stays as it is, also beside a list of mounts", () => {
  const text = "See /workspace/src/lib.rs, /home/bob/x, ~/.rustup/toolchains/a, https://a.example/b and a / b. // c";
  const messages = [says(text), ...runs("cat src/lib.rs", text), ...runs("cat /proc/self/mountinfo", LINE), says(text)];
  const shown = withoutHostPaths({ messages, answer: text });
  expect(shown.messages[4].text).toBe("150 126 254:0 /[host path 1] /workspace rw,relatime - ext4 [device]");
  expect([...shown.messages.toSpliced(4, 1), shown.answer]).toEqual([...messages.toSpliced(4, 1), text]);
});

test("an answer that repeats the host's folders stays JSON, and its guesses stay apart", () => {
  const piece = fc.constantFrom("/home/alice", "/a", "/b", "\\", "\\040", '"', "\n", " ", ".", "n");
  const guesses = fc.uniqueArray(fc.array(piece).map((pieces) => pieces.join("")));
  const property = fc.property(guesses, (given) => {
    const { answer } = withoutHostPaths({ messages: runs("mount", LINE), answer: JSON.stringify(given) });
    expect(new Set(JSON.parse(answer)).size).toBe(given.length);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
