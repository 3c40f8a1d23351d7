import { randomUUID } from "node:crypto";
import { constants, copyFile, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../base/errors.ts";
import { exists, writeJsonAtomic } from "../../base/files.ts";
import { parseUserJson } from "../../base/user-files.ts";
import type { Sample } from "../../dataset/sample.ts";
import { ATTEMPTS_FOLDER, DATASET_FILE, RETRIED_FOLDER, RUN_FILE, TRANSCRIPTS_FOLDER } from "./layout.ts";
import type { RunInfo } from "./record.ts";
import { headerSchema, RUN_FORMAT, RUN_VERSION, type RunHeader } from "./schema.ts";
import { listFiles, readAttempts, readHeader, readMessages } from "./stored-files.ts";

export const LOCK_FOLDER = ".lock";
const PARTIAL_NAME = /^\..+\.json\.[0-9a-f]{8}\.partial$/;

export interface RunPlan {
  readonly info: RunInfo;
  readonly samples: readonly Sample[];
  /** Copied into the folder, for sources and provenance. */
  readonly parquet?: string;
}

/** Starts the planned run in an empty folder, or finds it already there. Any other folder is refused untouched. */
export async function claimFolder(folder: string, { info, samples, parquet }: RunPlan): Promise<RunHeader> {
  const path = join(folder, RUN_FILE);
  // Through JSON, so that it compares with a stored header, and so that we never write what we could not read.
  const text = JSON.stringify({ format: RUN_FORMAT, version: RUN_VERSION, id: randomUUID(), info, samples });
  let header = parseUserJson(text, headerSchema, `The run planned for ${folder}`);
  if (await exists(path)) {
    const stored = await readHeader(folder);
    const changes = differences(stored, header);
    if (changes.length === 0) header = await upgraded(path, stored);
    else if (await isFalseStart(folder, stored, header)) await writeJsonAtomic(path, header);
    else {
      const advice = "Repeat its options to resume it, or choose another folder.";
      throw new InputError(`${folder} holds a different run: ${changes.join("; ")}. ${advice}`);
    }
  } else {
    await refuseOtherFiles(folder);
    await writeJsonAtomic(path, header);
  }
  await sweepPartials(folder);
  if (parquet !== undefined) await keepCopy(parquet, folder);
  return header;
}

/** Version 2 only adds to version 1. The number is raised so that an older mizan does not resume what it would misread. */
async function upgraded(path: string, stored: RunHeader): Promise<RunHeader> {
  const header = { ...stored, version: RUN_VERSION };
  if (stored.version < RUN_VERSION) await writeJsonAtomic(path, header);
  return header;
}

async function refuseOtherFiles(folder: string): Promise<void> {
  const other = (await readdir(folder)).find((name) => name !== LOCK_FOLDER && !PARTIAL_NAME.test(name));
  if (other !== undefined) {
    throw new InputError(`${folder} is not a run folder, and it holds "${other}". Choose a new or empty folder.`);
  }
}

/** A mistyped model leaves not one reply. The corrected command may take that folder over. */
async function isFalseStart(folder: string, stored: RunHeader, planned: RunHeader): Promise<boolean> {
  const slotsOf = ({ info, samples }: RunHeader) => [info.dataset.digest, info.epochs, samples];
  if (!isDeepStrictEqual(slotsOf(stored), slotsOf(planned))) return false;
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

function differences({ info: before, samples }: RunHeader, planned: RunHeader): string[] {
  const now = planned.info;
  const changed = (name: string, was: unknown, is: unknown): string[] =>
    isDeepStrictEqual(was, is) ? [] : [`${name} was ${shown(was)}, and is now ${shown(is)}`];
  const settings = new Set([...Object.keys(before.settings), ...Object.keys(now.settings)]);
  const sameDataset = before.dataset.digest === now.dataset.digest;
  return [
    ...(sameDataset ? [] : ["the dataset differs"]),
    ...(sameDataset && !isDeepStrictEqual(samples, planned.samples) ? ["the samples differ"] : []),
    ...(before.prompt === now.prompt ? [] : ["the prompt differs"]),
    ...changed("the dataset's variant", before.dataset.variant, now.dataset.variant),
    ...changed(`the ${before.subject.kind}`, before.subject.name, now.subject.name),
    ...changed("the scaffold", before.agent, now.agent),
    ...changed("epochs", before.epochs, now.epochs),
    ...[...settings].flatMap((name) => changed(name, before.settings[name], now.settings[name])),
  ];
}

function shown(value: unknown): string {
  return JSON.stringify(value) ?? "not set";
}

/** Removes the halves of atomic writes that a kill left behind. */
async function sweepPartials(folder: string): Promise<void> {
  for (const place of [folder, join(folder, ATTEMPTS_FOLDER), join(folder, RETRIED_FOLDER)]) {
    const names = (await exists(place)) ? await readdir(place) : [];
    for (const name of names) if (PARTIAL_NAME.test(name)) await rm(join(place, name));
  }
}

async function keepCopy(parquet: string, folder: string): Promise<void> {
  const copy = join(folder, DATASET_FILE);
  if (await exists(copy)) return;
  const partial = join(folder, `.${DATASET_FILE}.partial`);
  await copyFile(parquet, partial, constants.COPYFILE_FICLONE);
  await rename(partial, copy);
}
