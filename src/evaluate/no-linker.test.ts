import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../testing/folders.ts";
import { submit } from "../testing/model-server.ts";
import { runScript } from "../testing/numbered-pack.ts";

// The sandbox is real, and is made from a system that seems to have no `cc`.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, existsSync: (path) => !/^(\/usr)?\/bin\/cc$/.test(path) && fs.existsSync(path) };
});

test("a model is not evaluated on a machine that cannot link", async () => {
  vi.stubEnv("XDG_CACHE_HOME", temporaryFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  const run = runScript(submit, { sandbox: "bubblewrap" });
  await expect(run).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining("no C linker") });
});
