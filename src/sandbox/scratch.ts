import { randomBytes } from "node:crypto";
import { chmodSync, chownSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { causeOf, codeOf, WorkError } from "../base/errors.ts";
import { exists, isInside } from "../base/files.ts";
import { acquireLock, type Lock, wasHeldLately } from "../base/lock.ts";
import { cachePath } from "../base/paths.ts";
import { runProgram } from "../base/process.ts";
import type { Account } from "./backends/backend.ts";
import { isWhole, listContents } from "./cached-folder.ts";

export type FileEntry = Readonly<{ path: string; content: Uint8Array | string; executable?: boolean }>;

/** Private working space. Its names are random, since a sandbox can read the host paths of its mounts. */
export interface Scratch {
  /** A path that does not exist yet. */
  newPath(): string;
  /** Makes the cache folder `path` unless all of it is there. Other processes see it whole or not at all. */
  cached(path: string, make: (folder: string) => Promise<void>): Promise<void>;
  /** Makes the space again if another program has removed it. One call at a time. */
  mend(): Promise<void>;
  close(): Promise<void>;
}

/** Every file that an agent is given has this time, so that times tell nothing. */
export const FILE_TIME = new Date("2020-01-01T00:00:00Z");
/** A younger folder may belong to a process that is about to lock it. */
const SETTLED_MS = 10_000;

const randomName = (): string => randomBytes(6).toString("hex");

export async function openScratch(): Promise<Scratch> {
  const parent = cachePath("scratch");
  const root = join(parent, randomName());
  let lock = await claim(root);
  await Promise.all((await readdir(parent)).map((name) => removeIfAbandoned(join(parent, name))));
  const newPath = (): string => join(root, randomName());
  return {
    newPath,
    cached: (path, make) => publish(path, newPath(), make),
    async mend() {
      if (await wasHeldLately(join(root, "lock"))) return;
      await lock.release();
      lock = await claim(root);
    },
    async close() {
      await lock.release();
      await removeTree(root);
    },
  };
}

async function claim(root: string): Promise<Lock> {
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
  } catch (cause) {
    const remedy = "Set XDG_CACHE_HOME to a folder that you can write to.";
    throw new WorkError(`Cannot make a folder in ${dirname(root)}: ${causeOf(cause)}. ${remedy}`, { cause });
  }
  return acquireLock(join(root, "lock"), root);
}

/** What a killed run left behind. */
export async function removeIfAbandoned(folder: string): Promise<void> {
  try {
    if (Date.now() - (await stat(folder)).mtimeMs < SETTLED_MS || (await wasHeldLately(join(folder, "lock")))) return;
    const lock = await acquireLock(join(folder, "lock"), folder);
    await removeTree(folder).finally(lock.release);
  } catch {
    // It is in use, or another process has just removed it.
  }
}

async function publish(path: string, draft: string, make: (folder: string) => Promise<void>): Promise<void> {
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

/** Also what an agent made unreadable, or nested more deeply than a path can name. */
export async function removeTree(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    await runProgram("chmod", ["-R", "u+rwX", folder]);
    await runProgram("rm", ["-rf", folder]);
  }
}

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
