import { existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { runProgram } from "../base/process.ts";
import { removeTree } from "../base/temporary-folder.ts";

export const CONTENTS = ".contents";

/** Writes a list of all that `folder` holds into it, so that `isWhole` can notice a loss. */
export function listContents(folder: string): void {
  const pathsBelow = (prefix: string): string[] =>
    readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
      const path = join(prefix, entry.name);
      return entry.isDirectory() ? [path, ...pathsBelow(path)] : path;
    });
  writeFileSync(join(folder, CONTENTS), pathsBelow(".").join("\0"));
}

/** A quick look, which only shows that `folder` has not been removed or emptied. */
export function isListed(folder: string): boolean {
  return existsSync(join(folder, CONTENTS));
}

/** Whether `folder` still has all that was noted. Programs that clean caches take old files and leave their folders. */
export function isWhole(folder: string): boolean {
  try {
    for (const path of readFileSync(join(folder, CONTENTS), "utf8").split("\0")) lstatSync(`${folder}/${path}`);
    return true;
  } catch {
    return false;
  }
}

/** Has `make` fill `draft`, then moves that to `path`, unless `path` is whole. Others see all of it or none. */
export async function ensureCached(
  path: string,
  draft: string,
  make: (folder: string) => Promise<void>,
): Promise<void> {
  if (await exists(path)) {
    if (isWhole(path)) return;
    // In one step, so that nobody finds it half removed. Another process may be first.
    await rename(path, draft).catch(() => {});
    await removeTree(draft);
  }
  await mkdir(draft);
  try {
    await make(draft);
    listContents(draft);
    // A sandbox may run under another account.
    await runProgram("chmod", ["-R", "u+rwX,go+rX,go-w", draft]);
    await mkdir(dirname(path), { recursive: true });
    await rename(draft, path).catch((error) => {
      const madeByAnother = codeOf(error) === "ENOTEMPTY" || codeOf(error) === "EEXIST";
      if (!madeByAnother) throw error;
    });
  } finally {
    await removeTree(draft);
  }
}
