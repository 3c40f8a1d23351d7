import { groupBy } from "../../base/collections.ts";
import { memoByObject } from "../../base/memo.ts";
import type { Texts } from "../../cargo/package-files.ts";
import { applyEdits, type Edited } from "../../text/apply-edits.ts";
import type { Edit } from "../../text/edit.ts";
import { linesOf } from "../../text/lines.ts";
import { moveOrigins, NEW_TEXT, type Origins, ownOrigins } from "../../text/position-map.ts";

/** A source file part of the way through a chain of mutations. */
export interface DraftFile {
  readonly text: string;
  readonly original: Readonly<{ text: string }>;
  /** For each character, its offset in the original. Undefined while no edit has touched the file. */
  readonly origins?: Origins;
}

/** The files of a crate, by path. */
export type Draft = ReadonlyMap<string, DraftFile>;

/** The result of some edits, for the files that they touch. */
export type Rendering = ReadonlyMap<string, Edited<Edit>>;

export const originalLines = memoByObject(({ text }: DraftFile["original"]) => linesOf(text));

export function firstDraft(texts: Texts): Draft {
  return new Map([...texts].map(([path, text]) => [path, { text, original: { text } }]));
}

/** Throws an `EditConflict` if the edits do not fit together. */
export function render(draft: Draft, edits: Iterable<Edit>): Rendering {
  const byFile = groupBy(edits, ({ file }) => file);
  return new Map([...byFile].map(([path, own]) => [path, applyEdits(draft.get(path)?.text ?? "", own)]));
}

export function nextDraft(draft: Draft, rendering: Rendering): Draft {
  const next = new Map(draft);
  for (const [path, { text, map }] of rendering) {
    const file = draft.get(path);
    if (file === undefined || file.text === text) continue;
    const origins = moveOrigins(file.origins ?? ownOrigins(file.text.length), map, text.length);
    next.set(path, { ...file, text, origins });
  }
  return next;
}

export function textsOf(draft: Draft, rendering?: Rendering): Texts {
  return new Map([...draft].map(([path, file]) => [path, (rendering?.get(path) ?? file).text]));
}

/** The original offset of the character at `offset`, or `NEW_TEXT`. */
export function originOf({ origins }: DraftFile, offset: number): number {
  return origins === undefined ? offset : (origins[offset] ?? NEW_TEXT);
}

/** The original line of the text at `offset`, or of the last old text before it. */
export function originalLineNear(file: DraftFile, offset: number): number {
  let at = offset;
  while (at > 0 && originOf(file, at) === NEW_TEXT) at--;
  return originalLines(file.original).lineAt(Math.max(0, originOf(file, at)));
}
