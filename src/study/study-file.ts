import { homedir } from "node:os";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { parse, stringify, TomlDate, TomlError } from "smol-toml";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { checkShape, readUserText } from "../base/user-files.ts";
import { GIT_URL } from "../dataset/dataset-location.ts";
import { scheduleSchema } from "../evaluate/options.ts";
import { codeLimitSchema } from "../evaluate/recall/recall.ts";
import { connectionSchema, settingsSchema } from "../evaluate/settings.ts";
import { isMutationFile } from "../mutate/mutations/mutation-files.ts";
import type { JobOptions, ModelOptions } from "./job-options.ts";
import { isTable, kebabCase, type Table, withUsualKeys } from "./study-keys.ts";

const FORMAT_VERSION = 1;
const MAX_BYTES = 16 * 2 ** 20;

/** Digests and versions, by what they are of. */
export type Facts = Readonly<Record<string, string>>;

/** Its paths are absolute. `recorded` is there if a job wrote it. */
export type StudyFile = Readonly<{ path: string; options: JobOptions; recorded?: Facts }>;

type Shape = Readonly<Record<string, z.ZodType>>;

const text = z.string().min(1);
const listOf = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
/** As with a flag, commas may separate the names in one string. */
const namesOf = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (typeof value === "string" ? value.trim().split(/\s*,\s*/) : value), listOf(item));
const seed = z.int().nonnegative();
const { epochs, concurrency, runTokenLimit, costLimit } = scheduleSchema.shape;

const cutoff = z.preprocess(
  (value) => (value instanceof TomlDate ? value.toISOString() : value),
  z.union([z.iso.date(), z.string().regex(/^\d{4}-\d\d$/)], "expected a date such as 2025-03-31"),
);

const MODEL_OPTIONS = {
  name: text,
  model: text,
  keyVariable: text,
  cutoff,
  modelCutoff: cutoff,
  agent: text,
  agentVersion: text,
  agentCommand: text,
  agentName: text,
  mount: listOf(text),
  prompt: text,
  promptText: text,
  epochs,
  concurrency,
  ...connectionSchema.shape,
  ...settingsSchema.shape,
  prices: z
    .custom(isTable, "expected dollars for a million tokens, as in { input = 3, output = 15 }")
    .pipe(z.preprocess((value) => renamed(value, camelCase), settingsSchema.shape.prices)),
  // TOML has no null, and some of these options need one. So they may also be given as JSON in a string.
  providerOptions: z.preprocess(fromJson, settingsSchema.shape.providerOptions),
} satisfies Record<Exclude<keyof ModelOptions, "apiKey">, z.ZodType>;

/** A key is secret, and so may a queue's address be. The rest is the machine's business, or the call's. */
type NotInFile = "apiKey" | "queue" | "sandbox" | "jobs" | "study" | "reporter" | "signal";

const STUDY_OPTIONS = {
  dataset: text,
  level: z.enum(["function", "file", "crate", "all"]),
  vulnIds: namesOf(text),
  year: z.int(),
  since: z.int(),
  cutoff,
  cweTypes: namesOf(z.union([text, z.int().transform(String)])),
  includeFixed: z.boolean(),
  excludeFlagged: z.boolean(),
  verify: z.boolean(),
  recall: z.boolean(),
  codeLimit: codeLimitSchema,
  sampleIds: namesOf(text),
  limit: z.int().positive(),
  variants: namesOf(z.union([text, z.strictObject({ name: text.optional(), mutations: namesOf(text) })])),
  mutations: namesOf(text),
  variantName: text,
  ablate: namesOf(text),
  seed,
  seeds: listOf(seed),
  placement: z.enum(["blind", "targeted"]),
  costLimit,
  runTokenLimit,
  out: text,
  models: namesOf(
    z.preprocess((entry) => (typeof entry === "string" ? { model: entry } : entry), tableOf(MODEL_OPTIONS)),
  ),
} satisfies Record<Exclude<keyof JobOptions, keyof ModelOptions | NotInFile> | "cutoff", z.ZodType>;

const FILE_OPTIONS = {
  ...STUDY_OPTIONS,
  ...MODEL_OPTIONS,
  version: z.int(),
  recorded: z.record(z.string(), z.string()),
};
const fileSchema = tableOf(FILE_OPTIONS);
const KNOWN_KEYS = {
  study: Object.keys(FILE_OPTIONS).map(kebabCase),
  model: Object.keys(MODEL_OPTIONS).map(kebabCase),
};

