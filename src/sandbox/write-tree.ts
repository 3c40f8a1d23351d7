import { chmodSync, chownSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WorkError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import type { Account } from "./backends/backend.ts";

export type FileEntry = Readonly<{ path: string; content: Uint8Array | string; executable?: boolean }>;

/** Every file that an agent is given has this time, so that times tell nothing. */
export const FILE_TIME = new Date("2020-01-01T00:00:00Z");

/** Writes a new folder. Synchronous: for a crate's small files, the thread pool costs more than the writing. */
export function writeTree(root: string, files: readonly FileEntry[], owner?: Account): void {
  const modes = new Map<string, number>();
  const makeFolder = (folder: string): void => {
    if (modes.has(folder)) return;
    if (folder !== root) makeFolder(dirname(folder));
    mkdirSync(folder, { recursive: true });
    modes.set(folder, 0o755);
  };
  makeFolder(root);
  for (const { path, content, executable } of files) {
    const file = join(root, path);
    if (file === root || !isInside(root, file)) throw new WorkError(`The path ${path} leaves its folder.`);
    makeFolder(dirname(file));
    writeFileSync(file, content);
    modes.set(file, executable ? 0o755 : 0o644);
  }
  for (const [path, mode] of modes) {
    chmodSync(path, mode);
    utimesSync(path, FILE_TIME, FILE_TIME);
    if (owner !== undefined) chownSync(path, owner.uid, owner.gid);
  }
}
