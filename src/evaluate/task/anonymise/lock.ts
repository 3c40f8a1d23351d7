import { parse, stringify } from "smol-toml";
import { compareText } from "../../../base/collections.ts";
import { InputError, orInputError } from "../../../base/errors.ts";
import { parseLockFile } from "../../../cargo/lock-file.ts";
import { stringsOf, type Table, tableOf } from "../../../cargo/manifest.ts";
import type { NamedPackage } from "./names.ts";

interface AnonymisedLock {
  /** Undefined if it pins nothing. */
  readonly text: string | undefined;
  /** Of its registry and git packages. */
  readonly names: ReadonlySet<string>;
  /** Why the file cannot be read. */
  readonly fault?: string;
}

const NO_LOCK: AnonymisedLock = { text: undefined, names: new Set() };

/** The lock file with only what these packages reach, and them under their new names. */
export function anonymisedLock(content: Uint8Array | undefined, packages: readonly NamedPackage[]): AnonymisedLock {
  const byOldName = new Map(packages.map((local) => [local.oldName, local]));
  const whole = orInputError(() => parseLockFile(new TextDecoder().decode(content), "Cargo.lock"));
  if (whole instanceof InputError) return { ...NO_LOCK, fault: whole.message };
  const lock = parse(whole.narrowTo(new Set(byOldName.keys())));
  const locked = (Array.isArray(lock.package) ? lock.package : []).map(tableOf);
  const names = new Set(locked.filter(({ source }) => source !== undefined).map(({ name }) => String(name)));
  if (names.size === 0) return NO_LOCK;

  /** A reference is `name`, `name version` or `name version (source)`. */
  const anonymisedReference = (reference: string): string => {
    const [name = "", version, source] = reference.split(" ");
    const local = locked.find((entry) => entry.name === name && entry.source === undefined);
    const isLocal = local !== undefined && source === undefined && (version ?? local.version) === local.version;
    const target = isLocal ? byOldName.get(name) : undefined;
    return target === undefined || target.isOverride ? reference : target.name;
  };
  const anonymisedEntry = (entry: Table): Table[] => {
    const dependencies = stringsOf(entry.dependencies).map(anonymisedReference).sort(compareText);
    const renamed = { ...entry, dependencies: dependencies.length > 0 ? dependencies : undefined };
    if (entry.source !== undefined) return [renamed];
    const local = byOldName.get(String(entry.name));
    return local === undefined ? [] : [{ ...renamed, name: local.name, version: local.version }];
  };
  const entries = locked.flatMap(anonymisedEntry).sort((a, b) => compareText(String(a.name), String(b.name)));
  return { text: stringify({ version: lock.version, package: entries, metadata: lock.metadata }), names };
}
