import { distance } from "fastest-levenshtein";
import { entryOf } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";

export type Table = Record<string, unknown>;

/** The keys that the top of a study file, and a model's table, may have. */
export type KnownKeys = Readonly<Record<"study" | "model", readonly string[]>>;

const OPPOSITES = { "only-vulnerable": "include-fixed", "no-verify": "verify", "no-stream": "stream" };
const ONLY_FLAGS = ["queue", "sandbox", "jobs", "dry-run", "json"];
const MOST_TYPOS = 3;

export function kebabCase(name: string): string {
  return name
    .replace(/(?<=[a-z])[A-Z]/g, "-$&")
    .replaceAll("_", "-")
    .toLowerCase();
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** The file's table with each key in its one spelling. Refuses a key that would be dropped or misread. */
export function withUsualKeys(file: Table, known: KnownKeys, path: string): Table {
  const table = respelled(file, "study", known, path);
  if (table.model !== undefined && table.cutoff !== undefined && table["model-cutoff"] === undefined) {
    throw new InputError(
      `${path}: "cutoff" at the top keeps only later bugs. For the end of the model's training data write "model-cutoff". ` +
        "To filter, put the model under [[models]].",
    );
  }
  // TOML puts a line that is added at the end of a file into its last table.
  const stray = Object.keys(table.recorded ?? {}).find((key) => known.study.includes(usualEntry(key, undefined)[0]));
  if (stray !== undefined) throw new InputError(`${path}: "${stray}" sets nothing under [recorded]. Move it up.`);
  if (table.models === undefined) return table;
  const models = [table.models]
    .flat()
    .map((model, index) => (isTable(model) ? respelled(model, "model", known, `${path}, model ${index + 1}`) : model));
  // Without a model the baseline would answer under that name.
  const misnamed = models.filter(isTable).find(({ name, model }) => `${name}`.includes("/") && !(model ?? table.model));
  if (misnamed !== undefined)
    throw new InputError(`${path}: "name" only names a folder. Write model = ${JSON.stringify(misnamed.name)}.`);
  return { ...table, models };
}

function respelled(table: Table, kind: keyof KnownKeys, known: KnownKeys, place: string): Table {
  const usual = new Map<string, unknown>();
  for (const [given, inner] of Object.entries(table)) {
    if (/^(api[-_]?)?(key|token)$/i.test(given)) {
      throw new InputError(
        `${place} must hold no key. Put it in an environment variable, and give that one's name as key-variable.`,
      );
    }
    const [key, value] = usualEntry(given, inner);
    if (!known[kind].includes(key)) throw new InputError(`${place}: "${given}" ${faultOf(key, value, kind, known)}`);
    if (usual.has(key)) throw new InputError(`${place} sets "${key}" twice, once as "${given}".`);
    usual.set(key, value);
  }
  return Object.fromEntries(usual);
}

/** A flag's own name stands for the key. */
function usualEntry(given: string, value: unknown): [string, unknown] {
  const key = kebabCase(given);
  const opposite = entryOf(OPPOSITES, key);
  if (opposite !== undefined) return [opposite, typeof value === "boolean" ? !value : value];
  const isList = key === "variant" || ((key === "model" || key === "seed") && typeof value === "object");
  return [isList ? `${key}s` : key, value];
}

function faultOf(key: string, value: unknown, kind: keyof KnownKeys, known: KnownKeys): string {
  if (ONLY_FLAGS.includes(key)) return `is not part of a study. Give it as the flag --${key}.`;
  if (known.study.includes(key)) return "holds for the whole study. Move it above the first [[models]].";
  const [nearest = ""] = known[kind].toSorted((a, b) => distance(a, key) - distance(b, key));
  if (distance(nearest, key) <= Math.min(MOST_TYPOS, key.length / 3))
    return `is no setting. Did you mean "${nearest}"?`;
  if (kind === "model" && isTable(value)) return "is no setting. Start each model with the line [[models]].";
  return 'is no setting. The keys are the flags of "mizan run --help".';
}
