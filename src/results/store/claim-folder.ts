import { randomUUID } from "node:crypto";
import { constants, copyFile, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../base/errors.ts";
import { exists, writeJsonAtomic } from "../../base/files.ts";
import { parseUserJson } from "../../base/user-files.ts";
import type { Sample } from "../../dataset/sample.ts";
import { differences, grown, labelled, obstaclesToGrowth, type TaskCheck } from "./growth.ts";
import {
  ATTEMPTS_FOLDER,
  DATASET_FILE,
  type FolderKind,
  HEADER_FILES,
  PAUSED_FOLDER,
  RETRIED_FOLDER,
  RUN_FILE,
  TRANSCRIPTS_FOLDER,
} from "./layout.ts";
import type { RunInfo } from "./record.ts";
import { FORMATS, headerSchema, RUN_VERSION, type RunHeader } from "./schema.ts";
import { listFiles, readAttempts, readHeader, readMessages } from "./stored-files.ts";

export const LOCK_FOLDER = ".lock";
const PARTIAL_COPY = `.${DATASET_FILE}.partial`;
const PARTIAL_NAME = /^\..+\.json\.[0-9a-f]{8}\.partial$/;

export interface RunPlan {
  /** "run" if left out. */
  readonly kind?: FolderKind;
  readonly info: RunInfo;
  readonly samples: readonly Sample[];
  /** Copied into the folder, for sources and provenance. */
  readonly parquet?: string;
  /** With this, a stored run may grow into the planned one. */
  readonly hasSameTask?: TaskCheck;
}

/** Starts the planned run in an empty folder, or finds it already there. Any other folder is refused untouched. */
export async function claimFolder(folder: string, plan: RunPlan): Promise<RunHeader> {
  const { kind = "run" } = plan;
  const path = join(folder, HEADER_FILES[kind]);
  const stored = (await exists(path)) ? await readHeader(folder, kind) : undefined;
  if (stored === undefined) await refuseOtherFiles(folder, kind);
  const header = await headerFor(folder, stored, plan);
  // The partial copy is made before the header names its dataset, and so marks a change that a kill has cut short.
  const [copy, partial] = [join(folder, DATASET_FILE), join(folder, PARTIAL_COPY)];
  const isStale =
    stored?.info.dataset.digest !== header.info.dataset.digest || !(await exists(copy)) || (await exists(partial));
  const source = isStale ? plan.parquet : undefined;
  if (source !== undefined) await copyFile(source, partial, constants.COPYFILE_FICLONE);
  if (!isDeepStrictEqual(header, stored)) await writeJsonAtomic(path, header);
  if (source !== undefined) await rename(partial, copy);
  await sweepPartials(folder);
  return header;
}

/** Refuses what `claimFolder` would refuse of these settings and samples, before their dataset is packed. Changes nothing. */
export async function checkClaim(
  folder: string,
  info: Omit<RunInfo, "dataset">,
  sampleIds: ReadonlySet<string>,
): Promise<void> {
  if (!(await exists(join(folder, RUN_FILE)))) return;
  const stored = await readHeader(folder);
  const samples = stored.samples.filter(({ id }) => sampleIds.has(id));
  await headerFor(folder, stored, {
    info: { ...info, dataset: stored.info.dataset },
    samples,
    hasSameTask: async () => true,
  });
}

async function headerFor(
  folder: string,
  stored: RunHeader | undefined,
  { kind = "run", info, samples, hasSameTask }: RunPlan,
): Promise<RunHeader> {
  // Through JSON, so that it compares with a stored header, and so that we never write what we could not read.
  const text = JSON.stringify({ format: FORMATS[kind], version: RUN_VERSION, id: randomUUID(), info, samples });
  const planned = parseUserJson(text, headerSchema, `The run planned for ${folder}`);
  if (stored === undefined) return planned;
  const changes = hasSameTask
    ? await obstaclesToGrowth(folder, stored, planned, hasSameTask)
    : differences(stored, planned);
  // Version 2 only adds to version 1. The number is raised so that an older mizan does not resume what it would misread.
  if (changes.length === 0) return { ...(hasSameTask ? grown(stored, planned) : stored), version: RUN_VERSION };
  if (await isFalseStart(folder, stored, planned)) return planned;
  const advice = `Repeat its options to resume it, or choose another folder.${hasSameTask ? " It may gain samples and epochs, and change its prices." : ""}`;
  throw new InputError(`${folder} holds a different ${kind}: ${changes.join("; ")}. ${advice}`);
}

async function refuseOtherFiles(folder: string, kind: FolderKind): Promise<void> {
  const isOurs = (name: string): boolean => name === LOCK_FOLDER || name === PARTIAL_COPY || PARTIAL_NAME.test(name);
  const other = (await readdir(folder)).find((name) => !isOurs(name));
  if (other !== undefined) {
    throw new InputError(`${folder} is not a ${kind} folder, and it holds "${other}". Choose a new or empty folder.`);
  }
}

/** A mistyped model leaves not one reply. The corrected command may take that folder over. */
async function isFalseStart(folder: string, stored: RunHeader, planned: RunHeader): Promise<boolean> {
  const slotsOf = ({ info, samples }: RunHeader) => [info.dataset.digest, info.epochs, labelled(samples)];
  if (!isDeepStrictEqual(slotsOf(stored), slotsOf(planned))) return false;
  if ((await listFiles(folder, PAUSED_FOLDER, ".json")).length > 0) return false;
  const attempts = await readAttempts(folder, stored);
  const transcripts = await listFiles(folder, TRANSCRIPTS_FOLDER, ".jsonl");
  if (transcripts.length === 0 || attempts.some(({ stopReason }) => stopReason !== "errored")) return false;
  for (const name of transcripts) {
    // A scaffold's own commands are logged as assistant messages too, but with neither of these.
    const messages = await readMessages(folder, name);
    if (messages.some((message) => "usage" in message || "finishReason" in message)) return false;
  }
  return true;
}

/** Removes the halves of atomic writes that a kill left behind. */
async function sweepPartials(folder: string): Promise<void> {
  for (const place of ["", ATTEMPTS_FOLDER, RETRIED_FOLDER, PAUSED_FOLDER].map((name) => join(folder, name))) {
    const names = (await exists(place)) ? await readdir(place) : [];
    for (const name of names) if (PARTIAL_NAME.test(name)) await rm(join(place, name));
  }
}
