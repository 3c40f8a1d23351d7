import { mkdir, readdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { causeOf, codeOf, InputError } from "../base/errors.ts";
import { exists, writeJsonAtomic } from "../base/files.ts";
import { acquireLock, type Lock } from "../base/lock.ts";
import { readUserJson } from "../base/user-files.ts";
import { DATASET_FILE, JOB_FILE } from "../results/store/layout.ts";

export const STUDY_FILE = "study.toml";
/** Written in place of `STUDY_FILE`, where that is the user's. */
export const RECORDED_STUDY_FILE = "study.recorded.toml";
const VARIANTS_FOLDER = "variants";
const JOB_VERSION = 1;
const LOCK_FOLDER = ".lock";

const jobSchema = z.looseObject({
  format: z.literal("mizan-job"),
  version: z.int(),
  samples_digest: z.string().optional(),
  /** Those under the digest. The first release did not list them. */
  sample_ids: z.array(z.string()).optional(),
  /** For each variant that has mutations of the user's own, a digest of their code. */
  own_mutations: z.record(z.string(), z.string()).optional(),
  /** The attempts that the last command planned, by run folder. A run learns of them only when its turn comes. */
  planned_attempts: z.record(z.string(), z.int()).optional(),
  study_file: z.object({ digests: z.array(z.string()), runs: z.array(z.string()) }).optional(),
});

type JobFile = z.infer<typeof jobSchema>;

export function variantFolder(out: string, folderName: string): string {
  return join(out, VARIANTS_FOLDER, folderName);
}

export async function variantFolders(out: string): Promise<string[]> {
  const entries = await readdir(join(out, VARIANTS_FOLDER), { withFileTypes: true }).catch(() => []);
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => variantFolder(out, name));
}

/** The parquet files of the variants that are packed. */
export async function packedVariants(out: string): Promise<string[]> {
  const paths = (await variantFolders(out)).map((folder) => join(folder, DATASET_FILE));
  const areThere = await Promise.all(paths.map(exists));
  return paths.filter((_, index) => areThere[index]);
}

/** Refuses a folder that holds anything but a job or a study file. One that is not there yet passes. */
export async function checkJobFolder(folder: string): Promise<void> {
  const names = await readdir(folder).catch((cause: unknown) => {
    if (codeOf(cause) === "ENOENT") return [] as string[];
    throw unusable(folder, cause);
  });
  const isOurs = (name: string): boolean =>
    name === LOCK_FOLDER || name === STUDY_FILE || name.startsWith(`.${JOB_FILE}.`);
  const other = names.includes(JOB_FILE) ? undefined : names.find((name) => !isOurs(name));
  if (other !== undefined) {
    throw new InputError(`${folder} holds "${other}", and was not made by "mizan run". Choose a new or empty --out.`);
  }
  await readJobFile(folder);
}

/** Takes a new folder or an earlier job's. Any other is refused untouched. */
export async function lockJobFolder(folder: string): Promise<Lock> {
  const created = await mkdir(folder, { recursive: true }).catch((cause: unknown) =>
    Promise.reject(unusable(folder, cause)),
  );
  await checkJobFolder(folder);
  const lock = await acquireLock(join(folder, LOCK_FOLDER), `The folder ${folder}`);
  return {
    async release() {
      await lock.release();
      // Only an empty folder can be removed this way: a refused job leaves nothing behind.
      if (created !== undefined) await rmdir(folder).catch(() => {});
    },
  };
}

export async function readJobFile(folder: string): Promise<JobFile | undefined> {
  const path = join(folder, JOB_FILE);
  if (!(await exists(path))) return undefined;
  const job = await readUserJson(path, jobSchema);
  if (job.version > JOB_VERSION) throw new InputError(`${path} was written by a newer rustmizan. Upgrade to use it.`);
  return job;
}

export async function changeJobFile(folder: string, changes: Partial<JobFile>): Promise<void> {
  const job = { format: "mizan-job", version: JOB_VERSION, ...(await readJobFile(folder)), ...changes };
  await writeJsonAtomic(join(folder, JOB_FILE), job);
}

function unusable(folder: string, cause: unknown): InputError {
  const isFile = codeOf(cause) === "EEXIST" || codeOf(cause) === "ENOTDIR";
  return new InputError(`Cannot use ${folder}: ${isFile ? "it is a file, or lies below one" : causeOf(cause)}.`, {
    cause,
  });
}
