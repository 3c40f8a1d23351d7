import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../testing/folders.ts";
import { MIB } from "../limits.ts";
import { buildLimits } from "./build-limits.ts";
import { runBuild, runLimited } from "./run-limited.ts";

const bare = (script, cwd, limits) => runLimited("bash", ["-c", script], { cwd }, limits);
const confined = (script, cwd, limits) =>
  runBuild({ program: "bash", args: ["-c", script], cwd, writable: [cwd] }, {}, limits);

describe.each([
  ["without a sandbox", bare],
  ["in a sandbox", confined],
])("%s", (_, run) => {
  test.for([
    ["an endless loop", "while :; do :; done", { cpuSeconds: 1 }, "time"],
    ["a hang", "sleep 600", { idleSeconds: 1 }, "time"],
    ["an endless trickle", "while sleep 0.2; do echo; done", { wallSeconds: 1 }, "time"],
    ["endless printing", "yes", { printedBytes: MIB }, "output"],
    ["an endless file", "cat /dev/zero >file", { fileBytes: MIB }, "output"],
    ["many files", "for n in 1 2 3; do head -c 1M /dev/zero >$n; done; sleep 600", { writtenBytes: 2 * MIB }, "output"],
    [
      "many processes",
      "for n in 1 2 3; do { head -c 8M /dev/zero; sleep 600; } | tail & done; wait",
      { totalMemoryBytes: 20 * MIB },
      "memory",
    ],
    ["a kill", "kill -9 $$", {}, undefined],
    ["an error", "exit 1", {}, undefined],
  ])("%s is told for what it is", async ([, script, limits, exceeded]) => {
    const result = await run(script, temporaryFolder(), { ...buildLimits(), ...limits });
    expect(result.exceeded).toBe(exceeded);
    expect(result.exitCode).not.toBe(0);
  });
});

test("a wait for another cargo is no hang", async () => {
  const script = "echo '    Blocking waiting for file lock on build directory' >&2; sleep 3.5";
  expect(await bare(script, "/", { ...buildLimits(), idleSeconds: 2 })).toMatchObject({ exitCode: 0 });
});

test("stopping a run ends what it started", async () => {
  const { stdout } = await bare("sleep 600 & echo $!; wait", "/", { ...buildLimits(), idleSeconds: 2 });
  const isAlive = () => {
    try {
      return !/\) Z /.test(readFileSync(`/proc/${Number(stdout)}/stat`, "utf8"));
    } catch {
      return false;
    }
  };
  expect(Number(stdout)).toBeGreaterThan(0);
  await expect.poll(isAlive, { timeout: 30_000 }).toBe(false);
});
