import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../../base/files.ts";
import type { Texts } from "../../cargo/package-files.ts";
import { embeddedFiles } from "../borrowed-files.ts";
import { renamesFunction, type Veto } from "./step.ts";

/** The first reason that one of `vetoes` gives. */
export function anyOf(...vetoes: readonly Veto[]): Veto {
  return (...args) => vetoes.reduce<string | undefined>((reason, veto) => reason ?? veto(...args), undefined);
}

/** Keeps the files for which `isKept` holds as they are. */
export function keepFiles(isKept: (path: string) => boolean, reason: string): Veto {
  return ({ edits }) => (edits.some(({ file }) => isKept(file)) ? reason : undefined);
}

/** An edit to a file that the program embeds as text, or whose compiler output a test compares, changes behaviour. */
export function keepDataFiles(folder: string, texts: Texts): Veto {
  const embedded = new Set(embeddedFiles(folder, texts));
  const isData = (path: string) => embedded.has(path) || existsSync(path.replace(/\.rs$/, ".stderr"));
  const paths = new Set([...texts.keys()].filter((path) => isData(join(folder, path))));
  return keepFiles((path) => paths.has(path), "the file's text is data of the program or of a test");
}

/** `places` are files or folders that are also read by a way on which the checks would not see an edit. */
export function keepBorrowed(folder: string, places: readonly string[]): Veto {
  const within = places.filter((place) => place !== folder && isInside(folder, place));
  const isBorrowed = (path: string): boolean => within.some((place) => isInside(place, join(folder, path)));
  return keepFiles(isBorrowed, "a link leads to the file, or another package includes it");
}

/** An importer's doctests and unchecked code would lose a renamed function without any check failing. */
export function keepNamesUsedBy(importers: readonly Texts[]): Veto {
  const texts = importers.flatMap((files) => [...files.values()]);
  const words = new Set(texts.flatMap((text) => text.match(/\p{XID_Continue}+/gu) ?? []));
  return (site, _, draft) =>
    words.has(site.rename?.from.replace(/^r#/, "") ?? "") && renamesFunction(site, draft)
      ? "another package of the workspace uses this name"
      : undefined;
}
