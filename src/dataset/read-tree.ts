import type { Stats } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { compareText } from "../base/collections.ts";
import { causeOf, codeOf, InputError, MizanError } from "../base/errors.ts";
import { exists, isInside } from "../base/files.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { cleanRelativePath } from "./relative-path.ts";
import type { SourceEntry } from "./sample.ts";

const HISTORY = new Set([".git", ".hg", ".svn", ".jj", ".pijul"]);

/** A file below some folder, and where its content really is. */
export type TreeFile = Readonly<{ path: string; location: string; size: number; executable: boolean }>;

/** Where `path` really is, or undefined if nothing is there. A link that leaves `root` is refused. */
export async function realPathInside(root: string, path: string): Promise<string | undefined> {
  let real: string;
  try {
    real = await realpath(join(root, path));
  } catch (cause) {
    if (codeOf(cause) === "ENOENT" || codeOf(cause) === "ENOTDIR") return undefined;
    throw new InputError(`Cannot read ${join(root, path)}: ${causeOf(cause)}.`, { cause });
  }
  const realRoot = await realpath(root);
  const parts = relative(realRoot, real).split(sep);
  if (!isInside(realRoot, real) || parts.some((part) => HISTORY.has(part))) {
    throw new InputError(`${join(root, path)} leaves the dataset: it leads to ${real}.`);
  }
  return real;
}

/** The files of a folder of a dataset, sorted, without build output and history. Links count as what they point at. */
export async function listTree(root: string, folder: string): Promise<TreeFile[]> {
  const top = await realPathInside(root, folder);
  if (top === undefined) throw new InputError(`${join(root, folder)} is missing.`);
  const files: TreeFile[] = [];
  let visited = 0;
  const refuse = (path: string, why: string) => new InputError(`${join(root, folder, path)} ${why}.`);

  async function walk(prefix: string, location: string, above: readonly string[]): Promise<void> {
    if (above.length > LIMITS.folderDepth) throw refuse("", `has folders more than ${LIMITS.folderDepth} deep`);
    for (const entry of await readdir(location, { withFileTypes: true })) {
      if (HISTORY.has(entry.name) || (entry.name === "target" && (await holdsBuildOutput(location)))) continue;
      if (++visited > LIMITS.sampleFiles) throw refuse("", `has more than ${LIMITS.sampleFiles} files and folders`);
      const path = prefix + entry.name;
      if (cleanRelativePath(path) !== path) throw refuse(path, "has a name that not every system can store");
      const real = entry.isSymbolicLink() ? await realPathInside(root, join(folder, path)) : join(location, entry.name);
      if (real === undefined) throw refuse(path, "is a link to nothing");
      const stats = await stat(real);
      if (!stats.isDirectory()) files.push(treeFile(path, real, stats));
      else if (above.some((outer) => isInside(real, outer))) throw refuse(path, "is a link to a folder above itself");
      else await walk(`${path}/`, real, [...above, real]);
    }
  }

  await explainingFaults(top, () => walk("", top, [top]));
  return files.sort((a, b) => compareText(a.path, b.path));
}

export async function readTreeFiles(files: readonly TreeFile[]): Promise<SourceEntry[]> {
  const entries: SourceEntry[] = [];
  for (const { path, location, executable } of files) {
    const content = await explainingFaults(location, () => readFile(location));
    entries.push({ path, content, ...(executable && { executable }) });
  }
  return entries;
}

/** Why these files are too much for one sample. Undefined if they are not. */
export function excessOf(sizes: readonly number[]): string | undefined {
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (sizes.length > LIMITS.sampleFiles) return `has ${sizes.length} files, and the limit is ${LIMITS.sampleFiles}`;
  if (bytes <= LIMITS.sampleBytes) return undefined;
  return `has ${inMebibytes(bytes)} of files, and the limit is ${inMebibytes(LIMITS.sampleBytes)}`;
}

/** `src/target/` is a module like any other; only cargo's own folder is left out. */
async function holdsBuildOutput(parent: string): Promise<boolean> {
  return (await exists(join(parent, "Cargo.toml"))) || (await exists(join(parent, "target", "CACHEDIR.TAG")));
}

function treeFile(path: string, location: string, stats: Stats): TreeFile {
  if (!stats.isFile()) throw new InputError(`${location} is not an ordinary file.`);
  if (stats.size > LIMITS.fileBytes) {
    throw new InputError(
      `${location} has ${inMebibytes(stats.size)}, and the limit is ${inMebibytes(LIMITS.fileBytes)}.`,
    );
  }
  return { path, location, size: stats.size, executable: (stats.mode & 0o100) !== 0 };
}

async function explainingFaults<T>(place: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    if (cause instanceof MizanError) throw cause;
    const path = cause instanceof Error && "path" in cause ? cause.path : place;
    throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
  }
}
