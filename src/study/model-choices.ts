import { distinct } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { flagOf } from "../evaluate/settings.ts";
import type { JobOptions, ModelOptions } from "./job-options.ts";
import { overriding, without } from "./overriding.ts";

const OF_ONE_MODEL = ["prices", "modelCutoff"] as const;
const OF_ONE_SERVER = ["baseUrl", "keyVariable"] as const;

/** `base` is what the file says of a model, and `entry` what the command's own list does. */
type Choice = Readonly<{ base: JobOptions; entry: ModelOptions }>;

/** All the options of each model that answers, from the study file and from the command. */
export function modelChoices(inFile: JobOptions, given: JobOptions): JobOptions[] {
  const { model: _, models: __, ...flags } = given;
  const ofFile = (listOf(inFile) ?? [{}]).map((entry) => overriding(inFile, entry));
  const choices: Choice[] =
    listOf(given)?.flatMap((entry) => picked(entry, ofFile, inFile)) ?? ofFile.map((base) => ({ base, entry: {} }));
  const withModel = choices.filter(({ base, entry }) => (entry.model ?? base.model) !== undefined);
  for (const option of [...OF_ONE_MODEL, ...OF_ONE_SERVER]) {
    const values = distinct(withModel.map(({ base }) => JSON.stringify(base[option])));
    if (flags[option] === undefined || values.length < 2) continue;
    throw new InputError(
      `${flagOf(option)} would hold for models that differ in it in ${given.study}. Change it there, or pick one with --model.`,
    );
  }
  return choices.map(({ base, entry }) => overriding(overriding(base, flags), entry));
}

function listOf({ model, models }: JobOptions): ModelOptions[] | undefined {
  if (model !== undefined && models !== undefined) throw new InputError("Give either model or models.");
  if (models?.length === 0) throw new InputError("Name at least one model.");
  const entries = models ?? (model === undefined ? undefined : [model]);
  return (
    entries && distinct(entries).map((entry) => (typeof entry === "string" ? { model: entry } : withOwnCutoff(entry)))
  );
}

/** In a model's entry `cutoff` is that model's. Anywhere else it is the filter. */
function withOwnCutoff({ cutoff, ...entry }: ModelOptions): ModelOptions {
  return cutoff === undefined ? entry : { modelCutoff: cutoff, ...entry };
}

/** The file's models that have this name or id. If there is none, the model is a new one. */
function picked(entry: ModelOptions, ofFile: readonly JobOptions[], inFile: JobOptions): Choice[] {
  const { model: wanted, ...rest } = entry;
  const known = ofFile.filter(({ model, name }) => wanted !== undefined && (model === wanted || name === wanted));
  if (known.length > 0) return known.map((base) => ({ base, entry: rest }));
  if (inFile.model === undefined) return [{ base: inFile, entry }];
  // The top of the file describes another model, whose prices would be wrong, and whose server would get this one's key.
  const hasSameProvider = inFile.model.split("/")[0] === wanted?.split("/")[0];
  return [{ base: without(inFile, ["name", ...OF_ONE_MODEL, ...(hasSameProvider ? [] : OF_ONE_SERVER)]), entry }];
}
