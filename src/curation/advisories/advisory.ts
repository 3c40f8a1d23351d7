import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import semver from "semver";
import { z } from "zod";
import { compareText } from "../../base/collections.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import { exists } from "../../base/files.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { parseUserJson, readUserText } from "../../base/user-files.ts";
import { parseCargoManifest } from "../../cargo/manifest.ts";
import { withClone } from "../../dataset/dataset-location.ts";
import { isoDate } from "../../dataset/labels/label-fields.ts";
import { namesFault } from "../pairs/fault-talk.ts";

export const RUSTSEC_DATABASE = "https://github.com/rustsec/advisory-db";

export const advisoryId = z.string().regex(/^RUSTSEC-\d{4}-\d{4,}$/, "expected an id such as RUSTSEC-2025-0042");
export const crateName = z.string().regex(/^[A-Za-z_][\w-]{0,63}$/, "expected the name of a crate");

const requirements = z.array(z.string().refine((text) => semver.validRange(rangeOf(text)), "not a version range"));

const frontMatterSchema = z.object({
  advisory: z.object({
    id: advisoryId,
    package: crateName,
    date: isoDate,
    withdrawn: isoDate.optional(),
    informational: z.string().optional(),
    categories: z.array(z.string()).default([]),
    keywords: z.array(z.string()).default([]),
    aliases: z.array(z.string()).default([]),
  }),
  affected: z.object({ functions: z.record(z.string(), requirements).default({}) }).default({ functions: {} }),
  versions: z.object({ patched: requirements.default([]), unaffected: requirements.default([]) }),
});

export interface Advisory {
  readonly id: string;
  readonly crate: string;
  readonly date: string;
  readonly aliases: readonly string[];
  readonly isWithdrawn: boolean;
  readonly isAboutMemorySafety: boolean;
  /** Version requirements, in cargo's spelling. */
  readonly patched: readonly string[];
  readonly unaffected: readonly string[];
  /** The versions in which each path, such as `krate::Type::method`, is affected. */
  readonly functions: Readonly<Record<string, readonly string[]>>;
}

/** An advisory with the others about the same crate. */
export type AdvisoryInContext = Readonly<{ advisory: Advisory; others: readonly Advisory[] }>;

/** `database` is a copy of rustsec/advisory-db: a folder, or a git URL with an optional `#ref`. */
export async function findAdvisory(id: string, database: string, work: WorkOptions): Promise<AdvisoryInContext> {
  const wanted = id.trim().toUpperCase();
  if (!advisoryId.safeParse(wanted).success) throw new InputError(`"${id}" is not an id such as RUSTSEC-2025-0042.`);
  return withDatabase(database, work, (folder) => findIn(folder, wanted));
}

/** The advisories about memory safety that are dated after `day` and not withdrawn, oldest first. */
export function advisoriesAfter(day: string, database: string, work: WorkOptions): Promise<AdvisoryInContext[]> {
  return withDatabase(database, work, async (root) => {
    const found: AdvisoryInContext[] = [];
    for (const entry of await readdir(join(root, "crates"), { withFileTypes: true })) {
      if (!entry.isDirectory()) continue;
      const all = await advisoriesIn(join(root, "crates", entry.name), (reason) => work.reporter?.warn(reason));
      const newer = all.filter((it) => it.date > day && it.isAboutMemorySafety && !it.isWithdrawn);
      found.push(...newer.map((advisory) => ({ advisory, others: all.filter((other) => other !== advisory) })));
    }
    return found.sort(({ advisory: a }, { advisory: b }) => compareText(a.date, b.date) || compareText(a.id, b.id));
  });
}

/** `database` is a folder. */
export function advisoriesAbout(crate: string, database: string): Promise<Advisory[]> {
  return advisoriesIn(join(database, "crates", crate));
}

