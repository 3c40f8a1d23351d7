import { execFileSync } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync, rmdirSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { codeOf } from "../base/errors.ts";
import { packagePath } from "../base/paths.ts";
import { runProgram } from "../base/process.ts";

/**
 * Mounts a file system in memory, of which only the files take room. It needs root, if only in a user namespace
 * (`unshare --map-root-user --mount`). With `folder` as XDG_CACHE_HOME it holds the cache and the workspaces.
 */
export function mountSmallDisk({ mebibytes = 192, inodes = 20_000 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "mizan-disk-"));
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${mebibytes}m,nr_inodes=${inodes},mode=755`, "tmpfs", folder]);
  const ballast = join(folder, "ballast");
  const untilFull = (write) => {
    try {
      for (let count = 0; ; count++) write(count);
    } catch (error) {
      if (codeOf(error) !== "ENOSPC") throw error;
    }
  };
  mkdirSync(ballast);
  return {
    folder,
    /** Takes every free byte. */
    fill() {
      const file = openSync(join(ballast, "bytes"), "a");
      const block = Buffer.alloc(2 ** 20);
      untilFull(() => writeSync(file, block));
      closeSync(file);
    },
    fillInodes: () => untilFull((count) => writeFileSync(join(ballast, `${count}`), "")),
    free() {
      rmSync(ballast, { recursive: true });
      mkdirSync(ballast);
    },
    unmount() {
      execFileSync("umount", ["--lazy", folder]);
      rmdirSync(folder);
    },
  };
}

/** `mountSmallDisk` for one test, which stands in a `describeMounting`. */
export function smallDisk(options) {
  const disk = mountSmallDisk(options);
  onTestFinished(() => disk.unmount());
  return disk;
}

/** A `describe` for tests that mount. For an ordinary user, it runs them from `file` again in a user namespace. */
export function describeMounting(name, file, suite) {
  if (process.getuid() === 0) return void describe(name, suite);
  test(`${name}, in a user namespace`, async () => {
    const vitest = [process.execPath, packagePath("node_modules/vitest/vitest.mjs"), "run", file, "-t", name];
    const result = await runProgram("unshare", ["--map-root-user", "--mount", ...vitest], { cwd: packagePath() });
    expect(result.exitCode, result.stdout + result.stderr).toBe(0);
    expect(result.stdout).toMatch(/Tests .*\d passed/);
  });
}
