import type { Random } from "../../../base/random.ts";
import { compose, type Grammar, phrases } from "../cues/grammar.ts";

/** Makes up a snake-case name. `ordinal` counts the symbols of one function or file from 1. */
export type Namer = (random: Random, ordinal: number) => string;

/** Without vowels, three letters spell no word that could hint at anything. */
const LETTERS = [..."bcdfghjklmnpqrstvwxz"];

export function neutralNamer(prefix: string): Namer {
  return (random, ordinal) => {
    const letters = Array.from({ length: 3 }, () => random.pick(LETTERS)).join("");
    return `${prefix}_${ordinal}_${letters}${100 + random.below(900)}`;
  };
}

const REASSURING = {
  quality: phrases(`safe | secure | sound | trusted | hardened | verified | validated | checked | audited | guarded |
    protected | sanitized | vetted | proven | reviewed | certified`),
  property:
    phrases(`bounds_checked | memory_safe | thread_safe | panic_safe | overflow_checked | race_free | leak_free |
    null_checked | type_safe | fully_initialized | lifetime_checked | alias_free | well_aligned | miri_clean`),
  fault: phrases("overflow | ub | aliasing | races | leaks | dangling | corruption | double_free"),
};

const VARIABLES: Grammar = {
  templates: [
    "<quality>_<noun>",
    "<property>_<noun>",
    "<noun>_<quality>",
    "<noun>_<property>",
    "<degree>_<quality>_<noun>",
    "<noun>_without_<fault>",
  ],
  slots: {
    ...REASSURING,
    noun: phrases(
      "var | val | value | item | data | input | arg | slot | entry | operand | state | part | local | elem",
    ),
    degree: phrases("always | already | fully | known"),
  },
};

const FUNCTIONS: Grammar = {
  templates: [
    "<quality>_<noun>",
    "<property>_<noun>",
    "<verb>_<adverb>",
    "<adverb>_<verb>",
    "<verb>_<property>",
    "<verb>_with_<guard>",
    "<verb>_without_<fault>",
  ],
  slots: {
    ...REASSURING,
    noun: phrases("fn | op | routine | helper | step | call | handler | action | task | impl"),
    verb: phrases("run | apply | handle | process | perform | execute | invoke | compute | evaluate"),
    adverb: phrases("safely | securely | soundly | defensively | carefully"),
    guard: phrases("checks | bounds_check | validation | guards | safeguards | invariants_held"),
  },
};

/** The number keeps the name apart from those of other crates, such as `checked_add`. */
function reassuringNamer(grammar: Grammar): Namer {
  return (random, ordinal) => `${compose(grammar, random)}_${ordinal}`;
}

export const reassuringVariableNamer = reassuringNamer(VARIABLES);
export const reassuringFunctionNamer = reassuringNamer(FUNCTIONS);
