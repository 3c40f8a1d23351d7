import type { Crate, SourceFile } from "../../rust/crate.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import type { Draft } from "./draft.ts";

/** Shows drafts of one package as mutations see them. A file is parsed again only when its text has changed. */
export class CrateView {
  #crate: Crate;

  constructor(crate: Omit<Crate, "files">) {
    this.#crate = { ...crate, files: [] };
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
