import { memoByObject } from "../../base/memo.ts";
import type { Crate, SourceFile } from "../crate.ts";

/** Names that occur nowhere in a crate: not in code, macro bodies, format strings or doctests. */
export interface FreshNames {
  isFresh(name: string): boolean;
  /** `stem`, or else the first fresh one of `stem_1`, `stem_2`…; the same name is never given twice. */
  take(stem: string, separator?: string): string;
}

export function freshNames(crate: Crate): FreshNames {
  const used = new Set<string>();
  for (const file of crate.files) for (const word of wordsOf(file)) used.add(word);
  const counters = new Map<string, number>();
  return {
    isFresh: (name) => !used.has(name),
    take(stem, separator = "_") {
      let name = stem;
      let counter = counters.get(stem) ?? 0;
      while (used.has(name)) name = `${stem}${separator}${++counter}`;
      counters.set(stem, counter);
      used.add(name);
      return name;
    },
  };
}

const ESCAPE = /\\x([0-7][\da-fA-F])|\\u\{([\da-fA-F]{1,5})\}|\\\r?\n\s*/g;

const wordsOf = memoByObject((file: SourceFile): ReadonlySet<string> => {
  // A format string can spell a name with escapes.
  const unescaped = file.text.replace(ESCAPE, (_, byte?: string, point?: string) => {
    const digits = byte ?? point;
    return digits === undefined ? "" : String.fromCodePoint(Number.parseInt(digits, 16));
  });
  const text = unescaped === file.text ? file.text : `${file.text} ${unescaped}`;
  return new Set(text.match(/\p{XID_Continue}+/gu));
});
