import { readFileSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import type { Unit } from "../../cargo/check/unit.ts";
import { libraryOf, type Package } from "../../cargo/metadata.ts";
import type { Crate, Edition, LintLevel, SourceFile } from "../../rust/crate.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import type { Draft } from "./draft.ts";

/** Shows drafts of one package as mutations see them. A file is parsed again only when its text has changed. */
export class CrateView {
  #crate: Crate;

  /** Cargo passes the manifest's lints, inherited ones too, to any `unit` of the package. */
  constructor(member: Package, unit: Unit | undefined, userFolder: string, readable: readonly string[]) {
    const levels = (unit?.args ?? []).map((arg) => /^--(allow|warn|deny|forbid)=(\w+)$/.exec(arg) ?? []);
    this.#crate = {
      // A target may have its own, and the forms of an older edition keep their meaning in a newer one.
      edition: Math.min(...member.targets.map(({ edition }) => Number(edition))) as Edition,
      lints: Object.fromEntries(levels.flatMap(([, level, lint]) => (lint ? [[lint, level as LintLevel]] : []))),
      targets: member.targets.map(({ kind, src_path }) => ({
        kind: kind.some((name) => name.endsWith("lib")) ? "lib" : kind.join(),
        root: relative(member.folder, src_path),
      })),
      libraryName: libraryOf(member)?.name.replaceAll("-", "_"),
      files: [],
      readText: (path) => textInside(readable, join(userFolder, path)),
    };
  }

  /** Frees the trees of the files that `draft` no longer has. */
  of(draft: Draft): Crate {
    const before = this.#crate.files;
    const files = [...draft].map(([path, { text }], index): SourceFile => {
      if (before[index]?.text === text) return before[index];
      before[index]?.dispose();
      return parseSource(path, text);
    });
    if (files.some((file, index) => file !== before[index])) this.#crate = { ...this.#crate, files };
    return this.#crate;
  }

  dispose(): void {
    for (const file of this.#crate.files) file.dispose();
    this.#crate = { ...this.#crate, files: [] };
  }
}

/** The scratch copy is of no use here: its other files are all links that leave it. */
function textInside(readable: readonly string[], path: string): string | undefined {
  try {
    const file = realpathSync(path);
    return readable.some((place) => isInside(place, file)) ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    return codeOf(error) === "ENOENT" ? "" : undefined;
  }
}
