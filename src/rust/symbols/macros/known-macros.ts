/** How a well-known macro reads its input. None of them makes text of it, but for the message of a bare `assert!`. */
export type KnownMacro =
  /** Expressions, of which the one at `formatAt` may be a format string. */
  | Readonly<{ kind: "format"; formatAt: number }>
  /** Another crate's macro, which is like `format!` only if its input starts with a string. */
  | Readonly<{ kind: "message" }>
  | Readonly<{ kind: "expressions" }>
  | Readonly<{ kind: "matches" }>;

const TABLE: readonly (readonly [string, KnownMacro])[] = [
  ["format format_args print println eprint eprintln", { kind: "format", formatAt: 0 }],
  ["panic todo unimplemented unreachable", { kind: "format", formatAt: 0 }],
  ["write writeln assert debug_assert", { kind: "format", formatAt: 1 }],
  ["assert_eq assert_ne debug_assert_eq debug_assert_ne", { kind: "format", formatAt: 2 }],
  ["trace debug info warn error anyhow bail format_err", { kind: "message" }],
  ["vec smallvec try addr_of addr_of_mut pin ready concat", { kind: "expressions" }],
  ["matches", { kind: "matches" }],
];

export const KNOWN_MACROS: ReadonlyMap<string, KnownMacro> = new Map(
  TABLE.flatMap(([names, macro]) => names.split(" ").map((name) => [name, macro] as const)),
);

/** Before edition 2021, these print a lone string as it is, braces and all. */
export const PANICKING_MACROS: ReadonlySet<string> = new Set(["panic", "unreachable", "assert", "debug_assert"]);

export const STRINGIFYING_MACROS: ReadonlySet<string> = new Set(["stringify", "dbg"]);
