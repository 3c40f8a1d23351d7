import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { acquireLock, wasHeldLately } from "./lock.ts";
import { runProgram } from "./process.ts";

/** A folder that is locked while we use it, so that `removeAbandoned` can tell it from one that a killed run left. */
export type HeldFolder = Readonly<{ path: string; release(): Promise<void>; remove(): Promise<void> }>;

/** A younger folder may belong to a process that is about to lock it. */
const SETTLED_MS = 10_000;

/** `purpose` is a word for the folder's name. */
export function makeTemporaryFolder(purpose: string): Promise<string> {
  return mkdtemp(join(tmpdir(), `mizan-${purpose}-`));
}

export async function withTemporaryFolder<T>(purpose: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await makeTemporaryFolder(purpose);
  return use(folder).finally(() => removeTree(folder));
}

export async function holdFolder(path: string): Promise<HeldFolder> {
  const { release } = await acquireLock(join(path, "lock"), path);
  return { path, release, remove: () => release().finally(() => removeTree(path)) };
}

export function isHeld(folder: string): Promise<boolean> {
  return wasHeldLately(join(folder, "lock"));
}

/** Removes those of our folders in `parent` that no live process holds. */
export async function removeAbandoned(parent: string, isOurs: (folder: string) => boolean): Promise<void> {
  const remove = async (folder: string): Promise<void> => {
    if (Date.now() - (await stat(folder)).mtimeMs < SETTLED_MS || (await isHeld(folder))) return;
    const { release } = await holdFolder(folder);
    await removeTree(folder).finally(release);
  };
  const folders = (await readdir(parent).catch(() => [])).map((name) => join(parent, name));
  // A failure means that the folder is in use, or that another process has just removed it.
  await Promise.allSettled(folders.filter(isOurs).map(remove));
}

/** Removes even what an agent made unreadable, or nested more deeply than a path can name. */
export async function removeTree(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    await runProgram("chmod", ["-R", "u+rwX", folder]);
    await runProgram("rm", ["-rf", folder]);
  }
}
