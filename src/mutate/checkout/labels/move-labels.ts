import { z } from "zod";
import { distinct } from "../../../base/collections.ts";
import type { Texts } from "../../../cargo/package-files.ts";
import { findItems, headerOf, type Item } from "../../../dataset/labels/items.ts";
import { locateLabels, shapeOfLabel } from "../../../dataset/labels/locate-labels.ts";
import type { Labels } from "../../../dataset/sample.ts";
import { linesOf } from "../../../text/lines.ts";
import type { Draft, DraftFile } from "../../engine/draft.ts";
import { contentOfLines, moveLine } from "../../engine/line-origins.ts";

export const labelMovesSchema = z.object({
  /** By file, the lines that each labelled line became. */
  lines: z.record(z.string(), z.record(z.string(), z.array(z.int()))),
  /** By file, the signatures that each labelled signature became. */
  functions: z.record(z.string(), z.record(z.string(), z.array(z.string()))),
  /** Labels that could not simply be followed. */
  notes: z.array(z.string()),
});

type LabelMoves = z.output<typeof labelMovesSchema>;

/** The labels of the mutated sample, and where each old one went. No label is ever left out. */
export function moveLabels(labels: Labels, draft: Draft): Readonly<{ labels: Labels; moves: LabelMoves }> {
  const notes: string[] = [];
  const changed = (path: string): DraftFile | undefined => (draft.get(path)?.origins ? draft.get(path) : undefined);

  const lines = mapValues(labels.lines, (given, path) => {
    const file = changed(path);
    const contents = file ? contentOfLines(file) : [];
    return given.map((line): [number, number[]] => {
      const moved = file ? moveLine(file, contents, line) : { lines: [line] };
      if (moved.note) notes.push(`${path}:${line} ${moved.note}`);
      return [line, [...moved.lines]];
    });
  });
  const functions = mapValues(labels.functions, (given, path) => {
    const file = changed(path);
    if (file === undefined) return given.map((signature) => [signature, [signature]] as [string, string[]]);
    const itemsNow = findItems(file.text);
    return labelledItems(labels, path, file.original.text).map(({ signature, items }): [string, string[]] => {
      const headers = items.flatMap((item) => signatureNow(signature, item, file, itemsNow) ?? []);
      if (headers.length === 0) notes.push(`${path}: "${signature}" names no item, and is kept as given`);
      return [signature, headers.length > 0 ? [...new Set(headers)] : [signature]];
    });
  });

  const merged = <T>(moves: readonly (readonly [T, readonly T[]])[]): T[] => distinct(moves.flatMap(([, now]) => now));
  return {
    labels: {
      ...labels,
      lines: mapValues(lines, (moves) => merged(moves).sort((a, b) => a - b)),
      functions: mapValues(functions, merged),
    },
    moves: {
      lines: mapValues(lines, (moves) => Object.fromEntries(moves)),
      functions: mapValues(functions, (moves) => Object.fromEntries(moves)),
      notes,
    },
  };
}

/** What the signatures of one file mean in its original text. */
export function labelledItems({ functions, lines }: Labels, path: string, original: string) {
  return locateLabels(original, listAt(functions, path), listAt(lines, path));
}

/** By file, the labelled lines and the first line of each labelled item. */
export function labelledLines(labels: Labels, sources: Texts): Map<string, number[]> {
  const linesIn = (path: string, text: string): number[] => {
    const items = labelledItems(labels, path, text).flatMap(({ items }) => items);
    return [...listAt(labels.lines, path), ...items.map(({ header }) => linesOf(text).lineAt(header.start))];
  };
  return new Map([...sources].map(([path, text]) => [path, linesIn(path, text)]));
}

function listAt<T>(lists: Readonly<Record<string, readonly T[]>>, path: string): readonly T[] {
  return Object.hasOwn(lists, path) ? (lists[path] ?? []) : [];
}

function signatureNow(signature: string, item: Item, file: DraftFile, itemsNow: readonly Item[]): string | undefined {
  const before = file.original.text;
  const descendant = itemsNow.find((other) => descendsFrom(other, item, file));
  if (descendant === undefined) return undefined;
  const spell = (text: string, { header, whereClause }: Item) =>
    shapeOfLabel(text.slice(header.start, (whereClause ?? header).end));
  const [was, is] = [spell(before, item), spell(file.text, descendant)];
  const showsWhere = Boolean(shapeOfLabel(signature)?.where);
  const isSame =
    was?.qualifiers === is?.qualifiers && was?.core === is?.core && (!showsWhere || was?.where === is?.where);
  return isSame ? signature : headerOf(file.text, descendant);
}

/** Whether an item of the mutated file is the original `item`: some text of its header came from there. */
function descendsFrom({ kind, header }: Item, item: Item, { origins }: DraftFile): boolean {
  const isOld = (origin: number): boolean => origin >= item.header.start && origin < item.header.end;
  return kind === item.kind && origins?.subarray(header.start, header.end).some(isOld) === true;
}

function mapValues<T, U>(record: Readonly<Record<string, T>>, change: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
