import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside } from "../base/files.ts";
import type { Texts } from "../rust/cargo/package-files.ts";
import { renamesFunction, type Veto } from "./step.ts";

const READ_AS_DATA =
  /\binclude_(?:str|bytes)!\s*[([{]\s*(?:concat!\s*\(\s*env!\s*\(\s*"(CARGO_MANIFEST_DIR)"\s*\)\s*,\s*)?"([^"]+\.rs)"/g;
const READ_AS_CODE = /(?:\bpath\s*=|\binclude(?:_str|_bytes)?!\s*[([{])\s*()"([^"]+\.rs)"/g;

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
  const embedded = filesNamedBy(READ_AS_DATA, folder, texts);
  const isData = (path: string) => embedded.has(path) || existsSync(path.replace(/\.rs$/, ".stderr"));
  const paths = new Set([...texts.keys()].filter((path) => isData(join(folder, path))));
  return keepFiles((path) => paths.has(path), "the file's text is data of the program or of a test");
}

/** A check reads the user's file through a link, and so would not see an edit that the link shows later. */
export function keepLinkedFiles(folder: string, linkTargets: readonly string[]): Veto {
  const within = linkTargets.filter((target) => target !== folder && isInside(folder, target));
  return keepFiles((path) => within.some((target) => isInside(target, join(folder, path))), "a link leads to the file");
}

/** What the other members of a workspace take from a package: whole files, and functions if they import it. */
export interface Neighbour {
  readonly folder: string;
  readonly texts: Texts;
  readonly linkTargets: readonly string[];
  readonly importsIt: boolean;
}

/** A neighbour's doctests and unchecked code would lose a renamed function without any check failing. */
export function keepForNeighbours(folder: string, neighbours: readonly Neighbour[]): Veto {
  const borrowed = new Set(neighbours.flatMap((other) => [...filesNamedBy(READ_AS_CODE, other.folder, other.texts)]));
  const importers = neighbours.filter(({ importsIt }) => importsIt).flatMap(({ texts }) => [...texts.values()]);
  const words = new Set(importers.flatMap((text) => text.match(/\p{XID_Continue}+/gu) ?? []));
  return anyOf(
    keepFiles((path) => borrowed.has(join(folder, path)), "another package includes the file"),
    keepLinkedFiles(
      folder,
      neighbours.flatMap(({ linkTargets }) => linkTargets),
    ),
    (site, _, draft) =>
      words.has(site.rename?.from.replace(/^r#/, "") ?? "") && renamesFunction(site, draft)
        ? "another package of the workspace uses this name"
        : undefined,
  );
}

function filesNamedBy(pattern: RegExp, folder: string, texts: Texts): Set<string> {
  return new Set(
    [...texts].flatMap(([path, text]) =>
      [...text.matchAll(pattern)].map(([, fromTop, name = ""]) =>
        fromTop ? join(folder, name) : resolve(folder, dirname(path), name),
      ),
    ),
  );
}
