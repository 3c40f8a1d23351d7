import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { temporaryFolder } from "../testing/folders.ts";
import { runProgram } from "./process.ts";

test("a stopped program's pipes are closed, even if a child of it lives on", async () => {
  const cwd = temporaryFolder();
  const appears = (name) => vi.waitUntil(() => existsSync(join(cwd, name)), { timeout: 60_000 });
  const script = "(trap '' PIPE; touch started; while [ -e started ] && echo; do sleep 0.05; done; touch cut) & wait";
  const controller = new AbortController();
  const running = runProgram("sh", ["-c", script], { cwd, signal: controller.signal });
  await appears("started");
  controller.abort(new Error("stopped"));
  await expect(running).rejects.toThrow("stopped");
  await appears("cut");
});
