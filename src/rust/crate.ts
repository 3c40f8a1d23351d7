import type { Node } from "web-tree-sitter";
import type { Span } from "../text/edit.ts";
import type { Token } from "./syntax/tokens.ts";

export type Edition = 2015 | 2018 | 2021 | 2024;
export type LintLevel = "allow" | "warn" | "deny" | "forbid";

/** One `.rs` file, parsed on first use. Offsets of nodes are UTF-16 offsets into `text`. */
export interface SourceFile {
  /** Relative to the crate's folder, with `/` between the parts. */
  readonly path: string;
  /** Exactly as on disk, with any BOM and CRLF. */
  readonly text: string;
  /** Every token and comment. */
  readonly tokens: readonly Token[];
  /** The tokens without comments and shebang. */
  readonly code: readonly Token[];
  /** The tree holds no comments, and the input of each macro is an empty `token_tree`: read those from the tokens. */
  readonly root: Node;
  /** What the parser could not read. Nothing is ever edited inside these. */
  readonly unparsed: readonly Span[];
  /** Frees the tree. */
  dispose(): void;
}

/** One cargo package with its tests, examples and benches, as a mutation sees it: no labels, no location. */
export interface Crate {
  readonly edition: Edition;
  /** The manifest's `[lints.rust]`. */
  readonly lints: Readonly<Record<string, LintLevel>>;
  /** The root file of each cargo target. `kind` is cargo's: "lib", "proc-macro", "bin", "test", "custom-build"... */
  readonly targets: readonly Readonly<{ kind: string; root: string }>[];
  /** The name by which tests, examples and doctests import the library. It may hint at a label: never seed from it. */
  readonly libraryName: string | undefined;
  /** Sorted by path. */
  readonly files: readonly SourceFile[];
  /** The text of another file, such as a README. Empty if there is none, undefined if the build may not read it. */
  readText?(path: string): string | undefined;
}
