import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";

/**
 * Lays out `to` like `from` without copying much. Only `files` are real, and so can be written without touching the
 * original: each has the given text, or without one is a copy, if there is an original. All beside them is a link.
 */
export function mirror(from: string, to: string, files: ReadonlyMap<string, string | undefined>): void {
  const folders = new Set<string>(["."]);
  for (const path of files.keys()) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  for (const folder of folders) {
    mkdirSync(join(to, folder), { recursive: true });
    for (const name of readdirSync(join(from, folder))) {
      const path = posix.join(folder, name);
      if (!folders.has(path) && !files.has(path)) symlinkSync(join(from, path), join(to, path));
    }
  }
  for (const [path, text] of files) {
    const original = join(from, path);
    if (text !== undefined || existsSync(original)) writeFileSync(join(to, path), text ?? readFileSync(original));
  }
}
