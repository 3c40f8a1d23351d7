import { posix } from "node:path";
import { distinct } from "../../base/collections.ts";
import { InputError, WorkError } from "../../base/errors.ts";
import { advisoryIdsIn } from "../../dataset/labels/label-fields.ts";
import type { Vulnerability } from "../../dataset/mizan-json.ts";
import type { SourceEntry } from "../../dataset/sample.ts";
import { addDraft, type DraftOptions, readDraftInput } from "../pairs/draft-pair.ts";
import { entriesIn, refuseRepeat } from "../pairs/growing-dataset.ts";
import { isOtherTarget } from "../pairs/stripping/select-files.ts";
import { filesOf, makeTwins, type Twin, type Twins } from "../pairs/twins.ts";
import { type FixCommit, shortId, withFixCommit } from "./fix-commit.ts";
import {
  type Member,
  ownerOf,
  type Packages,
  packagesIn,
  SIBLINGS_FOLDER,
  standaloneFiles,
} from "./standalone-package.ts";

export interface AddCommitOptions extends DraftOptions {
  /** A git repository: a folder or a URL. */
  readonly repo: string;
  /** The commit that fixes the bug. Its parent becomes the vulnerable twin. */
  readonly fix: string;
  /** The package that has the bug, if the commit changes several. */
  readonly package?: string;
}

type FilesByPackage = ReadonlyMap<string, readonly SourceEntry[]>;

/** Drafts a crate-level pair from a commit and its parent, and gives its new entry in `mizan.json`. */
export async function addCommit(options: AddCommitOptions): Promise<Vulnerability> {
  const { dataset, features = [], functions = [] } = options;
  const input = await readDraftInput(options);
  // A dataset that can take no pair is refused before anything is fetched.
  await entriesIn(dataset);
  return withFixCommit(options.repo, options.fix, options, async (commit) => {
    const [before, after] = [await packagesIn(commit.before), await packagesIn(commit.after)];
    const fixed = fixedPackage(commit, after, options.package);
    const { name } = fixed;
    const at = shortId(commit.id);
    const affected =
      before.members.find(({ folder }) => folder === fixed.folder) ?? before.members.find((it) => it.name === name);
    if (affected?.name !== name) throw new WorkError(`The parent of ${at} has no package ${name}.`);

    const facts = {
      crate_name: name,
      year: Number((input.published ?? commit.day).slice(0, 4)),
      published: commit.day,
      advisory_ids: distinct(advisoryIdsIn(commit.message)),
      fix_commit: commit.id,
    };
    await refuseRepeat(dataset, facts);
    const names = {
      vulnerable: `${name} at the parent of ${at}`,
      fixed: `${name} at ${at}`,
      pair: `${at} and its parent`,
    };
    const files = [await standaloneFiles(affected, before), await standaloneFiles(fixed, after)] as const;
    return addDraft({ facts, twins: twinsOf(name, ...files, features), paths: functions, names }, input);
  });
}

function fixedPackage({ id, rustFiles }: FixCommit, packages: Packages, wanted: string | undefined): Member {
  const changed = distinct(
    rustFiles.flatMap((path) => {
      const owner = ownerOf(path, packages);
      return owner === undefined || isOtherTarget(posix.relative(`/${owner.folder}`, `/${path}`)) ? [] : owner;
    }),
  );
  const [chosen, another] = changed.filter(({ name }) => name === (wanted ?? name));
  if (chosen !== undefined && another === undefined) return chosen;
  const names = changed.map(({ name }) => name).join(", ");
  throw new InputError(
    changed.length === 0
      ? `The commit ${shortId(id)} changes no library, only tests, examples, programs or files outside any package.`
      : `The commit ${shortId(id)} changes ${names}. Name the one that has the bug with --package.`,
  );
}

/** The packages that it depends on by path lie inside each twin, stripped in the same way. */
function twinsOf(main: string, before: FilesByPackage, after: FilesByPackage, features: readonly string[]): Twins {
  const strip = (name: string): Twins => {
    const snapshot = (own: FilesByPackage, other: FilesByPackage) => ({
      name,
      files: own.get(name) ?? other.get(name) ?? [],
    });
    const isSibling = name !== main;
    return makeTwins(snapshot(before, after), snapshot(after, before), isSibling ? [] : features, { isSibling });
  };
  const stripped = new Map(distinct([...before.keys(), ...after.keys()]).map((name) => [name, strip(name)]));
  const twin = (side: keyof Twins, packages: FilesByPackage): Twin => {
    const siblings = [...stripped].filter(([name]) => name !== main && packages.has(name));
    const files = siblings.flatMap(([name, twins]) =>
      filesOf(twins[side]).map((file) => ({ ...file, path: `${SIBLINGS_FOLDER}/${name}/${file.path}` })),
    );
    const { sources, otherFiles } = (stripped.get(main) ?? strip(main))[side];
    return { sources, otherFiles: [...otherFiles, ...files] };
  };
  return { vulnerable: twin("vulnerable", before), fixed: twin("fixed", after) };
}
