import { join } from "node:path";
import { parse } from "smol-toml";
import { InputError, messageOf, orInputError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { readUserText } from "../base/user-files.ts";

export type Table = Readonly<Record<string, unknown>>;

const DEPENDENCY_TABLES = [
  "dependencies",
  "dev-dependencies",
  "dev_dependencies",
  "build-dependencies",
  "build_dependencies",
];

/** The value if it is a TOML table, else an empty one. Cargo is the judge of a manifest's shape. */
export function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : {};
}

export function stringsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** `place` names the text in messages. */
export function parseCargoManifest(text: string, place: string): Table {
  try {
    return parse(text);
  } catch (cause) {
    throw new InputError(`${place} is not valid TOML: ${messageOf(cause).split("\n")[0]}`, { cause });
  }
}

/** The name and specification of each dependency, of every kind and for every platform. */
export function dependenciesOf(manifest: Table): [string, Table][] {
  const scopes = [manifest, ...Object.values(tableOf(manifest.target)).map(tableOf)];
  const tables = scopes.flatMap((scope) => DEPENDENCY_TABLES.map((kind) => tableOf(scope[kind])));
  return tables.flatMap(Object.entries).map(([name, specification]) => [name, tableOf(specification)]);
}

/** The specifications under `[patch]` and `[replace]`. */
export function overridesOf(manifest: Table): Table[] {
  return [...Object.values(tableOf(manifest.patch)), manifest.replace].map(tableOf).flatMap(Object.values).map(tableOf);
}

/** Empty if the folder has no `Cargo.toml`. */
export async function manifestIn(folder: string): Promise<Table> {
  const file = join(folder, "Cargo.toml");
  return (await exists(file)) ? parseCargoManifest(await readUserText(file), file) : {};
}

export async function hasBuildScript(folder: string, manifest: Table): Promise<boolean> {
  return Boolean(tableOf(manifest.package).build) || exists(join(folder, "build.rs"));
}

/** The manifest, or why it is not one. */
export function tryParseManifest(content: Uint8Array, place: string): Table | string {
  const manifest = orInputError(() => parseCargoManifest(new TextDecoder().decode(content), place));
  return manifest instanceof InputError ? manifest.message : manifest;
}
