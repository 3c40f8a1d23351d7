import { z } from "zod";
import { CHECKERS } from "../../dataset/triggers/triggers.ts";
import { PROOF_FLAGS, type ProofFlag } from "./proof-flags.ts";

export const proofResultSchema = z.object({
  /** "unchecked" is no verdict: a checker is missing, or the sample does not build. */
  result: z.enum(["shown", "not-shown", "refused", "unchecked"]),
  /** The kind of fault, or why there is none. One line. */
  detail: z.string(),
  checker: z.enum(CHECKERS).nullable(),
  /** The checker's report, or the compiler's errors. */
  report: z.string().nullable(),
  /** Reasons to doubt a fault that is shown. */
  flags: z.array(z.enum(Object.keys(PROOF_FLAGS) as ProofFlag[])),
  /** What the same program did on the twin. It runs there only if it has shown a fault. */
  twin: z.object({ sample: z.string(), detail: z.string() }).nullable(),
});

export type ProofResult = Readonly<z.output<typeof proofResultSchema>>;
