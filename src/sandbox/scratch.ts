import { randomBytes } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { causeOf, WorkError } from "../base/errors.ts";
import { cachePath } from "../base/paths.ts";
import { type HeldFolder, holdFolder, isHeld, removeAbandoned } from "../base/temporary-folder.ts";
import { ensureCached } from "./cached-folder.ts";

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

const randomName = (): string => randomBytes(6).toString("hex");

export async function openScratch(): Promise<Scratch> {
  const parent = cachePath("scratch");
  const root = join(parent, randomName());
  let held = await claim(root);
  await removeAbandoned(parent, () => true);
  const newPath = (): string => join(root, randomName());
  return {
    newPath,
    cached: (path, make) => ensureCached(path, newPath(), make),
    async mend() {
      if (await isHeld(root)) return;
      await held.release();
      held = await claim(root);
    },
    close: () => held.remove(),
  };
}

async function claim(root: string): Promise<HeldFolder> {
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
  } catch (cause) {
    const remedy = "Set XDG_CACHE_HOME to a folder that you can write to.";
    throw new WorkError(`Cannot make a folder in ${dirname(root)}: ${causeOf(cause)}. ${remedy}`, { cause });
  }
  return holdFolder(root);
}
