import { mkdir, readdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { causeOf, codeOf, InputError } from "../base/errors.ts";
import { exists, writeJsonAtomic } from "../base/files.ts";
import { acquireLock, type Lock } from "../base/lock.ts";
import { readUserJson } from "../base/user-files.ts";

const JOB_FILE = "job.json";
const JOB_VERSION = 1;
const LOCK_FOLDER = ".lock";

const jobSchema = z.object({ format: z.literal("mizan-job"), version: z.int(), samples_digest: z.string().optional() });

/** Takes a new folder or an earlier job's. A folder with anything else in it is refused untouched. */
export async function lockJobFolder(folder: string): Promise<Lock> {
  const created = await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
    throw new InputError(`Cannot use ${folder}: ${codeOf(cause) === "EEXIST" ? "it is a file" : causeOf(cause)}.`, {
      cause,
    });
  });
  const isOurs = (name: string): boolean => name === LOCK_FOLDER || name.startsWith(`.${JOB_FILE}.`);
  const names = await readdir(folder);
  const other = names.includes(JOB_FILE) ? undefined : names.find((name) => !isOurs(name));
  if (other !== undefined) {
    throw new InputError(`${folder} holds "${other}", and was not made by "mizan run". Choose a new or empty --out.`);
  }
  await readDigest(folder);
  const lock = await acquireLock(join(folder, LOCK_FOLDER), `The folder ${folder}`);
  return {
    async release() {
      await lock.release();
      // Only an empty folder can be removed this way: a refused job leaves nothing behind.
      if (created !== undefined) await rmdir(folder).catch(() => {});
    },
  };
}

/** Binds the folder to one set of samples, so that its variants are never reused for another. */
export async function bindToSamples(folder: string, digest: string): Promise<void> {
  const bound = await readDigest(folder);
  if (bound === undefined) {
    await writeJsonAtomic(join(folder, JOB_FILE), {
      format: "mizan-job",
      version: JOB_VERSION,
      samples_digest: digest,
    });
  } else if (bound !== digest) {
    throw new InputError(
      `${folder} holds results for other samples: the dataset or the filters differ. Repeat them to resume, or choose another --out.`,
    );
  }
}

async function readDigest(folder: string): Promise<string | undefined> {
  const path = join(folder, JOB_FILE);
  if (!(await exists(path))) return undefined;
  const job = await readUserJson(path, jobSchema);
  if (job.version > JOB_VERSION) throw new InputError(`${path} was written by a newer rustmizan. Upgrade to use it.`);
  return job.samples_digest;
}
