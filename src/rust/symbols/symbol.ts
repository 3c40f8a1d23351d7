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

/** All that could be a name in a text that we cannot read as code. */
export function wordsOf(text: string): string[] {
  return text.match(/\p{XID_Continue}+/gu) ?? [];
}

export function renamingEdits(symbol: RustSymbol, to: string): Edit[] {
  return symbol.occurrences.flatMap(({ file, span, shorthandAt }) => {
    const respelled: Edit = { file, span, parts: [{ text: to, replaces: span }] };
    if (shorthandAt === undefined) return [respelled];
    return [{ file, span: { start: shorthandAt, end: shorthandAt }, parts: [span, ": "] }, respelled];
  });
}

/** The words that are keywords in every edition. Those of later editions are left to the compiler to refuse. */
const KEYWORDS = new Set(
  `abstract as become box break const continue do else enum extern false final fn for if impl in let loop macro match mod
  move mut override priv pub ref return static struct trait true type typeof unsafe unsized use virtual where while
  yield`.split(/\s+/),
);
const NEVER_NAMES = new Set(["_", "crate", "self", "Self", "super"]);

export function isIdentifier(text: string): boolean {
  return (
    /^(?:r#)?[_\p{XID_Start}]\p{XID_Continue}*$/u.test(text) && !KEYWORDS.has(text) && !NEVER_NAMES.has(plainName(text))
  );
}
