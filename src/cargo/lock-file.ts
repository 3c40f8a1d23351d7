import { parse, stringify } from "smol-toml";
import { z } from "zod";
import { groupBy, reachable } from "../base/collections.ts";
import { InputError, messageOf } from "../base/errors.ts";

const packageSchema = z.looseObject({
  name: z.string(),
  version: z.string(),
  source: z.string().optional(),
  checksum: z.string().optional(),
  dependencies: z.array(z.string()).optional(),
  replace: z.string().optional(),
});
const lockSchema = z.looseObject({ version: z.int().optional(), package: z.array(packageSchema).default([]) });

type LockedPackage = z.output<typeof packageSchema>;

export interface LockFile {
  readonly packages: readonly LockedPackage[];
  /** The lock file with only what these local packages reach, each at its locked version. */
  narrowTo(localNames: ReadonlySet<string>): string;
  /** The names of the packages that these reach. Undefined if one of them is not locked. */
  namesReachedFrom(localNames: ReadonlySet<string>): Set<string> | undefined;
  /** The exact packages that this local one depends on directly. */
  dependenciesOf(localName: string): string[];
}

/** `place` names the text in messages. */
export function parseLockFile(text: string, place: string): LockFile {
  const { package: packages, patch: _unusedPatches, ...rest } = readLock(text, place);
  const byName = groupBy(packages, ({ name }) => name);
  const local = (name: string): LockedPackage[] => (byName.get(name) ?? []).filter(({ source }) => !source);

  /** A reference is `name`, `name version` or `name version (source)`; a local package never has the last form. */
  function resolve(reference: string): LockedPackage[] {
    const [, name = "", version, source] = /^(\S+)(?: (\S+))?(?: \((.*)\))?$/.exec(reference) ?? [];
    const matches = (byName.get(name) ?? []).filter((locked) => version === undefined || locked.version === version);
    return matches.length < 2
      ? matches
      : matches.filter((locked) => withoutCommit(locked.source) === withoutCommit(source));
  }

  const neededBy = ({ dependencies = [], replace }: LockedPackage) =>
    [...dependencies, ...(replace ? [replace] : [])].flatMap(resolve);
  const reach = (localNames: ReadonlySet<string>) => reachable([...localNames].flatMap(local), neededBy);

  return {
    packages,
    narrowTo(localNames) {
      const reached = reach(localNames);
      if (reached.size === packages.length) return text;
      const kept = packages.filter((locked) => reached.has(locked));
      return stringify(kept.length > 0 ? { ...rest, package: kept } : rest);
    },
    dependenciesOf: (localName) => local(localName).flatMap(({ dependencies = [] }) => dependencies),
    namesReachedFrom(localNames) {
      if ([...localNames].some((name) => local(name).length === 0)) return undefined;
      return new Set([...reach(localNames)].map(({ name }) => name));
    },
  };
}

function withoutCommit(source: string | undefined): string | undefined {
  return source?.replace(/#.*/, "");
}

function readLock(text: string, place: string): z.output<typeof lockSchema> {
  try {
    return lockSchema.parse(parse(text));
  } catch (cause) {
    const why = cause instanceof z.ZodError ? "it does not list packages as cargo does" : messageOf(cause);
    throw new InputError(`${place} is not a valid lock file: ${why}`, { cause });
  }
}
