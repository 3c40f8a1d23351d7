import { existsSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { z } from "zod";
import { isInside } from "../../base/files.ts";

/** A file or folder that cargo says it made for a package. */
export type Output = Readonly<{ packageId: string; path: string; isOutDir: boolean }>;

const HASH = /(?<![0-9a-f])[0-9a-f]{16}(?![0-9a-f])/g;
const messageSchema = z.object({
  package_id: z.string(),
  filenames: z.array(z.string()).default([]),
  out_dir: z.string().optional(),
});

/** What cargo's JSON messages say of the packages that it found by path. */
export function outputsIn(stdout: string): Output[] {
  return stdout.split("\n").flatMap((line) => {
    const message = line.includes("path+file:") ? messageIn(line) : undefined;
    if (message === undefined) return [];
    const { package_id: packageId, filenames, out_dir: outDir } = message;
    return [...filenames, ...(outDir ? [outDir] : [])].map((path) => ({ packageId, path, isOutDir: path === outDir }));
  });
}

/**
 * Removes `paths`, and whatever else in the build folder is named after a hash in them or in `hashes`: cargo does not
 * say where it keeps its notes on a unit. Nothing outside the folder goes, as a macro can print messages of its own.
 */
export async function removeOutputs(buildFolder: string, paths: readonly string[], hashes: readonly string[] = []) {
  const named = paths.flatMap((path) => hashesIn(relative(buildFolder, path)).slice(-1));
  const doomed = paths
    .flatMap((path) => (existsSync(path) ? realpathSync(path) : []))
    .filter((path) => path !== buildFolder && isInside(buildFolder, path));
  for (const all of [doomed, entriesNamedAfter(new Set([...named, ...hashes]), buildFolder)]) {
    await Promise.all([...new Set(all)].map((path) => rm(path, { recursive: true, force: true, maxRetries: 3 })));
  }
}

/** `text` with each path into the build folder cut to its last name, without a hash. */
export function withoutBuildPaths(text: string, buildFolder: string): string {
  const [start = "", ...rests] = text.split(`${buildFolder}/`);
  const cut = (path: string): string => path.replace(/^.*\//, "").replace(/-?[0-9a-f]{16}/, "");
  return [start, ...rests.map((rest) => rest.replace(/^[^\s`'"]*/, cut))].join("target/…/");
}

function entriesNamedAfter(hashes: ReadonlySet<string>, folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const [hash] = hashesIn(entry.name).slice(-1);
    if (hash !== undefined) return hashes.has(hash) ? join(folder, entry.name) : [];
    return entry.isDirectory() ? entriesNamedAfter(hashes, join(folder, entry.name)) : [];
  });
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Another run's compiler has removed its temporary folder.
    return [];
  }
}

function hashesIn(text: string): string[] {
  return text.match(HASH) ?? [];
}

function messageIn(line: string): z.output<typeof messageSchema> | undefined {
  try {
    return messageSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
