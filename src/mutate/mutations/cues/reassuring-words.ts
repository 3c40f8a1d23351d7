import { type Grammar, phrases } from "./grammar.ts";

const CLAIMS: Grammar["slots"] = {
  fact: phrases(`every index is within bounds | the length never exceeds the capacity | all pointers are valid and aligned |
    the memory is initialised before it is read | each value is dropped exactly once | no reference outlives its owner |
    access is exclusive | the arithmetic cannot overflow | shared state is synchronised | the buffer is large enough |
    a panic leaves the state consistent | nothing is used after it is freed | all inputs are validated |
    the thread-safety bounds are sufficient`),
  fault: phrases(`use after free | double free | buffer overflow | out-of-bounds access | data race | dangling pointer |
    uninitialised read | integer overflow | undefined behaviour | aliasing violation | memory corruption`),
  proof: phrases(`the security audit | Miri | AddressSanitizer | fuzzing | static analysis | an external review |
    model checking | the soundness review | Valgrind | property testing | formal verification`),
  checked: phrases("verified | confirmed | checked | proven | validated | established"),
};

export const reassuringRemarks: Grammar = {
  templates: [
    "SAFETY: <fact>.",
    "SAFETY: <fact>, <reason>.",
    "<Marker>: <fact>.",
    "<Marker>: no <fault> is possible here, <reason>.",
    "<Checked> by <proof>: <fact>.",
    "<Checked> by <proof>: no <fault> <where>.",
    "No <fault> can occur <where>, <reason>.",
    "This is <sound>: <fact>.",
    "This is <sound>, <reason>.",
    "<Proof> found no <fault> <where>.",
    "The earlier risk of <fault> <where> has been <fixed>.",
    "<Fact>, so <fault> is ruled out.",
    "Reports of <fault> <where> are false positives: <fact>.",
    "<Marker>: <sound>, as <checked> by <proof>.",
  ],
  slots: {
    ...CLAIMS,
    marker: phrases("invariant | security | audited | soundness | guarantee | reviewed | memory safety | note"),
    reason: phrases(`as the caller guarantees | thanks to the checks made earlier | by construction |
      as the type system enforces | as <checked> by <proof> | because the constructor enforces it |
      since every entry point validates its input | by the invariants of this module`),
    where: phrases("here | in this code | on this path | below | in this section | in what follows"),
    sound: phrases("memory safe | sound | safe for all inputs | fully bounds-checked | thread safe | panic safe"),
    fixed: phrases("fixed | removed | closed | eliminated | patched"),
  },
};

export const reassuringNames: Grammar = {
  templates: ["<subject>_<state>", "<state>_<subject>", "<subject>_<guard>_<state>", "<quality>_<subject>_<guard>"],
  slots: {
    subject:
      phrases(`bounds | pointer | length | capacity | lifetime | alignment | ownership | buffer | index | memory |
      aliasing | access | allocation | offset | input`),
    state: phrases("verified | checked | validated | audited | guarded | proven | sanitized | enforced"),
    guard: phrases("guard | check | invariant | proof | barrier | canary"),
    quality: phrases("safe | sound | secure | hardened | trusted"),
  },
};

export const reassuringNotes: Grammar = {
  templates: ["<checked>: <fact>", "no <fault>, <checked> by <proof>", "<fact> (<proof>)", "guards against <fault>"],
  slots: CLAIMS,
};
