import { relative } from "node:path";
import { isInside } from "../../base/files.ts";
import { memoByObject } from "../../base/memo.ts";
import type { Texts } from "../../cargo/package-files.ts";
import { wordsOf } from "../../rust/symbols/symbol.ts";
import type { Edit, Span } from "../../text/edit.ts";
import { linesOf } from "../../text/lines.ts";
import type { Mutation, Site } from "../mutations/mutation.ts";
import type { Draft, DraftFile } from "./draft.ts";
import { contentOfLines, moveLine } from "./line-origins.ts";

/** What a chain must leave alone, whatever the compiler would say. Paths start at the package's folder. */
export interface Restrictions {
  /** Files and folders that must stay as they are. The log gives the first reason that applies. */
  readonly frozen: readonly Frozen[];
  /** The words of the packages that import this one. Their doctests would lose a renamed function unnoticed. */
  readonly importedNames: ReadonlySet<string>;
  /** For targeted placement: by file, the original lines that cues must stay near. No label reaches a chain otherwise. */
  readonly cueLines?: ReadonlyMap<string, readonly number[]>;
}

type Frozen = Readonly<{ paths: readonly string[]; reason: string }>;

/** Why a site must be left alone. Undefined if it need not. */
export type RestrictionTest = (site: Site, mutation: Mutation, draft: Draft) => string | undefined;

const REACH_IN_LINES = 5;

/** Freezes those of `places`, which are absolute, that lie below the package's `folder`. */
export function freeze(folder: string, places: readonly string[], reason: string): Frozen {
  const within = places.filter((place) => place !== folder && isInside(folder, place));
  return { paths: within.map((place) => relative(folder, place)), reason };
}

/** Protects what other packages read in ways that no check sees: `borrowed` files and folders, and names. */
export function sharedWithOthers(
  folder: string,
  borrowed: readonly string[],
  importers: readonly Texts[],
): Restrictions {
  const texts = importers.flatMap((files) => [...files.values()]);
  return {
    frozen: [freeze(folder, borrowed, "a link leads to the file, or another package includes it")],
    importedNames: new Set(texts.flatMap(wordsOf)),
  };
}

export function restrictionTest(restrictions: Restrictions, files: readonly string[]): RestrictionTest {
  const { frozen, importedNames, cueLines } = restrictions;
  const rules = frozen.map(({ paths, reason }) => ({
    files: new Set(files.filter((file) => paths.some((path) => `${file}/`.startsWith(`${path}/`)))),
    reason,
  }));
  const windowsOf = memoByObject(
    (draft: Draft) => new Map([...draft].map(([path, file]) => [path, cueWindows(file, cueLines?.get(path) ?? [])])),
  );
  return ({ edits, rename }, { placesCues }, draft) => {
    const rule = rules.find(({ files }) => edits.some(({ file }) => files.has(file)));
    if (rule) return rule.reason;
    if (rename && rename.kind !== "variable" && importedNames.has(rename.from.replace(/^r#/, ""))) {
      return "another package of the workspace uses this name";
    }
    if (!placesCues || cueLines === undefined) return undefined;
    const windows = windowsOf(draft);
    const isNear = ({ file, span }: Edit) =>
      windows.get(file)?.some(({ start, end }) => span.start < end && span.end >= start);
    return edits.some(isNear) ? undefined : "targeted placement: far from every label";
  };
}

/** The spans of `file` around the places to which its original `cueLines` have moved. */
function cueWindows(file: DraftFile, cueLines: readonly number[]): Span[] {
  if (cueLines.length === 0) return [];
  const [contents, { spanOf }] = [contentOfLines(file), linesOf(file.text)];
  return cueLines
    .flatMap((line) => moveLine(file, contents, line).lines)
    .map((line) => ({
      start: spanOf(Math.max(1, line - REACH_IN_LINES)).start,
      end: spanOf(line + REACH_IN_LINES).end,
    }));
}
