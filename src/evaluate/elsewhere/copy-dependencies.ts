import { chmodSync, constants, copyFileSync, linkSync, mkdirSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { CONTENTS } from "../../sandbox/cached-folder.ts";
import { FILE_TIME } from "../../sandbox/write-tree.ts";

/** The cache's own list, what was compiled for this machine's sandbox, and what each task has a copy of. */
const LEFT_OUT = [CONTENTS, "compiled", "config.toml", "Cargo.lock"];

/**
 * Gives a function that copies a folder of dependencies out of the cache. Files that are one file there become one
 * among the copies, as a sample's crates can take 250 MB. None is linked to the cache, which a harness could then spoil.
 */
export function dependencyCopier(): (source: string, target: string) => void {
  const copies = new Map<string, string>();

  function copy(source: string, target: string, leftOut: readonly string[] = []): void {
    const stats = statSync(source, { bigint: true });
    if (stats.isDirectory()) {
      mkdirSync(target, { recursive: true });
      const names = readdirSync(source).filter((name) => !leftOut.includes(name));
      for (const name of names) copy(join(source, name), join(target, name));
    } else {
      const inode = `${stats.dev} ${stats.ino} ${stats.mtimeNs}`;
      if (tryLink(copies.get(inode), target)) return;
      copyFileSync(source, target, constants.COPYFILE_FICLONE);
      if (stats.nlink > 1n) copies.set(inode, target);
    }
    chmodSync(target, stats.mode & 0o100n ? 0o755 : 0o644);
    utimesSync(target, FILE_TIME, FILE_TIME);
  }
  return (source, target) => copy(source, target, LEFT_OUT);
}

function tryLink(existing: string | undefined, target: string): boolean {
  try {
    if (existing !== undefined) linkSync(existing, target);
    return existing !== undefined;
  } catch {
    // Not every file system has hard links.
    return false;
  }
}
