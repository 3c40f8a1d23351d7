import type { Random } from "../../base/random.ts";
import type { Crate } from "../../rust/crate.ts";
import type { Edit, Span } from "../../text/edit.ts";

export type Category = "contamination" | "robustness" | "rust-specific";

/** A behaviour-preserving rewrite. It proposes edits; it reads no labels and writes no files. */
export interface Mutation {
  /** What users give to `--mutations`. */
  readonly name: string;
  /** The benchmark's group for it, which the catalogue shows. */
  readonly category: Category;
  /** One sentence for the catalogue. */
  readonly summary: string;
  /** Both its tests and its entry in the manual. Each text is a whole `lib.rs` of edition 2021. */
  readonly examples: readonly Readonly<{ before: string; after: string }>[];
  /** Files in which it must change nothing. */
  readonly leavesAlone?: readonly string[];
  /** Its sites are cues, which `targeted` placement keeps only near labelled lines. */
  readonly placesCues?: boolean;
  /** A site is kept only if the crate's normalised MIR stays the same. */
  readonly proof?: "mir";
  /** The edits that it passes to `diagnose` change no line number and no MIR, so the proof can reuse that run. */
  readonly probeKeepsMir?: true;
  /** Every place that it would rewrite. */
  sites(context: MutationContext): Iterable<Site> | Promise<Iterable<Site>>;
}

/** Edits that are kept or dropped together, perhaps in several files. */
export interface Site {
  readonly edits: readonly Edit[];
  /** True if the edits compile wherever the original does. Only such sites are kept in code that no check covers. */
  readonly cannotFail?: boolean;
  /** The inserted comment text or name, recorded so that a scan can find it quoted in a trajectory. */
  readonly cue?: string;
  /**
   * For the MIR proof. `to` occurs nowhere else in the crate. Without a `kind` it counts as a function, which other
   * packages may import and an answer may name.
   */
  readonly rename?: Readonly<{ from: string; to: string; kind?: "function" | "variable" }>;
}

export interface MutationContext {
  readonly crate: Crate;
  /** Seeded by the run's seed and the step. Fork it by the place in the crate. */
  readonly random: Random;
  readonly compiler: Compiler;
  /** Whether an earlier step of the same chain wrote this text. It lets a mutation spare the work of its inverse. */
  isNew(file: string, span: Span): boolean;
  /** Records a place that looked like a site and was left alone, for the log. */
  skip(file: string, span: Span, reason: string): void;
}

export interface Compiler {
  /**
   * Checks every target that builds, with these edits applied to a scratch copy and these lints forced to warn.
   * `program` is the source of one more integration test, which need not compile. Its places are in `PROGRAM_FILE`.
   */
  diagnose(edits: readonly Edit[], forceWarn: readonly string[], program?: string): Promise<readonly Diagnostic[]>;
}

export const PROGRAM_FILE = "<program>";

export interface Diagnostic {
  readonly level: string;
  /** A lint's name or an error code. */
  readonly code: string | undefined;
  readonly message: string;
  /** The primary spans, as offsets into the text before the edits. Spans outside the crate are left out. */
  readonly places: readonly Readonly<{ file: string; span: Span; fromMacro: boolean }>[];
}
