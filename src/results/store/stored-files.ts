import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import type { z } from "zod";
import { causeOf, codeOf, InputError } from "../../base/errors.ts";
import { exists, isInside } from "../../base/files.ts";
import { parseUserJson, readUserJson, readUserText } from "../../base/user-files.ts";
import { ATTEMPTS_FOLDER, attemptFile, type FolderKind, HEADER_FILES } from "./layout.ts";
import type { Message } from "./record.ts";
import {
  FORMATS,
  headerSchema,
  messageSchema,
  RUN_VERSION,
  type RunHeader,
  type StoredAttempt,
  storedAttemptSchema,
  versionSchema,
} from "./schema.ts";

const MAX_LOG_BYTES = 256 * 2 ** 20;

/** The path of a file of the run. A submitted folder could hold a pipe, or a link to one of the reader's own files. */
export async function ownFile(folder: string, name: string): Promise<string> {
  const path = join(folder, name);
  try {
    const [root, target] = await Promise.all([realpath(folder), realpath(path)]);
    if (!isInside(root, target)) throw new Error("it is a link that leaves the run folder");
    if (!(await stat(target)).isFile()) throw new Error("it is not a regular file");
  } catch (cause) {
    throw new InputError(`Cannot read ${path}: ${causeOf(cause)}.`, { cause });
  }
  return path;
}

export async function readHeader(folder: string, kind: FolderKind = "run"): Promise<RunHeader> {
  const name = HEADER_FILES[kind];
  if (!(await exists(join(folder, name)))) {
    const isRecall = await exists(join(folder, HEADER_FILES.recall));
    const lack = isRecall ? "it holds a recall, which goes after --recall" : `it has no ${name}`;
    throw new InputError(`${folder} is not a ${kind} folder: ${(await exists(folder)) ? lack : "it does not exist"}.`);
  }
  const path = await ownFile(folder, name);
  const text = await readUserText(path);
  const { format, version } = parseUserJson(text, versionSchema, path);
  if (format !== FORMATS[kind]) throw new InputError(`${path} is not that of a ${kind}: its format is "${format}".`);
  if (version > RUN_VERSION) {
    throw new InputError(`${path} has format version ${version}, and this mizan reads ${RUN_VERSION}. Upgrade mizan.`);
  }
  return parseUserJson(text, headerSchema, path);
}

/** The records, in the order of the samples and then of the epochs. */
export async function readAttempts(folder: string, { info, samples }: RunHeader): Promise<StoredAttempt[]> {
  const places = new Map(samples.map(({ id }, place) => [id, place]));
  const read = async (name: string) => {
    const path = await ownFile(folder, name);
    const attempt = await readUserJson(path, storedAttemptSchema);
    const place = places.get(attempt.sampleId);
    const slot = `epoch ${attempt.epoch} of "${attempt.sampleId}"`;
    if (place === undefined || attempt.epoch > info.epochs) {
      throw new InputError(`${path} records ${slot}, which is not part of this run.`);
    }
    // One name for each slot, so a copied record cannot be counted twice.
    if (name !== attemptFile(attempt)) {
      throw new InputError(`${path} records ${slot}, which belongs in ${attemptFile(attempt)}.`);
    }
    return { attempt, place };
  };
  const records = await pMap(await listFiles(folder, ATTEMPTS_FOLDER, ".json"), read, { concurrency: 16 });
  return records.sort((a, b) => a.place - b.place || a.attempt.epoch - b.attempt.epoch).map(({ attempt }) => attempt);
}

export function readMessages(folder: string, name: string, options?: { finished: boolean }): Promise<Message[]> {
  return readLines(folder, name, messageSchema, options);
}

/**
 * The JSON lines that can be read. A kill may have cut a line short, and a crash of the machine leaves NUL bytes where
 * data never reached the disk. In a file that was `finished`, any other broken line is an error.
 */
export async function readLines<T>(
  folder: string,
  name: string,
  schema: z.ZodType<T>,
  { finished = false } = {},
): Promise<T[]> {
  const path = await ownFile(folder, name);
  const { size } = await stat(path);
  if (size > MAX_LOG_BYTES) {
    throw new InputError(`Cannot read ${path}: it has ${size} bytes, and the limit is ${MAX_LOG_BYTES}.`);
  }
  const lines = new TextDecoder().decode(await readFile(path)).split("\n");
  return lines.flatMap((line, index) =>
    line.split(/\0+/).flatMap((piece) => {
      try {
        return piece.trim() === "" ? [] : [parseUserJson(piece, schema, `${path}, line ${index + 1}`)];
      } catch (error) {
        if (finished && piece === line && index < lines.length - 1) throw error;
        return [];
      }
    }),
  );
}

/** Names relative to the run folder. Hidden files are unfinished writes, or a file manager's. */
export async function listFiles(folder: string, subfolder: string, extension: string): Promise<string[]> {
  try {
    const names = await readdir(join(folder, subfolder));
    return names
      .filter((name) => name.endsWith(extension) && !name.startsWith("."))
      .map((name) => `${subfolder}/${name}`);
  } catch (cause) {
    if (codeOf(cause) === "ENOENT") return [];
    throw new InputError(`Cannot read ${join(folder, subfolder)}: ${causeOf(cause)}.`, { cause });
  }
}
