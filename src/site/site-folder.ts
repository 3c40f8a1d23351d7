import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { causeOf, codeOf, InputError } from "../base/errors.ts";
import { exists, writeAtomic, writeJsonAtomic } from "../base/files.ts";
import { acquireLock } from "../base/lock.ts";
import { readUserJson } from "../base/user-files.ts";
import { pageFiles } from "./page-files.ts";
import { DATA_CALLBACK, DATA_FOLDER } from "./site-data.ts";

const MARKER_FILE = "mizan-site.json";
const SITE_VERSION = 1;
const CHARTS_FOLDER = "charts";
const STAGING_FOLDER = ".mizan-staging";

/** Stores a value where the page's `loadData(path)` finds it. */
export type WriteData = (path: string, value: unknown) => Promise<void>;

export function isSite(folder: string): Promise<boolean> {
  return exists(join(folder, MARKER_FILE));
}

/** `charts` lists the files that we wrote, as users may keep their own beside them. */
const markerSchema = z.object({ version: z.number(), charts: z.array(z.string().regex(/^[\w.-]+\.svg$/)).default([]) });

/** Refuses a folder that holds anything but one of our sites. Gives the names of its charts. */
export async function checkSiteFolder(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((cause: unknown) => {
    if (codeOf(cause) === "ENOENT") return [];
    const why = codeOf(cause) === "ENOTDIR" ? "a file is in the way" : causeOf(cause);
    throw new InputError(`Cannot write a site to ${folder}: ${why}.`, { cause });
  });
  // A fresh clone of a hosting branch has only hidden files.
  if (names.every((name) => name.startsWith("."))) return [];
  if (!(await isSite(folder))) {
    throw new InputError(`${folder} is not empty, and is not a site that mizan wrote. Choose another folder.`);
  }
  const marker = join(folder, MARKER_FILE);
  const { version, charts } = await readUserJson(marker, markerSchema);
  if (version > SITE_VERSION) {
    throw new InputError(
      `${marker} has format version ${version}, and this mizan writes ${SITE_VERSION}. Upgrade mizan.`,
    );
  }
  return charts;
}

/**
 * Replaces the site in `folder` once all of the new one is written. Files that the user put beside it stay.
 * `fill` writes the data, and gives the charts by file name. The result is their paths.
 */
export async function replaceSite(
  folder: string,
  fill: (write: WriteData) => Promise<ReadonlyMap<string, string>>,
): Promise<string[]> {
  const oldCharts = await checkSiteFolder(folder);
  const lock = await acquireLock(join(folder, ".mizan-lock"), `The site ${folder}`);
  const staging = join(folder, STAGING_FOLDER);
  try {
    await rm(staging, { recursive: true, force: true });
    const page = await pageFiles();
    const charts = await fill(async (path, value) => {
      await mkdir(dirname(join(staging, path)), { recursive: true });
      await writeFile(join(staging, path), dataScript(path, value));
    });
    const placeOf = (chart: string): string => join(folder, CHARTS_FOLDER, chart);
    for (const name of charts.keys()) {
      if (oldCharts.includes(name) || !(await exists(placeOf(name)))) continue;
      throw new InputError(`${placeOf(name)} was not written by mizan, and a chart would replace it. Move it away.`);
    }
    for (const name of oldCharts) if (!charts.has(name)) await rm(placeOf(name), { force: true });
    await writeJsonAtomic(join(folder, MARKER_FILE), { version: SITE_VERSION, charts: [...charts.keys()] });
    if (await exists(join(folder, DATA_FOLDER))) await rename(join(folder, DATA_FOLDER), join(staging, "old"));
    await rename(join(staging, DATA_FOLDER), join(folder, DATA_FOLDER));
    for (const [name, text] of Object.entries(page)) await writeAtomic(join(folder, name), text);
    for (const [name, svg] of charts) await writeAtomic(placeOf(name), svg);
    return [...charts.keys()].map(placeOf);
  } finally {
    await rm(staging, { recursive: true, force: true });
    await lock.release();
  }
}

/** The value travels as one ASCII string: never as code, and the same under whatever charset a host declares. */
function dataScript(path: string, value: unknown): string {
  const literal = JSON.stringify(JSON.stringify(value)).replace(
    /[<\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `${DATA_CALLBACK}(${JSON.stringify(path)}, ${literal});\n`;
}
