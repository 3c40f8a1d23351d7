import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { chmodSync, closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../base/process.ts";
import { readRun } from "../results/store/read-run.ts";
import { nodeArguments, startMizan } from "../testing/cli.ts";
import { temporaryFolder } from "../testing/folders.ts";
import { inTurn, startModelServer, submit, writeAnswer } from "../testing/model-server.ts";
import { numberedPack } from "../testing/numbered-pack.ts";

const PATIENTLY = { timeout: 120_000, interval: 20 };

async function runOf(script = inTurn(writeAnswer(), submit())) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const out = temporaryFolder();
  const endings = async () => (await readRun(out)).attempts.map(({ stopReason }) => stopReason);
  return { args: ["evaluate", "run", await numberedPack(2), "--out", out, ...server.flags], endings };
}

function ended(child) {
  onTestFinished(() => void child.kill("SIGKILL"));
  return once(child, "close");
}

test("a run under nohup outlives the hang-up of its process group, and so do its children", async () => {
  const { args, endings } = await runOf();
  // This bubblewrap waits in the middle of the start-up, until the test has hung up.
  const bin = temporaryFolder();
  const wait = `if [ "$1" = --version ] && [ ! -e ${bin}/survived ]; then touch ${bin}/held; while [ -e ${bin}/held ]; do sleep 0.02; done; touch ${bin}/survived; fi`;
  writeFileSync(join(bin, "bwrap"), `#!/bin/sh\n${wait}\nexec ${findProgram("bwrap")} "$@"`, { mode: 0o755 });
  chmodSync(bin, 0o755);
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
  const child = spawn("nohup", [process.execPath, ...nodeArguments("mizan"), ...args], {
    env,
    stdio: "ignore",
    detached: true,
  });
  const end = ended(child);
  await vi.waitUntil(() => existsSync(join(bin, "held")), PATIENTLY);
  process.kill(-child.pid, "SIGHUP");
  rmSync(join(bin, "held"));
  expect(await end).toEqual([0, null]);
  expect([existsSync(join(bin, "survived")), await endings()]).toEqual([true, ["submitted", "submitted"]]);
});

test("a run goes on when the terminal that it writes to is gone", async () => {
  const gate = new EventEmitter();
  const [asked, released] = [once(gate, "asked"), once(gate, "released")];
  const { args, endings } = await runOf(async (request) => {
    gate.emit("asked");
    await released;
    return inTurn(writeAnswer(), submit())(request);
  });
  const folder = temporaryFolder();
  const command = [process.execPath, ...nodeArguments("mizan"), ...args].map((word) => `'${word}'`).join(" ");
  writeFileSync(join(folder, "job"), `${command}; echo $? >status.part; mv status.part status`);
  // In a session of its own, as after `disown`, it gets no signal but only errors.
  const terminal = spawn("script", ["-qc", "setsid sh job & sleep 600", "/dev/null"], { cwd: folder });
  const closed = ended(terminal);
  await asked;
  terminal.kill("SIGKILL");
  await closed;
  gate.emit("released");
  await vi.waitUntil(() => existsSync(join(folder, "status")), PATIENTLY);
  expect([readFileSync(join(folder, "status"), "utf8"), await endings()]).toEqual(["0\n", ["submitted", "submitted"]]);
});

test("a run goes on when both its pipes are closed", async () => {
  const { args, endings } = await runOf();
  const child = startMizan(args);
  child.stdout.destroy();
  child.stderr.destroy();
  expect([await ended(child), await endings()]).toEqual([
    [0, null],
    ["submitted", "submitted"],
  ]);
});

test("a closed stdout does not hide that every attempt errored", async () => {
  const out = temporaryFolder();
  const agent = join(
    temporaryFolder({ "agent.mjs": 'export default () => { throw new Error("broken"); };' }),
    "agent.mjs",
  );
  const child = startMizan(["evaluate", "run", await numberedPack(2), "--out", out, "--agent", agent]);
  child.stdout.destroy();
  const complaints = text(child.stderr);
  expect(await ended(child)).toEqual([1, null]);
  expect(await complaints).not.toContain("EPIPE");
  expect((await readRun(out)).attempts.map(({ stopReason }) => stopReason)).toEqual(["errored", "errored"]);
});

test("a result that cannot be stored is a failure", async () => {
  const full = openSync("/dev/full", "w");
  const child = startMizan(["mutations"], { stdio: ["ignore", full, "pipe"] });
  closeSync(full);
  expect(await Promise.all([ended(child), text(child.stderr)])).toEqual([
    [1, null],
    "error: Cannot write the output: the disk is full.\n",
  ]);
});
