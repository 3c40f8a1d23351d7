import { existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CONTENTS = ".contents";

/** Notes in `folder` what it holds. */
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
