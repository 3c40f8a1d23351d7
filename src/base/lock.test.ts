import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../testing/folders.ts";
import { acquireLock } from "./lock.ts";
import { packagePath } from "./paths.ts";

test("of many that want a lock at once, never two get it, and release leaves nothing behind", async () => {
  const folder = temporaryFolder();
  const path = join(folder, "lock");
  const results = await Promise.allSettled(Array.from({ length: 6 }, () => acquireLock(path, "It")));
  const winners = results.filter(({ status }) => status === "fulfilled");
  expect(winners.length).toBeLessThanOrEqual(1);
  await winners[0]?.value.release();
  await (await acquireLock(path, "It")).release();
  expect(readdirSync(folder)).toEqual([]);
});

test("a live process is in the way, and a killed one is not", async () => {
  const path = join(temporaryFolder(), "lock");
  const script = `const { acquireLock } = await import("./src/base/lock.ts");
    await acquireLock(process.argv[1], "It"); console.log("held"); process.stdin.resume();`;
  const holder = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script, path], {
    cwd: packagePath(),
  });
  await once(holder.stdout, "data");
  await expect(acquireLock(path, "The run")).rejects.toThrow(`The run is in use by process ${holder.pid}.`);
  holder.kill("SIGKILL");
  await once(holder, "exit");
  await (await acquireLock(path, "The run")).release();
});

test("a process id that was reused does not hold a lock", async () => {
  const folder = temporaryFolder({ [`lock/${process.pid}_1_ab_${hostname()}.claim`]: "" });
  await (await acquireLock(join(folder, "lock"), "It")).release();
  expect(readdirSync(folder)).toEqual([]);
});

test("a holder on another machine counts until its heartbeat stops", async () => {
  const folder = temporaryFolder({ "lock/7_1_ab_elsewhere.claim": "" });
  await expect(acquireLock(join(folder, "lock"), "It")).rejects.toThrow("process 7 on elsewhere");
  utimesSync(join(folder, "lock/7_1_ab_elsewhere.claim"), 0, 0);
  await (await acquireLock(join(folder, "lock"), "It")).release();
});
