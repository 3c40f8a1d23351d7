import { existsSync, lstatSync, mkdtempSync, realpathSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { acquireLock } from "../base/lock.ts";
import { removeIfAbandoned, removeTree } from "../sandbox/scratch.ts";

const PREFIX = "mizan-mutate-";

export type TemporaryFolder = Readonly<{ path: string; remove(): Promise<void> }>;

export async function openTemporaryFolder(): Promise<TemporaryFolder> {
  const path = realpathSync(mkdtempSync(join(tmpdir(), PREFIX)));
  const lock = await acquireLock(join(path, "lock"), path);
  return { path, remove: () => lock.release().finally(() => removeTree(path)) };
}

/** Removes the folders of killed runs. One without a lock, or of another account, is not known to be one. */
export async function removeAbandonedFolders(): Promise<void> {
  const names = await readdir(tmpdir()).catch(() => []);
  const folders = names.flatMap((name) => (name.startsWith(PREFIX) ? join(tmpdir(), name) : []));
  await Promise.all(folders.filter(isOurs).map(removeIfAbandoned));
}

function isOurs(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  const hasOurParts = ["lock", "rustc-recorder"].every((name) => existsSync(join(folder, name)));
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && hasOurParts;
}