async function withDatabase<T>(database: string, work: WorkOptions, use: (folder: string) => Promise<T>): Promise<T> {
  if (await exists(join(database, "crates"))) return use(database);
  const isFolder = (await stat(database).catch(() => undefined))?.isDirectory() === true;
  if (isFolder && !(await exists(join(database, "HEAD")))) throw notADatabase(database);
  if (!isFolder && !/[:#]/.test(database)) {
    throw new InputError(`Cannot find the advisory database ${database}: it is neither a folder nor a git URL.`);
  }
  return withClone(database, work, async (clone) => {
    if (!(await exists(join(clone, "crates")))) throw notADatabase("The repository");
    return use(clone);
  });
}

export function linkTo(id: string): string {
  return `https://rustsec.org/advisories/${id}.html`;
}

/** The ids of the crate's other memory-safety bugs that this release has. */
export function othersAffecting({ others }: AdvisoryInContext, version: string): string[] {
  return others.filter((it) => it.isAboutMemorySafety && !it.isWithdrawn && affects(it, version)).map(({ id }) => id);
}

export function satisfiesAny(version: string, ranges: readonly string[]): boolean {
  return ranges.some((range) => semver.satisfies(version, rangeOf(range), { includePrerelease: true }));
}

export function affects({ patched, unaffected }: Advisory, version: string): boolean {
  return !satisfiesAny(version, [...patched, ...unaffected]);
}

/** A requirement of cargo's as a range of npm's. A bare version means `^` to cargo. */
export function rangeOf(requirement: string): string {
  return requirement
    .split(",")
    .map((part) => part.replace(/\s+/g, "").replace(/^(?=\d[^*]*$)/, "^"))
    .join(" ");
}

function notADatabase(place: string): InputError {
  return new InputError(`${place} is not a copy of rustsec/advisory-db: it has no "crates" folder.`);
}

async function findIn(database: string, id: string): Promise<AdvisoryInContext> {
  for (const crate of await readdir(join(database, "crates"))) {
    const folder = join(database, "crates", crate);
    if (!(await exists(join(folder, `${id}.md`)))) continue;
    const advisory = await readAdvisory(join(folder, `${id}.md`));
    if (advisory.id !== id) throw new InputError(`${join(folder, `${id}.md`)} holds another id, ${advisory.id}.`);
    // The others only feed a warning, so a broken one must not stop the work.
    return { advisory, others: (await advisoriesIn(folder)).filter((other) => other.id !== id) };
  }
  throw new InputError(`The advisory database has no ${id} about a crate. Is your copy up to date?`);
}

async function advisoriesIn(folder: string, onBroken?: (reason: string) => void): Promise<Advisory[]> {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".md")).sort();
  const results = await Promise.allSettled(names.map((name) => readAdvisory(join(folder, name))));
  for (const result of results) if (result.status === "rejected") onBroken?.(messageOf(result.reason));
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

async function readAdvisory(file: string): Promise<Advisory> {
  const [, frontMatter, title = ""] =
    /^\s*```toml[ \t]*\r?\n(.*?\n)```\s*([^\n]*)/s.exec(await readUserText(file)) ?? [];
  if (frontMatter === undefined) throw new InputError(`${file} does not start with a \`\`\`toml block.`);
  // By way of JSON, a date is text whether or not it was quoted.
  const json = JSON.stringify(parseCargoManifest(frontMatter, file));
  const { advisory, affected, versions } = parseUserJson(json, frontMatterSchema, file);
  return {
    id: advisory.id,
    crate: advisory.package,
    date: advisory.date,
    aliases: advisory.aliases,
    isWithdrawn: advisory.withdrawn !== undefined,
    isAboutMemorySafety:
      advisory.informational === "unsound" ||
      advisory.categories.some((name) => /^memory-|^thread-/.test(name)) ||
      // Categories are optional, and often left out.
      (advisory.categories.length === 0 && !advisory.informational && [title, ...advisory.keywords].some(namesFault)),
    ...versions,
    functions: affected.functions,
  };
}
