/** Reasons to doubt that a fault is the crate's. The fault itself is real. */
export const PROOF_FLAGS = {
  "also-on-twin": "The twin shows a fault too. It is a bug that both have, or the program causes it by itself.",
  "not-compared": "There is no twin on which it runs, so nothing shows that the fault depends on the crate.",
  "crate-is-safe": "The crate has no unsafe code. The fault lies in a dependency, or in the compiler.",
  "crate-not-used": "The program never names the crate.",
  "lifetime-trick": "The program has the shape of a known hole in the compiler's lifetime rules.",
  "own-generics": "The program declares generics, traits or macros, of which holes in the compiler are made.",
  "uses-dependency": "The program names a dependency of the crate, so the fault may be that one's.",
  "own-stack": "The program chooses the size of a stack. A very large or small one can mislead the checkers.",
  "looks-outside": "The program may use files, the environment or other programs, and so tell the twins apart.",
} as const;

export type ProofFlag = keyof typeof PROOF_FLAGS;
