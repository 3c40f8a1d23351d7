import { readdir, realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { naturalOrder } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import type { NamedRun } from "./compare/series.ts";
import { openRun } from "./open-run.ts";
import { type FolderKind, HEADER_FILES, JOB_FILE, RECALLS_FOLDER, RUNS_FOLDER } from "./store/layout.ts";

const MAX_DEPTH = 5;
/** An `.eval` file, or a `.json` one under the name that Inspect gives it: time, task and id. */
const LOG_NAME = /\.eval$|^\d{4}-\d\d-\d\dT[^_]+_.+_.+\.json$/;
const NEVER_RUNS = new Set(["node_modules", "target", "samples"]);

/** Each path is a run folder, an `.eval` file, or a folder that holds some. A run that is named twice counts once. */
export async function findRuns(paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) throw new InputError("Name at least one run folder or .eval file.");
  const runs = new Map<string, string>();
  for (const path of paths) {
    const found = await foldersAt(path, "run");
    if (found.length === 0) {
      const hint = (await foldersAt(path, "recall")).length > 0 ? " A recall is no run: it goes after --recall." : "";
      throw new InputError(`${path} is not a run folder, and holds no run folder or .eval file.${hint}`);
    }
    for (const run of found) runs.set(await realpath(run).catch(() => run), run);
  }
  return [...runs.values()];
}

/** False if a path is a folder of runs. One that holds no run is left to `openRun`, which says what is wrong with it. */
export async function namesSingleRuns(paths: readonly string[]): Promise<boolean> {
  const found = await Promise.all(paths.map((path) => foldersAt(path, "run")));
  return found.every((runs, index) => runs.every((run) => run === paths[index]));
}

/** Opens what `findRuns` finds, one at a time, so that a caller need not hold them all. */
export async function* openRuns(paths: readonly string[], work: WorkOptions = {}): AsyncGenerator<NamedRun> {
  const folders = await findRuns(paths);
  for (const [done, folder] of folders.entries()) {
    work.signal?.throwIfAborted();
    work.reporter?.progress("Reading runs", done, folders.length, folder);
    yield { folder, run: await openRun(folder) };
  }
}

/** The runs, logs included, or the recalls that are at `path` or below it. */
export async function foldersAt(path: string, kind: FolderKind, depth = 0): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => undefined);
  // What the user named and is no folder is left to the reader of runs, which says what is wrong with it.
  if (entries === undefined) return kind === "run" && (depth === 0 || LOG_NAME.test(basename(path))) ? [path] : [];
  const has = (file: string): boolean => entries.some(({ name }) => name === file);
  if (has(HEADER_FILES[kind])) return [path];
  if (has(JOB_FILE)) return foldersAt(join(path, kind === "run" ? RUNS_FOLDER : RECALLS_FOLDER), kind, depth + 1);
  if (depth >= MAX_DEPTH || Object.values(HEADER_FILES).some(has)) return [];
  const names = entries
    .filter((entry) => entry.isDirectory() || (entry.isFile() && LOG_NAME.test(entry.name)))
    .map(({ name }) => name)
    .filter((name) => !name.startsWith(".") && !NEVER_RUNS.has(name));
  return (
    await Promise.all(names.sort(naturalOrder).map((name) => foldersAt(join(path, name), kind, depth + 1)))
  ).flat();
}