export async function readStudyFile(path: string): Promise<StudyFile> {
  const table = parseToml(await readUserText(path, MAX_BYTES), path);
  if (typeof table.version === "number" && table.version > FORMAT_VERSION) {
    throw new InputError(`${path} was written by a newer rustmizan. Upgrade to use it.`);
  }
  const { version: _, recorded, ...options } = checkShape(withUsualKeys(table, KNOWN_KEYS, path), fileSchema, path);
  if (Object.keys(options).length === 0) throw new InputError(`${path} is no study: it sets nothing.`);
  return {
    path,
    options: withPaths(options, (given) => resolve(dirname(path), given.replace(/^~(?=\/|$)/, homedir))),
    recorded: recorded as Facts | undefined,
  };
}

/** The text of a file at `path`. Of `options` it takes what a file can hold. */
export function formatStudyFile({ path, options, recorded }: StudyFile): string {
  const near = (given: string): string => {
    const route = relative(dirname(path), resolve(given));
    return isAbsolute(route) || route.startsWith("..") ? route : `./${route}`;
  };
  const { models = [], ...study } = withPaths(options, near, resolve);
  const modelTable = (model: ModelOptions): Table =>
    pick(
      { ...model, prices: renamed(model.prices, kebabCase), providerOptions: JSON.stringify(model.providerOptions) },
      MODEL_OPTIONS,
    );
  const table = {
    version: FORMAT_VERSION,
    ...pick(study, STUDY_OPTIONS),
    models: (models as ModelOptions[]).map(modelTable),
    recorded,
  };
  return `# To repeat this study: mizan run study.toml\n${stringify(table).trimEnd()}\n`;
}

/** Of the options, those that a file can hold, by their keys there. A model's are prefixed with its name. */
export function settingsByKey({ models = [], ...study }: JobOptions): Map<string, unknown> {
  const ofModels = (models as ModelOptions[]).flatMap((model) =>
    Object.entries(pick(model, MODEL_OPTIONS)).map(([key, value]) => [`${model.name}: ${key}`, value] as const),
  );
  return new Map([...Object.entries(pick(study, STUDY_OPTIONS)), ...ofModels]);
}

function camelCase(name: string): string {
  return name.replace(/[-_]([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** A table whose keys are the options' flags. It gives only those that are set, under their names in the API. */
function tableOf(shape: Shape): z.ZodType<Table> {
  const optional = (schema: z.ZodType) =>
    (schema instanceof z.ZodDefault ? (schema.unwrap() as z.ZodType) : schema).optional();
  const flags = Object.entries(shape).map(([name, schema]) => [kebabCase(name), optional(schema)] as const);
  return z.strictObject(Object.fromEntries(flags)).transform((table) => renamed(table, camelCase) as Table);
}

function pick(options: object, shape: Shape): Table {
  const entries = Object.keys(shape).map((name) => [kebabCase(name), (options as Table)[name]] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function renamed(value: unknown, rename: (key: string) => string): unknown {
  if (!isTable(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (inner === undefined ? [] : [[rename(key), inner]])),
  );
}

function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The parser's own message quotes the line, which may hold a key. */
function parseToml(source: string, path: string): Table {
  try {
    return parse(source);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const fault = cause.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new InputError(`${path} is not valid TOML: line ${cause.line}: ${fault}.`);
  }
}

/** A command names a mount by its absolute path, so a file that we write keeps that. */
function withPaths(options: JobOptions, change: (path: string) => string, changeMount = change): JobOptions {
  const file = <T>(entry: T) => (isMutationFile(entry) ? change(entry) : entry);
  const ofModel = <T extends ModelOptions>(model: T): T => ({
    ...model,
    ...(model.agent !== undefined && { agent: file(model.agent) }),
    ...(model.prompt !== undefined && { prompt: change(model.prompt) }),
    ...(model.mount !== undefined && { mount: model.mount.map((folder) => changeMount(folder)) }),
  });
  const { dataset, out, mutations, variants, models } = options;
  return {
    ...ofModel(options),
    ...(dataset !== undefined && !GIT_URL.test(dataset) && { dataset: change(dataset) }),
    ...(out !== undefined && { out: change(out) }),
    ...(mutations && { mutations: mutations.map(file) }),
    ...(variants && {
      variants: variants.map((own) => (typeof own === "string" ? own : { ...own, mutations: own.mutations.map(file) })),
    }),
    ...(models && { models: models.map((model) => (typeof model === "string" ? model : ofModel(model))) }),
  };
}
