import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { WorkError } from "../../base/errors.ts";
import { digestOf } from "../../base/hash.ts";
import { cachePath, packagePath } from "../../base/paths.ts";
import type { Backend } from "../backends/backend.ts";
import { openSandbox, workspaceOf } from "../open-sandbox.ts";
import type { Scratch } from "../scratch.ts";

const COMPILE = "rustc --edition 2021 -C strip=symbols -C panic=abort forward.rs";
const COMPILE_TIMEOUT_MS = 600_000;

/**
 * Gives the cached folder of the program that opens a bridge's port. It is compiled in the sandbox, since Rust is all
 * that each one is sure to have. `key` tells apart the systems whose programs cannot be mixed.
 */
export async function buildForwarder(backend: Backend, scratch: Scratch, key: string): Promise<string> {
  const content = await readFile(packagePath("assets", "forward.rs"), "utf8");
  const path = cachePath("forwarder", digestOf(key, content).slice(0, 16));
  await scratch.cached(path, async (draft) => {
    const folder = scratch.newPath();
    const sandbox = await openSandbox(backend, { folder, workspace: [{ path: "forward.rs", content }] });
    try {
      const { exitCode, output } = await sandbox.run(COMPILE, { timeoutMs: COMPILE_TIMEOUT_MS });
      if (exitCode !== 0) throw new WorkError(`The gateway's forwarder does not compile in the sandbox:\n${output}`);
      await copyFile(join(workspaceOf(folder), "forward"), join(draft, "forward"));
    } finally {
      await sandbox.close();
    }
  });
  return path;
}
