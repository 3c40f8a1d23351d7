import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { distinct } from "../base/collections.ts";
import { exists, writeAtomic } from "../base/files.ts";
import { digestOf } from "../base/hash.ts";
import { VERSION } from "../base/version.ts";
import { GIT_URL, withoutCredentials } from "../dataset/dataset-location.ts";
import { MIZAN_JSON } from "../dataset/mizan-json.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import { DEFAULT_PROMPT } from "../evaluate/task/prompt.ts";
import { changeJobFile, RECORDED_STUDY_FILE, readJobFile, STUDY_FILE } from "./job-folder.ts";
import type { JobOptions, ModelOptions } from "./job-options.ts";
import type { Source } from "./source.ts";
import type { Study, StudyModel } from "./study.ts";
import { type Facts, formatStudyFile, settingsByKey } from "./study-file.ts";
import { kebabCase } from "./study-keys.ts";
import { spelledOut } from "./variant-plan.ts";

const SHOWN_DIGITS = 16;

/** What decides a study's results beside its settings. `environment` has the versions of rustc and the sandbox. */
export async function factsOf(
  { models }: Study,
  { samples, digest }: Source,
  variants: readonly Readonly<{ folderName: string; parquet: string }>[],
  environment: Facts,
): Promise<Facts> {
  const facts: Record<string, string> = { rustmizan: VERSION, ...environment };
  facts.samples = `${samples.length}, digest ${digest.slice(0, SHOWN_DIGITS)}`;
  for (const { folderName, parquet } of variants) facts[`variant ${folderName}`] = await codeDigest(parquet);
  for (const { name, setup } of models) {
    facts[`prompt of ${name}`] = digestOf(setup.spec.prompt).slice(0, SHOWN_DIGITS);
    const { digest: ofAgent } = setup.spec.agent;
    if (ofAgent !== undefined) facts[`agent of ${name}`] = ofAgent.slice(0, SHOWN_DIGITS);
  }
  return facts;
}

/** How this command differs from the one that wrote its study file. Empty if no job wrote that. */
export async function differencesFromFile(study: Study, facts: Facts): Promise<string[]> {
  const { file } = study;
  if (file?.recorded === undefined) return [];
  const [was, is] = [settingsByKey(file.options), settingsByKey(await describe(study))];
  const flags = file.overridden.map(kebabCase);
  // What the file leaves out has its default, unless an option sets it.
  const keys = distinct([...was.keys(), ...is.keys()]).filter(
    (key) => was.has(key) || flags.includes(key.replace(/.*: /, "")),
  );
  const isOfOtherModel = (key: string): boolean => key.includes(": ") && !is.has(key.replace(/: .*/, ": name"));
  const shown = (value: unknown): string => JSON.stringify(value)?.slice(0, 100) ?? "not set";
  return [
    ...Object.entries(file.recorded)
      .filter(([name, value]) => facts[name] !== undefined && facts[name] !== value)
      .map(([name, value]) => `${name} was ${value}, and is now ${facts[name]}`),
    ...keys
      .filter((key) => key.endsWith(": name") && isOfOtherModel(key) && was.get(key) !== undefined)
      .map((key) => `${was.get(key)} is left out`),
    ...keys
      .filter(
        (key) => key !== "out" && !isOfOtherModel(key) && JSON.stringify(was.get(key)) !== JSON.stringify(is.get(key)),
      )
      .map((key) => `${key} was ${shown(was.get(key))}, and is now ${shown(is.get(key))}`),
  ];
}

/** Writes the file that repeats the study, and gives its path. One that the user made or edited is left as it is. */
export async function writeStudyFile(study: Study, recorded: Facts): Promise<string> {
  const { out } = study;
  const earlier = (await readJobFile(out))?.study_file;
  const textAt = async (path: string) => ((await exists(path)) ? readFile(path, "utf8") : undefined);
  const isOurs = (text: string | undefined): boolean =>
    text === undefined || (earlier?.digests.includes(digestOf(text)) ?? false);
  const path = join(out, isOurs(await textAt(join(out, STUDY_FILE))) ? STUDY_FILE : RECORDED_STUDY_FILE);
  const [before, text] = [await textAt(path), formatStudyFile({ path, options: await describe(study), recorded })];
  const runs = study.runs.map(({ folder }) => relative(out, folder));
  // The file of an earlier command stays too, if that made runs which this one does not.
  if (
    before !== undefined &&
    before !== text &&
    (!isOurs(before) || earlier?.runs.some((run) => !runs.includes(run)))
  ) {
    await writeAtomic(join(out, `study.${digestOf(before).slice(0, 8)}.toml`), before);
  }
  // With the old digest too, so that a kill between the two writes does not make our file pass for the user's.
  const digests = distinct([text, before ?? text].map((one) => digestOf(one)));
  await changeJobFile(out, { study_file: { digests, runs } });
  await writeAtomic(path, text);
  return path;
}

/** Every setting spelled out, so that a later release's defaults change nothing. */
async function describe({ options, source, selection, models, recalls }: Study): Promise<JobOptions> {
  const { variants, ablate, ...choice } = spelledOut(options);
  const dataset = source.dataset ?? ((await exists(MIZAN_JSON)) ? "." : undefined);
  const entryOf = (entry: string | Readonly<{ name: string }>): string =>
    typeof entry === "string" ? (/\.[cm]?[jt]s$/.test(entry) ? resolve(entry) : entry) : entry.name;
  return {
    ...source,
    ...selection,
    ...choice,
    dataset: dataset && (GIT_URL.test(dataset) ? withoutCredentials(dataset) : resolve(dataset)),
    variants: variants.map((own) =>
      typeof own === "string" ? own : { name: own.name, mutations: own.mutations.map(entryOf) },
    ),
    ablate: ablate.length > 0 ? ablate : undefined,
    verify: options.verify ?? true,
    recall: options.recall || undefined,
    codeLimit: recalls[0]?.model.setup.codeLimit,
    costLimit: options.costLimit,
    runTokenLimit: options.runTokenLimit,
    models: models.map((model) => ({
      ...describeModel(model),
      agent: model.options.agent && entryOf(model.options.agent),
    })),
  };
}

function describeModel({ name, options, setup: { spec, scaffold, epochs } }: StudyModel): ModelOptions {
  const promptText = spec.prompt === DEFAULT_PROMPT ? undefined : spec.prompt;
  const connection = spec.model === undefined ? {} : spec.connection;
  // A program times its own commands, and would be warned of a limit for them.
  const commandTimeLimit = scaffold && spec.settings.commandTimeLimit;
  const agent = { agentVersion: spec.agent.version, commandTimeLimit };
  return { ...options, ...spec.settings, ...connection, ...agent, name, epochs, prompt: undefined, promptText };
}

/** Of the samples' files and labels. The pack's own digest also covers its log, and so the version of rustc. */
async function codeDigest(parquet: string): Promise<string> {
  const pack = await openPack(parquet);
  const hash = createHash("sha256");
  for (const { id, labels } of pack.samples) {
    const { files, support } = await pack.readSource(id);
    hash.update(
      digestOf(id, JSON.stringify(labels), ...[...files, ...support].flatMap(({ path, content }) => [path, content])),
    );
  }
  return hash.digest("hex").slice(0, SHOWN_DIGITS);
}
