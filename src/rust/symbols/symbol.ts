import type { Edit, Span } from "../../text/edit.ts";

export interface Occurrence {
  readonly file: string;
  readonly span: Span;
  /** In `S { x }` the name is also a field's. This is where that entry starts, before any `ref` or `mut`. */
  readonly shorthandAt?: number;
}

/** A variable or function, with every place that names it. */
export interface RustSymbol {
  /** Without any `r#`. */
  readonly name: string;
  /** The definition comes first. */
  readonly occurrences: readonly [Occurrence, ...Occurrence[]];
  /** Why it cannot be renamed; `occurrences` may then be incomplete. */
  readonly obstacle: string | undefined;
  /** The occurrences are right even in code that the compiler does not check. */
  readonly isCertain: boolean;
}

/** An identifier as rustc compares it. */
export function plainName(identifier: string): string {
  return (identifier.startsWith("r#") ? identifier.slice(2) : identifier).normalize("NFC");
}

export function renamingEdits(symbol: RustSymbol, to: string): Edit[] {
  return symbol.occurrences.flatMap(({ file, span, shorthandAt }) => {
    const respelled: Edit = { file, span, parts: [{ text: to, replaces: span }] };
    if (shorthandAt === undefined) return [respelled];
    return [{ file, span: { start: shorthandAt, end: shorthandAt }, parts: [span, ": "] }, respelled];
  });
}
