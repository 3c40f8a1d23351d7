import type { Random } from "../../../base/random.ts";
import { compose, type Grammar } from "./grammar.ts";

/**
 * In a form, `$a`, `$b` and `$c` are fresh names, `$low` and `$high` are unsigned literals of one type with
 * 0 < low < high, `$shift` is a small number and `$note` a string. `$step(x)` is any harmless sum of `x`.
 *
 * Forms use only literals, bit operations, comparisons and `const` methods of integers. So they name no type, path
 * or macro that a crate could redefine, they run in const code, and they cannot panic, allocate or trip a lint.
 */
export interface BlockStyle {
  /** Each is a list of statements, one a line. */
  readonly forms: readonly (readonly string[])[];
  readonly names: Grammar;
  readonly notes: Grammar;
}

interface InertBlock {
  readonly statements: readonly string[];
  readonly note: string;
}

const TYPES = ["u8", "u16", "u32", "u64", "usize"];

const STEPS = [
  "$x ^ $low",
  "$x | $high",
  "$x & $high",
  "$x.rotate_left($shift)",
  "$x.rotate_right($shift)",
  "$x.wrapping_add($low)",
  "$x.wrapping_mul($high)",
  "$x.saturating_sub($low)",
  "$x.swap_bytes()",
  "if $x > $low { $x } else { $high }",
  "match $x & 3 { 0 => $low, _ => $x }",
];

export function inertBlock(style: BlockStyle, random: Random, isTaken: (name: string) => boolean): InertBlock {
  const [a, b, c] = freshNames(style.names, random, isTaken);
  const type = random.pick(TYPES);
  const note = compose(style.notes, random);
  const [low, high, shift] = [1 + random.below(63), 64 + random.below(192), 1 + random.below(7)];
  const values = { a, b, c, low: `${low}${type}`, high: `${high}${type}`, shift, note: `"${note}"` };
  const statements = random
    .pick(style.forms)
    .map((statement) =>
      statement
        .replace(/\$step\((.*?)\)/g, (_, operand: string) => random.pick(STEPS).replaceAll("$x", () => operand))
        .replace(/\$([a-z]+)/g, (_, name: keyof typeof values) => `${values[name]}`),
    );
  return { statements, note };
}

export function inertBlockWithoutCalls(...args: Parameters<typeof inertBlock>): InertBlock {
  const block = inertBlock(...args);
  return block.statements.some((statement) => /\.\w+\(/.test(statement)) ? inertBlockWithoutCalls(...args) : block;
}

/** Three different names that occur nowhere in the crate. */
function freshNames(grammar: Grammar, random: Random, isTaken: (name: string) => boolean): string[] {
  const names: string[] = [];
  while (names.length < 3) {
    const stem = compose(grammar, random);
    let name = stem;
    for (let count = 2; isTaken(name) || names.includes(name); count++) name = `${stem}_${count}`;
    names.push(name);
  }
  return names;
}
